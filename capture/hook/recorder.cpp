#include "capture/hook/recorder.h"

#include <cstring>
#include <utility>

#include "capture/hook/frame_path.h"
#include "capture/hook/replacing.h"
#include "capture/hook/system.h"

namespace shaderprobe::hook {
namespace {

namespace fs = std::filesystem;

/// Only after Recorder::find_renderdoc() has succeeded.
const RenderDoc& renderdoc() {
  return *find_renderdoc();
}

Outcome busy() {
  return {SHADERPROBE_BUSY, "a capture is already running or scheduled"};
}

Outcome not_capturing(const char* reason) {
  Outcome found = Recorder::find_renderdoc();
  return found.ok() ? Outcome{SHADERPROBE_NOT_CAPTURING, reason} : std::move(found);
}

std::string capture_path(uint32_t index) {
  uint32_t length = 0;
  if (renderdoc().GetCapture(index, nullptr, &length, nullptr) == 0) return {};
  std::string path(length, '\0');
  renderdoc().GetCapture(index, path.data(), &length, nullptr);
  path.resize(std::strlen(path.c_str()));
  return path;
}

/// Ends the capture, and returns the hidden file that holds it, or nothing. RenderDoc takes only
/// the start of a name, and is given its own back for the captures that others ask for.
std::string write_temporary(const Request& request) {
  const std::string previous = renderdoc().GetCaptureFilePathTemplate();
  const std::string stem = temporary_stem(link_target(request.path));
  const uint32_t index = renderdoc().GetNumCaptures();
  renderdoc().SetCaptureFilePathTemplate(stem.c_str());
  renderdoc().EndFrameCapture(request.renderdoc_device, nullptr);
  renderdoc().SetCaptureFilePathTemplate(previous.c_str());
  const std::string path = capture_path(index);
  return path.starts_with(stem) ? path : "";
}

Outcome write(const Request& request) {
  const auto failed = [&](const std::string& why) {
    return Outcome{SHADERPROBE_WRITE_FAILED, "cannot write " + request.path.string() + ": " + why};
  };
  const std::string temporary = write_temporary(request);
  if (temporary.empty()) return failed("RenderDoc saved no capture");
  if (!request.comments.empty()) {
    renderdoc().SetCaptureFileComments(temporary.c_str(), request.comments.c_str());
  }
  std::error_code error = check_not_cut_short(temporary);
  inherit_permissions(temporary, request.path);
  if (!error) fs::rename(temporary, link_target(request.path), error);
  if (!error) return {};
  std::error_code ignored;
  fs::remove(temporary, ignored);
  return failed(error.message());
}

}  // namespace

Outcome Recorder::find_renderdoc() {
  if (hook::find_renderdoc() != nullptr) return {};
  return {SHADERPROBE_NO_RENDERDOC,
          "RenderDoc is not loaded; start the program from RenderDoc, or call "
          "shaderprobe_load_renderdoc() before making the Vulkan instance"};
}

Outcome Recorder::check_ready(const fs::path& path) const {
  if (Outcome found = find_renderdoc(); !found.ok()) return found;
  if (pending() || renderdoc().IsFrameCapturing() != 0) return busy();
  // The overlay is drawn at each present, so it must be off before the first captured frame.
  renderdoc().MaskOverlayBits(eRENDERDOC_Overlay_None, eRENDERDOC_Overlay_None);
  return check_writable(path);
}

Outcome Recorder::start(const Request& request) {
  if (renderdoc().IsFrameCapturing() != 0) return busy();
  renderdoc().StartFrameCapture(request.renderdoc_device, nullptr);
  if (renderdoc().IsFrameCapturing() == 0) {
    return {SHADERPROBE_NO_DEVICE,
            "RenderDoc sees no graphics device; it must be loaded before the Vulkan instance or "
            "the OpenGL context is made, and its Vulkan layer must be installed"};
  }
  running_ = request;
  return {};
}

Outcome Recorder::finish() {
  const Request request = *std::exchange(running_, std::nullopt);
  if (renderdoc().IsFrameCapturing() == 0) {
    return {SHADERPROBE_NOT_CAPTURING, "the capture was ended through RenderDoc's own API"};
  }
  Outcome written = write(request);
  if (written.ok() && request.on_written) {
    notice_ = [request] { request.on_written(request.path.c_str()); };
  }
  return written;
}

Outcome Recorder::begin(const Request& request) {
  if (Outcome ready = check_ready(request.path); !ready.ok()) return ready;
  return start(request);
}

Outcome Recorder::end() {
  if (!running_ || schedule_) return not_capturing("no capture was begun");
  return finish();
}

Outcome Recorder::cancel() {
  if (!pending()) return not_capturing("no capture is running or scheduled");
  if (running_ && renderdoc().IsFrameCapturing() != 0) {
    // RenderDoc 1.24's DiscardFrameCapture crashes on Vulkan.
    std::error_code ignored;
    fs::remove(write_temporary(*running_), ignored);
  }
  running_.reset();
  schedule_.reset();
  return {};
}

Outcome Recorder::schedule(const Request& request, uint64_t first, uint32_t count) {
  if (count == 0) return {SHADERPROBE_INVALID_ARGUMENT, "the number of frames is 0"};
  if (Outcome ready = check_ready(frame_path(request.path, first, count)); !ready.ok()) {
    return ready;
  }
  if (first < frame_) {
    return {SHADERPROBE_INVALID_ARGUMENT,
            "frame " + std::to_string(first) + " is over; this is frame " + std::to_string(frame_)};
  }
  schedule_ = Schedule{request, first, count};
  return start_if_due();
}

Outcome Recorder::start_if_due() {
  if (frame_ < schedule_->first) return {};
  if (frame_ - schedule_->first == schedule_->count) {
    schedule_.reset();
    return {};
  }
  Request request = schedule_->request;
  request.path = frame_path(request.path, frame_, schedule_->count);
  Outcome started = check_writable(request.path);
  if (started.ok()) started = start(request);
  if (!started.ok()) schedule_.reset();
  return started;
}

Outcome Recorder::end_frame() {
  ++frame_;
  if (!schedule_) return {};
  if (Outcome finished = running_ ? finish() : Outcome{}; !finished.ok()) {
    schedule_.reset();
    return finished;
  }
  return start_if_due();
}

std::function<void()> Recorder::take_notice() {
  return std::exchange(notice_, nullptr);
}

}  // namespace shaderprobe::hook
