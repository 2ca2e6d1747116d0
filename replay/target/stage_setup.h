#pragma once

#include "replay/target/selection.h"

namespace shaderprobe {

/// One shader of one event, on its way through a run with probes.
struct StageSetup {
  const ShaderEvent* work = nullptr;
  Stage stage = Stage::Fragment;
  Shader* shader = nullptr;
  /// Both have the selection in them. In a ProbedRun, the header is as the GPU has left it.
  ProbeOptions options;
  StageHeader header;
  /// Whether `options.read_primitive` may be set. A quirk of the driver can speak against it.
  bool can_read_primitive = false;
  /// Whether a pass needs the shader's text, which may take decompiling.
  bool needs_text = true;
  std::string warning;
  /// Its place in ProbedRun::stages, from the time that it is armed.
  uint32_t index = 0;

  /// Gives the shader the probes of a pass, with `options`.
  template <class Module, class... Option>
  const Module& instrument(Pass<Module, Option...> pass,
                           const std::type_identity_t<Option>&... own) {
    const std::shared_ptr<const Module> made = shader->probed(pass, needs_text, options, own...);
    probed = made;
    words = &made->words;
    return *made;
  }

  /// What instrument() gave.
  template <class Module>
  std::shared_ptr<const Module> module() const {
    return std::static_pointer_cast<const Module>(probed);
  }

  std::shared_ptr<const void> probed;
  const spirv::Words* words = nullptr;
};

/// Throws InputError if the selection lies outside the event, and ShaderRefused if the device
/// cannot probe the stage. `full_key` also reads what only tells invocations apart.
StageSetup set_up(Target& target, const ShaderEvent& work, const layer::ShaderUse& use,
                  const Selection& selection, bool full_key = false);

/// Keeps hidden fragments hidden where that cannot change the picture. Returns a warning if
/// fragments may run under probes that a driver would otherwise skip.
std::string keep_early_tests(StageSetup& setup);

/// A warning, or an empty string. A shader that writes depth or memory runs for hidden fragments
/// with or without probes, so their cost is real, but their values reach no target.
std::string warn_of_hidden_values(const StageSetup& setup);

/// The size of a stage's workgroups. Throws InputError if it cannot be told.
Selection::Id workgroup_size(Target& target, const ShaderEvent& work, Stage stage = Stage::Compute);

/// The width and height of the grid of a stage's keys, as far as it is known beforehand.
std::array<uint64_t, 2> grid_extent(Target& target, const ShaderEvent& work, Stage stage);
/// Whether that is all of it.
bool knows_extent(const ShaderEvent& work, Stage stage);
/// If not, and there is only one run to find out: a size that holds most events.
std::array<uint64_t, 2> guess_extent(Target& target, const ShaderEvent& work, Stage stage);

}  // namespace shaderprobe
