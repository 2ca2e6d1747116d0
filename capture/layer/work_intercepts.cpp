// The commands that run shaders.

#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

using F = DeviceFunctions;

void record_call(VkCommandBuffer commands, const WorkCall& call) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  device.record(commands, call);
}

/// Records a command that cannot be split.
template <auto Next, class... Arguments>
void record(VkCommandBuffer commands, const Command& command, Arguments... arguments) {
  const F& vk = device_of(commands).vk;
  record_call(commands, {kFunctionName<Next>, command,
                         [&](uint32_t, uint32_t) { (vk.*Next)(commands, arguments...); }});
}

VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, uint32_t count, uint32_t instances,
                                uint32_t first, uint32_t first_instance) {
  record<&F::CmdDraw>(commands, {.counts = {count, instances, 1}, .first = {first, first_instance}},
                      count, instances, first, first_instance);
}

VKAPI_ATTR void VKAPI_CALL draw_indexed(VkCommandBuffer commands, uint32_t count,
                                        uint32_t instances, uint32_t first, int32_t offset,
                                        uint32_t first_instance) {
  record<&F::CmdDrawIndexed>(
      commands, {.counts = {count, instances, 1}, .indexed = true, .first = {0, first_instance}},
      count, instances, first, offset, first_instance);
}

VKAPI_ATTR void VKAPI_CALL draw_mesh(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  record<&F::CmdDrawMeshTasksEXT>(commands, {.counts = {x, y, z}, .is_mesh = true}, x, y, z);
}

enum class Kind : uint8_t { Draw, Indexed, Mesh, Dispatch, Rays };

Command of_unknown_size(Kind kind, uint32_t draws = 1) {
  return {.is_dispatch = kind == Kind::Dispatch,
          .indirect = true,
          .draws = draws,
          .is_mesh = kind == Kind::Mesh,
          .traces_rays = kind == Kind::Rays,
          .indexed = kind == Kind::Indexed};
}

template <auto Next, Kind Which>
VKAPI_ATTR void VKAPI_CALL draw_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                         VkDeviceSize offset, uint32_t draws, uint32_t stride) {
  const F& vk = device_of(commands).vk;
  record_call(
      commands,
      {kFunctionName<Next>, of_unknown_size(Which, draws), [&](uint32_t first, uint32_t count) {
         (vk.*Next)(commands, buffer, offset + VkDeviceSize{first} * stride, count, stride);
       }});
}

template <auto Next, Kind Which, class... Arguments>
VKAPI_ATTR void VKAPI_CALL whole(VkCommandBuffer commands, Arguments... arguments) {
  record<Next>(commands, of_unknown_size(Which), arguments...);
}

VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  record<&F::CmdDispatch>(commands, {.is_dispatch = true, .counts = {x, y, z}}, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL dispatch_base(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y,
                                         uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
  record<&F::CmdDispatchBase>(
      commands, {.is_dispatch = true, .counts = {x, y, z}, .first = {base_x, base_y, base_z}},
      base_x, base_y, base_z, x, y, z);
}

using Table = const VkStridedDeviceAddressRegionKHR*;

template <auto Next, class... Size>
VKAPI_ATTR void VKAPI_CALL trace_rays(VkCommandBuffer commands, Table generation, Table miss,
                                      Table hit, Table callable, Size... size) {
  Command command = of_unknown_size(Kind::Rays);
  if constexpr (sizeof...(size) == 3) command = {.counts = {size...}, .traces_rays = true};
  BindingTables tables = {*generation, *miss, *hit, *callable};
  const F& vk = device_of(commands).vk;
  const auto issue = [&](uint32_t, uint32_t) {
    (vk.*Next)(commands, tables.data(), &tables[1], &tables[2], &tables[3], size...);
  };
  record_call(commands, {kFunctionName<Next>, command, issue, &tables});
}

VKAPI_ATTR void VKAPI_CALL trace_rays_indirect2(VkCommandBuffer commands, VkDeviceAddress launch) {
  const F& vk = device_of(commands).vk;
  record_call(commands,
              {.name = kFunctionName<&F::CmdTraceRaysIndirect2KHR>,
               .command = of_unknown_size(Kind::Rays),
               .issue = [&](uint32_t, uint32_t) { vk.CmdTraceRaysIndirect2KHR(commands, launch); },
               .problem = "only the GPU knows the size of its binding tables"});
}

VKAPI_ATTR void VKAPI_CALL execute_generated(VkCommandBuffer commands, VkBool32 is_preprocessed,
                                             const newer::GeneratedCommandsInfo* info) {
  const VkPipelineBindPoint point = bind_points_of(info->shaderStages).front();
  const Kind kind = point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? Kind::Draw
                    : point == VK_PIPELINE_BIND_POINT_COMPUTE ? Kind::Dispatch
                                                              : Kind::Rays;
  const F& vk = device_of(commands).vk;
  const auto issue = [&](uint32_t, uint32_t) {
    vk.CmdExecuteGeneratedCommandsEXT(commands, is_preprocessed, info);
  };
  record_call(commands, {.name = kFunctionName<&F::CmdExecuteGeneratedCommandsEXT>,
                         .command = of_unknown_size(kind),
                         .issue = issue,
                         .problem = "its commands are generated on the GPU"});
}

}  // namespace

std::span<const loader::Intercept> work_intercepts() {
#define SHADERPROBE_WHOLE(name, suffix, kind) \
  {                                           \
    "vk" #name, PFN_vk##name##suffix {        \
      &whole<&F::name##suffix, Kind::kind>    \
    }                                         \
  }
  static const std::vector<loader::Intercept> table = {
      {"vkCmdDraw", &draw},
      {"vkCmdDrawIndexed", &draw_indexed},
      {"vkCmdDrawMeshTasks", &draw_mesh},
      {"vkCmdDrawIndirect", &draw_indirect<&F::CmdDrawIndirect, Kind::Draw>},
      {"vkCmdDrawIndexedIndirect", &draw_indirect<&F::CmdDrawIndexedIndirect, Kind::Indexed>},
      {"vkCmdDrawMeshTasksIndirect", &draw_indirect<&F::CmdDrawMeshTasksIndirectEXT, Kind::Mesh>},
      {"vkCmdDispatch", &dispatch},
      {"vkCmdDispatchBase", &dispatch_base},
      {"vkCmdTraceRays", PFN_vkCmdTraceRaysKHR{&trace_rays<&F::CmdTraceRaysKHR>}},
      {"vkCmdTraceRaysIndirect",
       PFN_vkCmdTraceRaysIndirectKHR{&trace_rays<&F::CmdTraceRaysIndirectKHR>}},
      {"vkCmdTraceRaysIndirect2", &trace_rays_indirect2},
      {"vkCmdExecuteGeneratedCommands", &execute_generated},
      SHADERPROBE_WHOLE(CmdDrawIndirectCount, , Draw),
      SHADERPROBE_WHOLE(CmdDrawIndexedIndirectCount, , Indexed),
      SHADERPROBE_WHOLE(CmdDrawIndirectByteCount, EXT, Draw),
      SHADERPROBE_WHOLE(CmdDrawMulti, EXT, Draw),
      SHADERPROBE_WHOLE(CmdDrawMultiIndexed, EXT, Indexed),
      SHADERPROBE_WHOLE(CmdDrawMeshTasksIndirectCount, EXT, Mesh),
      SHADERPROBE_WHOLE(CmdDispatchIndirect, , Dispatch),
  };
#undef SHADERPROBE_WHOLE
  return table;
}

}  // namespace shaderprobe::layer
