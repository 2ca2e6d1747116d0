#pragma once

#include <algorithm>

#include "capture/breadcrumbs/layer/functions.h"
#include "capture/breadcrumbs/tracker.h"
#include "capture/loader_chain.h"

namespace shaderprobe::breadcrumbs {

struct Device {
  PFN_vkGetDeviceProcAddr get_function = nullptr;
  Next next;
  /// Null while the layer is switched off, and then only vkDestroyDevice is replaced.
  std::unique_ptr<Tracker> tracker;
  bool dry_run = false;

  std::mutex pools_mutex;
  /// What each pool's command buffers have in common.
  std::unordered_map<VkCommandPool, CommandBuffer> pools;
};

/// The device of a device, queue or command buffer.
Device& device_of(const void* handle);

/// Call it when command buffers are freed, since threads remember the one that they last used.
void forget_cached_command_buffers();

std::span<const loader::Intercept> command_intercepts();
std::span<const loader::Intercept> object_intercepts();
std::span<const loader::Intercept> queue_intercepts();

/// A function's name as a template argument.
template <size_t kSize>
struct Name {
  constexpr Name(const char (&name)[kSize]) { std::copy_n(name, kSize, text.begin()); }

  std::array<char, kSize> text{};
};

/// A table entry for the template `function`, whose parameters come from Vulkan's own type.
#define SHADERPROBE_INTERCEPT(name, function, ...)         \
  loader::Intercept("vk" #name, static_cast<PFN_vk##name>( \
                                    function<&Next::name, "vk" #name __VA_OPT__(, ) __VA_ARGS__>))

}  // namespace shaderprobe::breadcrumbs
