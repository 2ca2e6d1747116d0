#pragma once

#include "capture/opengl/bindings.h"

namespace shaderprobe::opengl {

/// The buffer that probes write to. It leaves the context's bindings as they were.
class Records {
 public:
  /// Zeros, but for the uploads.
  void prepare(uint32_t words, const std::vector<layer::Upload>& uploads);
  layer::Words read(const std::vector<layer::Range>& ranges);
  bool is_empty() const { return words_ == 0; }

  /// Keeps the buffer at a storage binding.
  class Binding {
   public:
    Binding(const Records& records, GLuint index)
        : records_(records), before_(GL_SHADER_STORAGE_BUFFER, index) {}

    /// From that word on.
    void show(uint32_t slot) const;

   private:
    const Records& records_;
    SavedBinding before_;
  };

 private:
  GLuint records_ = 0, staging_ = 0;
  uint32_t words_ = 0;
};

}  // namespace shaderprobe::opengl
