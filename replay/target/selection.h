#pragma once

#include "instrument/values/condition.h"
#include "replay/target/target.h"

namespace shaderprobe {

/// Which invocations an analysis looks at. All that is given must hold.
struct Selection {
  using Pixels = PixelBox;
  using Id = std::array<uint32_t, 3>;

  std::optional<Pixels> pixels;
  std::optional<Id> thread;
  std::optional<Id> workgroup;
  /// gl_VertexIndex: for an indexed draw, a value in the index buffer plus the vertex offset.
  std::optional<uint32_t> vertex;
  /// With `vertex`, the draw's first unless it is given.
  std::optional<uint32_t> instance;
  std::optional<uint32_t> primitive;
  std::optional<uint32_t> sample;
  /// A layer or view, or the z of threads.
  std::optional<uint32_t> layer;
  std::optional<Condition> when;
  bool marked = false;
  /// By default, the stages that the rest implies.
  std::vector<Stage> stages;

  bool is_one_pixel() const {
    return pixels && pixels->width == 1 && pixels->height == 1 && !primitive && !sample && !layer &&
           !when && !marked;
  }
  bool narrows() const {
    return pixels || thread || workgroup || vertex || instance || primitive || sample || layer ||
           when || marked;
  }
};

inline bool takes_primitive(Stage stage) {
  return runs_per_primitive(stage) || stage == Stage::Fragment;
}

/// The selection is for another kind of event. In a frame, that says less than any other misfit.
class WrongKindOfEvent : public InputError {
 public:
  using InputError::InputError;
};

/// Selects the pixel, thread, vertex or primitive of a key.
Selection selection_of(Stage stage, const Key& key);

/// The stages that a selection stands for if it names none. The event may lack some of them.
std::vector<Stage> implied_stages(const ShaderEvent& work, const Selection& selection);

/// The stages to probe, in pipeline order. Throws InputError if the selection does not fit.
std::vector<Stage> stages_for(Target& target, const ShaderEvent& work, const Selection& selection);

/// For what can show only one shader: the stage that the selection stands for. Throws InputError if
/// the event has several shaders of it.
Stage single_stage_for(Target& target, const ShaderEvent& work, const Selection& selection);

/// Why a selection found nothing, as in "event 11 does not cover pixel 3,4".
std::string explain_no_match(std::optional<uint32_t> id, const Selection& selection);

}  // namespace shaderprobe
