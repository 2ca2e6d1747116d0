// Programs for live mode to probe, chosen by the argument.

#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include "captures/gpu/gpu.h"

namespace shaderprobe::test {
namespace {

using Words = std::vector<uint32_t>;

const Words kCount = {
#include "count.comp.inc"
};
const Words kCover = {
#include "cover.vert.inc"
};
const Words kPlace = {
#include "place.frag.inc"
};

struct Counter {
  explicit Counter(gpu::Device& device, uint32_t sets = 1)
      : data(device, {.size = 36}),
        pipeline(device,
                 {.compute = {kCount}, .bindings = {gpu::storage_buffer(data)}, .sets = sets}) {}

  void run(VkCommandBuffer cmd) const {
    pipeline.dispatch(cmd, 1);
    gpu::barrier(cmd);
  }

  gpu::Buffer data;
  gpu::Pipeline pipeline;
};

/// One command buffer, recorded at the start, runs in five submissions.
void frames(gpu::Device& device, uint32_t sets) {
  const Counter counter(device, sets);
  VkCommandBuffer commands = device.record([&](VkCommandBuffer cmd) {
    const gpu::Marker marker(cmd, "Counting");
    counter.run(cmd);
  });
  for (uint32_t frame = 0; frame < 5; ++frame) {
    counter.data.upload(Words{frame});
    device.submit(std::vector{commands});
  }
  std::cout << "ran " << counter.data.read<uint32_t>()[1] << " times\n";
}

void twice_in_a_batch(gpu::Device& device) {
  const Counter counter(device);
  VkCommandBuffer commands = device.record([&](VkCommandBuffer cmd) { counter.run(cmd); });
  device.submit({commands, commands});
}

void secondary_twice(gpu::Device& device) {
  const Counter counter(device);
  VkCommandBuffer inner = device.record_secondary([&](VkCommandBuffer cmd) { counter.run(cmd); });
  device.submit([&](VkCommandBuffer cmd) {
    counter.run(cmd);
    vkCmdExecuteCommands(cmd, 1, &inner);
    vkCmdExecuteCommands(cmd, 1, &inner);
  });
}

/// Events 1 and 2 cover "Near" at the depths 0.25 and 0.75, the second with the indices 10 to 12.
/// Event 3 covers "Small" from a secondary command buffer, and 4 is an indirect dispatch.
void draws(gpu::Device& device) {
  constexpr VkFormat kFloats = VK_FORMAT_R32G32B32A32_SFLOAT;
  const gpu::Pass near(
      device, {.colors = {gpu::Image(device, {kFloats, 8, 8, 1, VK_SAMPLE_COUNT_1_BIT, "Near"})},
               .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 8, 8})});
  const gpu::Pass small(
      device, {.colors = {gpu::Image(device, {kFloats, 4, 2, 1, VK_SAMPLE_COUNT_1_BIT, "Small"})},
               .secondary = true});
  const gpu::Pipeline tested(near, {.vertex = {kCover}, .fragment = {kPlace}, .depth_test = true});
  const gpu::Pipeline plain(small, {.vertex = {kCover}, .fragment = {kPlace}});
  const auto indices = gpu::Buffer::holding(device, Words{10, 11, 12});
  const auto groups = gpu::Buffer::holding(device, Words{1, 1, 1});
  const Counter counter(device);
  VkCommandBuffer inner = small.record_secondary([&](VkCommandBuffer cmd) {
    plain.push(cmd, 0.5F);
    plain.draw(cmd, 3);
  });
  device.submit([&](VkCommandBuffer cmd) {
    near.run(cmd, [&] {
      tested.push(cmd, 0.25F);
      tested.draw(cmd, 3);
      tested.push(cmd, 0.75F);
      indices.bind_indices(cmd);
      vkCmdDrawIndexed(cmd, 3, 1, 0, 0, 0);
    });
    small.run(cmd, [&] { vkCmdExecuteCommands(cmd, 1, &inner); });
    counter.pipeline.bind(cmd);
    vkCmdDispatchIndirect(cmd, groups.handle(), 0);
  });
}

/// Makes a pipeline of its own, and records and submits ten dispatches five times.
void work_on_a_thread(VkDevice device, const Counter& counter, const gpu::Commands& submit) {
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      kCount.size() * 4, kCount.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = counter.pipeline.layout()};
  gpu::check(vkCreateShaderModule(device, &code, nullptr, &info.stage.module), "make a module");
  VkPipeline pipeline = VK_NULL_HANDLE;
  gpu::check(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &pipeline), "make a pipeline");
  for (int round = 0; round < 5; ++round) {
    const VkCommandPoolCreateInfo kind{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                    .commandBufferCount = 1};
    gpu::check(vkCreateCommandPool(device, &kind, nullptr, &one.commandPool), "make a pool");
    VkCommandBuffer cmd = VK_NULL_HANDLE;
    gpu::check(vkAllocateCommandBuffers(device, &one, &cmd), "allocate a command buffer");
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vkBeginCommandBuffer(cmd, &begin);
    counter.pipeline.bind(cmd);
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (int i = 0; i < 10; ++i) {
      vkCmdDispatch(cmd, 1, 1, 1);
      gpu::barrier(cmd);
    }
    vkEndCommandBuffer(cmd);
    submit(cmd);
    vkDestroyCommandPool(device, one.commandPool, nullptr);
  }
  vkDestroyPipeline(device, pipeline, nullptr);
  vkDestroyShaderModule(device, info.stage.module, nullptr);
}

void threads(gpu::Device& device) {
  const Counter counter(device);
  std::mutex queue;
  const auto submit = [&](VkCommandBuffer cmd) {
    const std::lock_guard lock(queue);
    device.submit(std::vector{cmd});
  };
  std::vector<std::jthread> all(4);
  for (std::jthread& each : all)
    each = std::jthread([&] { work_on_a_thread(device.handle(), counter, submit); });
}

}  // namespace
}  // namespace shaderprobe::test

int main(int argc, char** argv) try {
  using namespace shaderprobe;
  using namespace shaderprobe::test;
  const std::map<std::string, void (*)(gpu::Device&)> programs = {
      {"frames", [](gpu::Device& device) { frames(device, 1); }},
      {"no-free-set",
       [](gpu::Device& device) {
         frames(device, device.properties().limits.maxBoundDescriptorSets);
       }},
      {"twice", twice_in_a_batch},
      {"secondary-twice", secondary_twice},
      {"draws", draws},
      {"threads", threads}};
  const auto program = programs.at(argc == 2 ? argv[1] : "");
  // Engines make a device just to see what it can do.
  { const gpu::Device trial; }
  gpu::Device device;
  program(device);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
