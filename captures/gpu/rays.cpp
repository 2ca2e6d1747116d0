#include "captures/gpu/rays.h"

namespace shaderprobe::gpu {
namespace {

using Geometry = VkAccelerationStructureGeometryKHR;

/// At least what any device asks of scratch memory and of a binding table's records.
constexpr VkDeviceSize kAlignment = 256;
constexpr VkDeviceSize kHandleBytes = 32;

VkDeviceAddress aligned(VkDeviceAddress address) {
  return (address + kAlignment - 1) / kAlignment * kAlignment;
}

template <class Item>
VkDeviceAddress input_holding(Device& device, const std::vector<Item>& items) {
  return Buffer::holding(
             device, items,
             {.addressable = true,
              .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR})
      .address();
}

VkAccelerationStructureKHR build(Device& device, const Geometry& geometry, uint32_t count) {
  VkAccelerationStructureBuildGeometryInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                  ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                  : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry};
  VkAccelerationStructureBuildSizesInfoKHR sizes{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  vkGetAccelerationStructureBuildSizesKHR(
      device.handle(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes);
  const Buffer storage(device, {.size = sizes.accelerationStructureSize,
                                .addressable = true,
                                .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR});
  const Buffer scratch(device, {.size = sizes.buildScratchSize + kAlignment, .addressable = true});
  info.scratchData.deviceAddress = aligned(scratch.address());
  info.dstAccelerationStructure =
      device.make(vkCreateAccelerationStructureKHR, vkDestroyAccelerationStructureKHR,
                  {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                   .buffer = storage.handle(),
                   .size = storage.size(),
                   .type = info.type});
  const VkAccelerationStructureBuildRangeInfoKHR range{count};
  const auto* ranges = &range;
  device.submit(
      [&](VkCommandBuffer cmd) { vkCmdBuildAccelerationStructuresKHR(cmd, 1, &info, &ranges); });
  return info.dstAccelerationStructure;
}

Geometry geometry_of(Device& device, const Shape& shape) {
  Geometry geometry{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                    .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR};
  const VkDeviceAddress corners = input_holding(device, shape.corners);
  if (shape.corners.size() == 2) {
    geometry.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
    geometry.geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                               nullptr,
                               {corners},
                               sizeof(VkAabbPositionsKHR)};
    return geometry;
  }
  geometry.geometry.triangles = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
      .vertexData = {corners},
      .vertexStride = sizeof shape.corners[0],
      .maxVertex = 2,
      .indexType = VK_INDEX_TYPE_NONE_KHR};
  return geometry;
}

}  // namespace

Binding ray_scene(Device& device, const std::vector<Shape>& shapes) {
  std::vector<VkAccelerationStructureInstanceKHR> instances;
  for (const Shape& shape : shapes) {
    const VkAccelerationStructureDeviceAddressInfoKHR which{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
        build(device, geometry_of(device, shape), 1)};
    instances.push_back(
        {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
         .mask = 0xFF,
         .instanceShaderBindingTableRecordOffset = static_cast<uint16_t>(instances.size()),
         .accelerationStructureReference =
             vkGetAccelerationStructureDeviceAddressKHR(device.handle(), &which)});
  }
  Geometry all{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
               .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR};
  all.geometry.instances = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      .data = {input_holding(device, instances)}};
  return {.type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
          .scene = build(device, all, static_cast<uint32_t>(instances.size()))};
}

BindingTable make_binding_table(Device& device, VkPipeline pipeline,
                                const std::array<size_t, 4>& counts) {
  const size_t groups = counts[0] + counts[1] + counts[2] + counts[3];
  const Buffer buffer(device, {.size = (groups + 1) * kAlignment,
                               .addressable = true,
                               .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR});
  const VkDeviceAddress start = aligned(buffer.address());
  for (uint32_t group = 0; group < groups; ++group) {
    std::vector<std::byte> handle(kHandleBytes);
    check(vkGetRayTracingShaderGroupHandlesKHR(device.handle(), pipeline, group, 1, handle.size(),
                                               handle.data()),
          "get a shader group's handle");
    buffer.upload(handle, start - buffer.address() + group * kAlignment);
  }
  BindingTable table{};
  VkDeviceAddress next = start;
  for (size_t kind = 0; kind < table.size(); next += table[kind++].size)
    table[kind] = {next, kAlignment, counts[kind] * kAlignment};
  return table;
}

}  // namespace shaderprobe::gpu
