#pragma once

#include <string>

#include "capture.h"

namespace shaderprobe {

/// Captures what is submitted during its life. If it cannot, it does nothing and error() says why.
class ScopedCapture {
 public:
  explicit ScopedCapture(const ShaderprobeCaptureOptions& options) { begin(options); }

  explicit ScopedCapture(const std::string& path, const std::string& comments = {},
                         void* vulkan_instance = nullptr) {
    ShaderprobeCaptureOptions options = SHADERPROBE_CAPTURE_OPTIONS_INIT;
    options.path = path.c_str();
    options.comments = comments.c_str();
    options.vulkan_instance = vulkan_instance;
    begin(options);
  }

  ScopedCapture(const ScopedCapture&) = delete;
  ScopedCapture& operator=(const ScopedCapture&) = delete;
  ~ScopedCapture() {
    if (running_) shaderprobe_end_capture();
  }

  /// Ends the capture early, so that the caller learns whether the file was written.
  ShaderprobeStatus finish() {
    if (running_) note(shaderprobe_end_capture());
    running_ = false;
    return status_;
  }

  /// Ends the capture and writes nothing.
  void cancel() {
    if (running_) note(shaderprobe_cancel_capture());
    running_ = false;
  }

  bool running() const { return running_; }
  ShaderprobeStatus status() const { return status_; }
  const std::string& error() const { return error_; }

 private:
  void begin(const ShaderprobeCaptureOptions& options) {
    note(shaderprobe_begin_capture(&options));
    running_ = status_ == SHADERPROBE_OK;
  }

  void note(ShaderprobeStatus status) {
    status_ = status;
    error_ = shaderprobe_last_error();
  }

  bool running_ = false;
  ShaderprobeStatus status_ = SHADERPROBE_OK;
  std::string error_;
};

}  // namespace shaderprobe
