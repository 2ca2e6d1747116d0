// Cases that lavapipe cannot capture. They fail on a device that lacks what they need.

#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using RealGpu = Tracing;

TEST_F(RealGpu, BufferReferenceLoadsAreTracedAndPointersAreAddresses) {
  ASSERT_TRUE(device.features().vulkan12.bufferDeviceAddress)
      << device.properties().deviceName << " cannot capture buffer addresses";
  const auto node = gpu::Buffer::holding<uint32_t>(device, {11, 22, 33}, {.addressable = true});
  const uint64_t address = node.address();
  const Json run =
      only(dispatch(R"(#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Node { int items[]; };
layout(binding = 0) buffer B { Node root; int index; int result; };
void main() {
  Node node = root;
  int item = node.items[index];
  result = item;
})",
                    {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32), 2}),
           {"--thread", "0,0,0"});
  EXPECT_EQ(find(steps(run, "value"), "name", "node")["type"], "address");
  EXPECT_EQ(values(run, "node")[0], address);
  EXPECT_EQ(values(run, "node.items[2]", "read"), "[33]"_j);
  EXPECT_EQ(values(run, "item"), "[33]"_j);
}

TEST_F(RealGpu, WhatAShaderWritesByAddressIsCompared) {
  const auto node = gpu::Buffer(device, {.size = 8, .addressable = true, .name = "Node"});
  const uint64_t address = node.address();
  const Json trace =
      dispatch(R"(#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Node { int item; };
layout(binding = 0) buffer B { Node root; };
void main() { root.item = 7; })",
               {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)})
          .trace({"--thread", "0,0,0"});
  const Json bound_only = dispatch(
                              "#version 450\nlayout(binding = 0) buffer B { int n; };\n"
                              "void main() { n = 7; }")
                              .trace({"--thread", "0,0,0"});
  EXPECT_EQ(trace["fidelity"]["compared_bytes"],
            bound_only["fidelity"]["compared_bytes"].get<int>() + 8);
}

TEST_F(RealGpu, RuntimeDescriptorArraysWithNonUniformIndices) {
  const VkPhysicalDeviceVulkan12Features& has = device.features().vulkan12;
  ASSERT_TRUE(has.runtimeDescriptorArray && has.shaderStorageBufferArrayNonUniformIndexing)
      << device.properties().deviceName << " has no descriptor indexing";
  std::vector<gpu::Buffer> buffers;
  buffers.reserve(4);
  for (int i = 0; i < 4; ++i) buffers.push_back(gpu::Buffer::holding<int>(device, {i * 10, 0}));
  const Words words = compile_glsl("a.comp", R"(#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { int given; int result; } all[];
void main() {
  uint i = gl_LocalInvocationIndex;
  int given = all[nonuniformEXT(i)].given;
  all[nonuniformEXT(i)].result = given + 1;
})");
  const Json all = invocations(capture_dispatch(device, {{words}, {gpu::storage_buffers(buffers)}}),
                               {"--workgroup", "0,0,0"});
  ASSERT_EQ(all.size(), 4U);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(values(all[i], "given")[0], i * 10);
  EXPECT_EQ(values(all[3], "all[3].result", "store"), "[31]"_j);
}

}  // namespace
}  // namespace shaderprobe::test
