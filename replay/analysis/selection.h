#pragma once

#include "instrument/values/condition.h"
#include "replay/session/probes.h"
#include "replay/session/session.h"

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

/// A ray's invocation may move to another subgroup, with another clock, at each call of a shader.
inline bool can_time(Clock clock, Stage stage) {
  return clock == Clock::Device || !traces_rays(stage);
}
inline constexpr const char* kRaysNeedDeviceClock =
    "only the device clock can time ray tracing shaders, so costs are counts of instructions";

inline bool takes_primitive(Stage stage) {
  return runs_per_primitive(stage) || stage == Stage::Fragment;
}

/// Selects the pixel, thread, vertex or primitive of a key.
Selection selection_of(Stage stage, const Key& key);

/// The stages that a selection stands for if it names none. The event may lack some of them.
std::vector<Stage> implied_stages(const Work& work, const Selection& selection);

/// The stages to probe, in pipeline order. Throws InputError if the selection does not fit.
std::vector<Stage> stages_for(ProbeHost& session, const Work& work, const Selection& selection);

/// One stage of one event, ready to be instrumented.
struct StageSetup {
  Stage stage;
  Shader* shader;
  ProbeOptions options;
  /// With the selection in it.
  StageHeader header;

  /// For a replay. `words` must outlive it.
  StageProbe probe(const spirv::Words& words) const { return probe(words, header); }
  StageProbe probe(const spirv::Words& words, const StageHeader& filled) const {
    return {stage, &words, filled, options.table_entry};
  }
};

/// Throws InputError if the selection lies outside the event, and ReplayError if the device
/// cannot probe the stage. `full_key` also reads what only tells invocations apart.
StageSetup set_up(ProbeHost& session, const Work& work, Stage stage, const Selection& selection,
                  bool full_key = false);
/// For a ray tracing pipeline, which may have several shaders of one stage.
StageSetup set_up(ProbeHost& session, const Work& work, const layer::ShaderUse& use,
                  const Selection& selection, bool full_key = false);

/// All the shaders of those stages, but for ray tracing shaders that lack what the selection names.
std::vector<StageSetup> set_up_all(ProbeHost& session, const Work& work,
                                   const std::vector<Stage>& stages, const Selection& selection,
                                   bool full_key = false);
/// For what can show only one shader: the stage that the selection stands for. Throws InputError if
/// the event has several shaders of it.
Stage single_stage_for(ProbeHost& session, const Work& work, const Selection& selection);

/// Keeps hidden fragments hidden where that cannot change the picture. Returns a warning if
/// fragments may run under probes that a driver would otherwise skip.
std::optional<std::string> keep_early_tests(StageSetup& setup, const Work& work);

/// A warning, or an empty string. A shader that writes depth or memory runs for hidden fragments
/// with or without probes, so their cost is real, but their values reach no target.
std::string warn_of_hidden_values(const StageSetup& setup, const Work& work);

/// The size of a stage's workgroups. Throws InputError if it cannot be told.
Selection::Id workgroup_size(ProbeHost& session, const Work& work, Stage stage = Stage::Compute);

/// The width and height of the grid of a stage's keys, as far as it is known beforehand.
std::array<uint64_t, 2> grid_extent(ProbeHost& session, const Work& work, Stage stage);
/// Whether that is all of it.
bool knows_extent(const Work& work, Stage stage);

/// Why a selection found nothing, as in "event 11 does not cover pixel 3,4".
std::string explain_no_match(uint32_t event, const Selection& selection);

/// Adds the warnings that are not there yet.
void add_warnings(std::vector<std::string>& to, const std::vector<std::string>& warnings);

}  // namespace shaderprobe
