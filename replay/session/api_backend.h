#pragma once

#include "instrument/compile/glsl.h"
#include "replay/target/target.h"

namespace shaderprobe {

/// All that the session does otherwise for another graphics API. Analyses see only SPIR-V, and
/// pixels that count from the top. This is Vulkan's, where there is nothing to do.
class ApiBackend {
 public:
  static std::unique_ptr<ApiBackend> of(const layer::DeviceReport& device, Compiler& compiler,
                                        DriverQuestions::Compiles driver_compiles);
  virtual ~ApiBackend() = default;

  /// `stored` is what the layer keeps of a shader. Throws InputError if it cannot be converted.
  virtual spirv::Words to_spirv(const layer::ShaderUse&, layer::Words stored) { return stored; }
  /// The module is no longer in use.
  virtual void forget(uint64_t /*module*/) {}
  /// Puts the shaders of a plan in the form that the layer takes.
  virtual void translate(layer::ReplayPlan&, const ShaderEvents&, Target&) {}
  virtual layer::Words translate_job(spirv::Words shader) { return shader; }
  /// See Target::flipped_rows.
  virtual std::optional<uint32_t> flipped_rows(const ShaderEvent&, const Shader&) const {
    return {};
  }

  /// What RenderDoc is to be given of an edited shader, unless that is SPIR-V. Throws InputError.
  virtual std::optional<layer::Words> as_replacement(const GlslSource&, Stage) { return {}; }
  /// Throws InputError if an event that should run `replacement` runs `stored`.
  virtual void check_replaced(const std::string& /*name*/, const layer::Words& /*replacement*/,
                              const std::function<layer::Words()>& /*stored*/) const {}
};

}  // namespace shaderprobe
