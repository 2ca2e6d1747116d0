// Commands that we follow by their names alone, among them those that are newer than the layer.
//
// Each gets a function that passes on more arguments than any such command has. On the 64-bit
// platforms that we run on, integers and pointers are passed alike and the caller clears the stack,
// so the rest do no harm. None of these commands takes a float.

#include <algorithm>
#include <array>
#include <utility>

#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

static_assert(sizeof(void*) == 8);

enum class Role : uint8_t {
  IndirectWork,
  UnknownWork,
  UnknownBinding,
  BindsHeap,
  BeginsFeedback,
  EndsFeedback,
  BeginsCondition,
  EndsCondition,
};

/// The first that a command's name starts with gives its role.
constexpr auto kRoles = std::to_array<std::pair<std::string_view, Role>>({
    // These take addresses, in VK_KHR_device_address_commands, where the older ones take buffers.
    {"vkCmdDispatchIndirect2", Role::IndirectWork},
    {"vkCmdDrawIndexedIndirect2", Role::IndirectWork},
    {"vkCmdDrawIndexedIndirectCount2", Role::IndirectWork},
    {"vkCmdDrawIndirect2", Role::IndirectWork},
    {"vkCmdDrawIndirectByteCount2", Role::IndirectWork},
    {"vkCmdDrawIndirectCount2", Role::IndirectWork},
    {"vkCmdDrawMeshTasksIndirect2", Role::IndirectWork},
    {"vkCmdDrawMeshTasksIndirectCount2", Role::IndirectWork},
    {"vkCmdDispatch", Role::UnknownWork},
    {"vkCmdDraw", Role::UnknownWork},
    {"vkCmdExecuteGenerated", Role::UnknownWork},
    {"vkCmdSubpassShading", Role::UnknownWork},
    {"vkCmdTraceRays", Role::UnknownWork},
    {"vkCmdBindDescriptor", Role::UnknownBinding},
    {"vkCmdBindPipeline", Role::UnknownBinding},
    {"vkCmdBindShaders", Role::UnknownBinding},
    {"vkCmdPushDescriptor", Role::UnknownBinding},
    {"vkCmdSetDescriptor", Role::UnknownBinding},
    {"vkCmdBindResourceHeap", Role::BindsHeap},
    {"vkCmdBindSamplerHeap", Role::BindsHeap},
    {"vkCmdBeginTransformFeedback", Role::BeginsFeedback},
    {"vkCmdEndTransformFeedback", Role::EndsFeedback},
    {"vkCmdBeginConditionalRendering", Role::BeginsCondition},
    {"vkCmdEndConditionalRendering", Role::EndsCondition},
});

struct Forwarded {
  std::string name;
  Role role;
};

/// About twice as many as Vulkan 1.4 and its extensions have.
constexpr size_t kMaxForwarded = 64;
/// After the command buffer. vkCmdTraceRaysNV has 14.
constexpr size_t kMaxArguments = 19;

struct ForwardedTable {
  std::mutex mutex;
  std::array<Forwarded, kMaxForwarded> commands;
  size_t count = 0;
};
// Never destroyed, since programs release Vulkan from their own static destructors.
ForwardedTable& forwarded_table = *new ForwardedTable;

void record_work(Device& device, VkCommandBuffer commands, const Forwarded& command,
                 const std::function<void()>& issue) {
  const auto has = [&](const char* word) { return command.name.find(word) != std::string::npos; };
  device.record(commands, {.name = command.name.c_str(),
                           .command = {.is_dispatch = has("Dispatch"),
                                       .indirect = true,
                                       .is_mesh = has("Mesh"),
                                       .traces_rays = has("Rays"),
                                       .indexed = has("Indexed")},
                           .issue = [&](uint32_t, uint32_t) { issue(); },
                           .problem = command.role == Role::UnknownWork
                                          ? "shaderprobe does not know its command"
                                          : nullptr});
}

using Arguments = std::array<uintptr_t, kMaxArguments>;

void follow_forwarded(VkCommandBuffer commands, size_t index, const Arguments& arguments) {
  const Forwarded& command = forwarded_table.commands[index];
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  PFN_vkVoidFunction& next = device.forwarded[index];
  if (next == nullptr) next = device.vk.GetDeviceProcAddr(device.vk.handle, command.name.c_str());
  const auto call = [&] {
    std::apply(
        [&](auto... each) {
          reinterpret_cast<void (*)(VkCommandBuffer, decltype(each)...)>(next)(commands, each...);
        },
        arguments);
  };
  if (command.role == Role::IndirectWork || command.role == Role::UnknownWork)
    return record_work(device, commands, command, call);

  if (command.role == Role::BeginsFeedback) device.begin_feedback(commands);
  call();
  if (command.role == Role::EndsFeedback) device.end_feedback(commands);
  Recording* recording = device.recording(commands);
  if (recording == nullptr) return;
  if (command.role == Role::BindsHeap) recording->use_heaps();
  if (command.role == Role::BeginsCondition) recording->is_conditional = true;
  if (command.role == Role::EndsCondition) recording->is_conditional = false;
  if (command.role == Role::UnknownBinding)
    recording->problem = "it follows " + command.name + ", which shaderprobe does not know";
}

template <size_t>
using Argument = uintptr_t;

template <size_t Index, size_t... Place>
VKAPI_ATTR void VKAPI_CALL forward(VkCommandBuffer commands, Argument<Place>... argument) {
  follow_forwarded(commands, Index, {argument...});
}

template <size_t... Index, size_t... Place>
auto forwarders(std::index_sequence<Index...>, std::index_sequence<Place...>) {
  using Function = void (*)(VkCommandBuffer, Argument<Place>...);
  return std::array<Function, sizeof...(Index)>{&forward<Index, Place...>...};
}

}  // namespace

PFN_vkVoidFunction forwarded_command(std::string_view name) {
  const auto role =
      std::ranges::find_if(kRoles, [&](const auto& each) { return name.starts_with(each.first); });
  if (role == kRoles.end()) return nullptr;
  auto& [mutex, commands, count] = forwarded_table;
  const std::lock_guard lock(mutex);
  size_t index = 0;
  while (index < count && commands[index].name != name) ++index;
  if (index == kMaxForwarded) return nullptr;
  if (index == count) commands[count++] = {std::string(name), role->second};
  static const auto functions = forwarders(std::make_index_sequence<kMaxForwarded>(),
                                           std::make_index_sequence<kMaxArguments>());
  return reinterpret_cast<PFN_vkVoidFunction>(functions[index]);
}

}  // namespace shaderprobe::layer
