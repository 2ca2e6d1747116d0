#pragma once

#include "instrument/compile/glsl.h"
#include "replay/session/probe_host.h"
#include "replay/session/probes.h"

namespace shaderprobe {

/// All that the session does otherwise for another graphics API. Analyses see only SPIR-V, and
/// pixels that count from the top. This is Vulkan's, where there is nothing to do.
class Dialect {
 public:
  static std::unique_ptr<Dialect> of(const layer::DeviceReport& device, Compiler& compiler,
                                     DriverQuestions::Compiles driver_compiles);
  virtual ~Dialect() = default;

  /// `stored` is what the layer keeps of a shader. Throws InputError if it cannot be converted.
  virtual spirv::Words to_spirv(const layer::ShaderUse&, layer::Words stored) { return stored; }
  /// The module is no longer in use.
  virtual void forget(uint64_t /*module*/) {}
  /// Puts the shaders of a request's plan in the form that the layer takes.
  virtual void translate(layer::Plan&, const ProbeRequest&, ProbeHost&) {}
  virtual layer::Words translate_job(spirv::Words shader) { return shader; }
  /// See ProbeHost::flipped_rows.
  virtual std::optional<uint32_t> flipped_rows(const Work&, const Shader&) const { return {}; }

  /// What RenderDoc is to be given of an edited shader, unless that is SPIR-V. Throws InputError.
  virtual std::optional<layer::Words> as_replacement(const GlslSource&, Stage) { return {}; }
  /// Throws InputError if an event that should run `replacement` runs `stored`.
  virtual void check_replaced(const std::string& /*name*/, const layer::Words& /*replacement*/,
                              const std::function<layer::Words()>& /*stored*/) const {}
};

}  // namespace shaderprobe
