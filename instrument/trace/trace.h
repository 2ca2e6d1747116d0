#pragma once

#include "instrument/record_layout.h"
#include "instrument/trace/steps.h"

namespace shaderprobe {

struct Invocation {
  Stage stage = Stage::Fragment;
  Key key{};
  /// The parts of a fragment's key that were read; the others are 0.
  bool has_primitive = false;
  bool has_layer = false;  ///< Or a view, in any graphics stage.
  bool has_sample = false;
  float depth = 0;  ///< gl_FragCoord.z.

  Steps steps;
  /// Its last steps did not fit in the record buffer.
  bool truncated = false;
  /// Whether a fragment failed the depth or the stencil test; nothing if that cannot be told.
  std::optional<bool> rejected;
  /// How often the GPU ran it with the same values, as it may with a shared vertex.
  uint32_t runs = 1;
  /// In a ray tracing stage: how many traced invocations with its launch id began before it.
  uint32_t order = 0;

  bool discarded() const {
    return steps.size() > 0 && steps[steps.size() - 1].kind() == StepKind::Discard;
  }
};

struct Trace {
  /// By stage, then by key, then by their records.
  std::vector<Invocation> invocations;
  /// How many met the selection, whether or not they are listed.
  uint64_t matched = 0;
  /// Invocations or steps are missing.
  bool truncated = false;
  /// The size of the buffer that would have held all steps, if it was too small.
  uint64_t needed_bytes = 0;
  std::vector<std::string> warnings;
  /// A saved trace may not say.
  std::optional<Detail> detail;
};

/// The index of the last invocation that was neither rejected nor discarded, which of several
/// fragments at a pixel is the one that the user sees; or else of the last. Of a ray
/// tracing pipeline's, the first. There must be one.
size_t visible_invocation(const Trace& trace);

/// Indices of the invocations as they are read best: those of one launch id in the order in which
/// they began.
std::vector<size_t> reading_order(const Trace& trace);

/// As in `fragment at pixel 3,4, primitive 0`.
std::string describe(const Invocation& invocation);

/// The steps of one kind that are worth listing apart: inputs, each once, or outputs that are set.
std::vector<Step> inputs_of(const Invocation& invocation);
/// Of a geometry shader, those of its last vertex.
std::vector<Step> outputs_of(const Invocation& invocation);
/// The outputs of each vertex that a geometry shader emitted.
std::vector<std::vector<Step>> vertices_of(const Invocation& invocation);

}  // namespace shaderprobe
