// The C functions: they check arguments, lock, and keep exceptions from reaching the caller.

#include <shaderprobe/capture.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "capture/hook/recorder.h"
#include "capture/hook/system.h"

namespace shaderprobe::hook {
namespace {

constexpr size_t kFirstOptionsSize = offsetof(ShaderprobeCaptureOptions, user_data) + sizeof(void*);

// None of the state has a destructor that runs, so that a capture can end in an exit handler.
std::mutex mutex;
thread_local std::array<char, 1024> last_error;

Recorder& recorder() {
  static auto* const instance = new Recorder;
  return *instance;
}

ShaderprobeStatus report(ShaderprobeStatus status, const char* reason) {
  std::snprintf(last_error.data(), last_error.size(), "%s", reason);
  return status;
}

template <typename Action>
ShaderprobeStatus guarded(const Action& action) {
  try {
    std::unique_lock lock(mutex);
    const Outcome outcome = action();
    const std::function<void()> notice = recorder().take_notice();
    lock.unlock();
    if (notice) notice();
    return report(outcome.status, outcome.reason.c_str());
  } catch (const std::exception& error) {
    return report(SHADERPROBE_INTERNAL_ERROR, error.what());
  }
}

Request make_request(const ShaderprobeCaptureOptions& options) {
  Request request{.path = std::filesystem::absolute(options.path)};
  if (options.comments != nullptr) request.comments = options.comments;
  if (options.vulkan_instance != nullptr) {
    request.renderdoc_device = RENDERDOC_DEVICEPOINTER_FROM_VKINSTANCE(options.vulkan_instance);
  }
  if (options.on_written != nullptr) {
    request.on_written = [call = options.on_written, data = options.user_data](const char* path) {
      call(path, data);
    };
  }
  return request;
}

template <typename Action>
ShaderprobeStatus with_request(const ShaderprobeCaptureOptions* given, const Action& action) {
  if (given == nullptr || given->size < kFirstOptionsSize) {
    return report(SHADERPROBE_INVALID_ARGUMENT,
                  "the options must start from SHADERPROBE_CAPTURE_OPTIONS_INIT");
  }
  // The caller may have been built with a shorter or a longer struct than ours.
  ShaderprobeCaptureOptions options{};
  std::memcpy(&options, given, std::min(given->size, sizeof options));
  if (options.path == nullptr || *options.path == '\0') {
    return report(SHADERPROBE_INVALID_ARGUMENT, "the options name no path");
  }
  return guarded([&] {
    Outcome found = Recorder::find_renderdoc();
    return found.ok() ? action(make_request(options)) : std::move(found);
  });
}

}  // namespace
}  // namespace shaderprobe::hook

using namespace shaderprobe::hook;

ShaderprobeStatus shaderprobe_load_renderdoc(const char* library) {
  return guarded([&] { return load_renderdoc(library); });
}

ShaderprobeStatus shaderprobe_load_renderdoc_for_opengl(const char* library) {
  return guarded([&] { return load_renderdoc_for_opengl(library); });
}

ShaderprobeStatus shaderprobe_find_renderdoc() {
  return guarded(Recorder::find_renderdoc);
}

ShaderprobeStatus shaderprobe_begin_capture(const ShaderprobeCaptureOptions* options) {
  return with_request(options, [](const Request& request) { return recorder().begin(request); });
}

ShaderprobeStatus shaderprobe_end_capture() {
  return guarded([] { return recorder().end(); });
}

ShaderprobeStatus shaderprobe_cancel_capture() {
  return guarded([] { return recorder().cancel(); });
}

ShaderprobeStatus shaderprobe_end_frame() {
  return guarded([] { return recorder().end_frame(); });
}

uint64_t shaderprobe_current_frame() {
  const std::lock_guard lock(mutex);
  return recorder().frame();
}

ShaderprobeStatus shaderprobe_capture_frames(const ShaderprobeCaptureOptions* options,
                                             uint64_t first, uint32_t count) {
  return with_request(
      options, [&](const Request& request) { return recorder().schedule(request, first, count); });
}

ShaderprobeStatus shaderprobe_capture_next_frames(const ShaderprobeCaptureOptions* options,
                                                  uint32_t count) {
  return with_request(options, [&](const Request& request) {
    return recorder().schedule(request, recorder().frame() + 1, count);
  });
}

int shaderprobe_capture_pending() {
  const std::lock_guard lock(mutex);
  return recorder().pending() ? 1 : 0;
}

const char* shaderprobe_last_error() {
  return last_error.data();
}
