#pragma once

// How the session talks to the layer that runs beneath RenderDoc, in the worker's process.
//
// A request is a Call and its argument, encoded at the start of a file that both processes hold.
// The worker passes that file to shaderprobe_layer_call. The reply takes the request's place: an
// error message, and, if that is empty, the result. The hook in capture/opengl/ speaks it too.

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "instrument/stage.h"

/// Returns the size of the reply, or -1 if the file cannot be used.
extern "C" __attribute__((visibility("default"))) int64_t shaderprobe_layer_call(int file,
                                                                                 uint64_t size);

namespace shaderprobe::layer {

inline constexpr const char* kLayerName = "VK_LAYER_SHADERPROBE_replay";
/// If set, the layer hides all devices but the one with this device_identity().
inline constexpr const char* kDeviceVariable = "SHADERPROBE_LAYER_DEVICE";

using Words = std::vector<uint32_t>;

enum class Call : uint32_t {
  Describe,    ///< Nothing -> DeviceReport.
  Arm,         ///< Plan -> nothing. Applies to the next replay.
  Collect,     ///< Nothing -> ReplayReport. Waits for the GPU.
  Module,      ///< ShaderUse::module -> Words.
  Read,        ///< A vector of Range -> Words.
  Dispatch,    ///< Job -> Words.
  Compiles,    ///< For OpenGL: Swap -> bool, whether the driver compiles that shader.
  Resume,      ///< In a live run, the answer to a notice: see live_control.h.
  Statistics,  ///< PipelineName -> a vector of Statistic.
  Override,  ///< For OpenGL: a vector of UniformOverride -> nothing. Applies to all later replays.
  Spin,  ///< A compute shader, the same in each call -> the seconds that one workgroup of it takes.
};

struct Capabilities {
  bool subgroup_clock = false;
  bool device_clock = false;
  bool addresses = false;
  bool int64_atomics = false;
  bool vertex_stores = false;
  bool fragment_stores = false;
  /// A fragment shader may read gl_PrimitiveID and gl_Layer.
  bool geometry = false;
  bool timestamps = false;
  bool is_cpu = false;  ///< Only for quirks_of.
  /// The program has enabled shading rates, so a fragment may cover several pixels.
  bool shading_rates = false;
  uint32_t vote_stages = 0;  ///< A bit for each Stage.
  uint32_t ballot_stages = 0;
  /// Fragment shaders have dFdxFine and gl_HelperInvocation.
  bool fine_derivatives = false;
  /// It answers Call::Statistics.
  bool statistics = false;
  uint32_t max_buffer_words = 0;
  /// For OpenGL, the newest GLSL that the driver takes. 0 for Vulkan.
  uint32_t glsl_version = 0;
  bool is_es = false;

  auto fields() {
    return std::tie(subgroup_clock, device_clock, addresses, int64_atomics, vertex_stores,
                    fragment_stores, geometry, timestamps, is_cpu, shading_rates, vote_stages,
                    ballot_stages, fine_derivatives, statistics, max_buffer_words, glsl_version,
                    is_es);
  }
};

struct DeviceReport {
  std::string name;
  std::string driver;
  Capabilities caps;

  auto fields() { return std::tie(name, driver, caps); }
};

struct Specialised {
  uint64_t id;
  uint64_t bits;
};

struct ShaderUse {
  Stage stage;
  uint64_t module;  ///< A hash of its words.
  std::string entry;
  std::vector<Specialised> constants;

  auto fields() { return std::tie(stage, module, entry, constants); }
  bool same_code(const ShaderUse& other) const {
    return std::tie(stage, module, entry) == std::tie(other.stage, other.module, other.entry);
  }
};

inline constexpr uint32_t kNoSet = ~0U;

/// What the session must know of a pipeline, or of the shader objects that are bound together.
struct PipelineReport {
  /// A hash of the rest. RenderDoc creates pipelines on many threads, so their order would differ
  /// from one worker to the next. 0 stands for no pipeline.
  uint64_t id = 0;
  std::vector<ShaderUse> shaders;
  /// Where the record buffer can be bound, or kNoSet.
  uint32_t free_set = kNoSet;
  uint32_t samples = 1;
  bool sample_shading = false;
  bool alpha_to_coverage = false;
  /// If not empty, why there can be no variant of it.
  std::string refusal;

  auto fields() {
    return std::tie(id, shaders, free_set, samples, sample_shading, alpha_to_coverage, refusal);
  }
};

/// A draw's first colour attachment, or else its depth attachment.
struct Surface {
  uint64_t image = 0;  ///< Tells images apart. 0 if there is no attachment.
  uint32_t mip = 0;
  uint32_t layer = 0;
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t layers = 1;
  uint32_t view_mask = 0;
  bool has_depth = false;     ///< The pass has a depth or stencil attachment.
  bool is_bottom_up = false;  ///< Its first row is shown at the bottom, as is usual in OpenGL.
  bool lacks_color = false;   ///< The pass is known to have no colour attachment.

  auto fields() {
    return std::tie(image, mip, layer, width, height, layers, view_mask, has_depth, is_bottom_up,
                    lacks_color);
  }
  bool same_surface(const Surface& other) const {
    return std::tie(image, mip, layer, width, height) ==
           std::tie(other.image, other.mip, other.layer, other.width, other.height);
  }
};

/// In the order of both VkCompareOp and OpenGL's functions.
enum class Compare : uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always
};

struct DepthState {
  bool test = false;
  bool write = false;
  bool stencil = false;
  Compare compare = Compare::Always;

  auto fields() { return std::tie(test, write, stencil, compare); }
};

/// A draw, a dispatch or a launch of rays that ran.
struct Command {
  /// Its place in the order of recording. A command buffer that runs twice repeats these.
  uint32_t recorded = 0;
  uint64_t pipeline = 0;
  /// Tells apart pipelines with the same report, but only within one worker.
  uint64_t pipeline_serial = 0;
  bool is_dispatch = false;
  bool indirect = false;
  /// Vertices or indices and instances, workgroups, or rays. Zeros if it is indirect.
  std::array<uint32_t, 3> counts{};
  uint32_t draws = 1;  ///< Of a multi-draw.
  Surface target;
  DepthState depth;
  double nanoseconds = -1;      ///< Negative unless it was measured.
  int64_t samples_passed = -1;  ///< Likewise. Only 0 is exact.
  bool is_mesh = false;
  bool traces_rays = false;
  bool indexed = false;
  /// The first vertex and instance, or the first workgroup.
  std::array<uint32_t, 3> first{};
  /// The program counts its samples in an occlusion query.
  bool is_counted = false;
  /// It runs with transform feedback, during which the pipeline cannot be changed.
  bool feeds_back = false;

  auto fields() {
    return std::tie(recorded, pipeline, pipeline_serial, is_dispatch, indirect, counts, draws,
                    target, depth, nanoseconds, samples_passed, is_mesh, traces_rays, indexed,
                    first, is_counted, feeds_back);
  }
  bool is_draw() const { return !is_dispatch && !traces_rays; }
};

/// Which of the two replays in RenderDoc's SetFrameEvent a plan is for.
enum class Phase : uint32_t {
  BeforeEvent,  ///< All that comes before the event.
  Event,        ///< The event alone.
};

struct Swap {
  Stage stage;
  Words words;
  /// For rays, where a stage has many shaders: which of the report's it is.
  uint32_t shader = 0;

  auto fields() { return std::tie(stage, words, shader); }
};

/// A pipeline with some of its shaders swapped.
struct Variant {
  uint64_t key = 0;  ///< Variants of one pipeline with the same key have the same shaders.
  uint64_t pipeline = 0;
  std::vector<Swap> swaps;

  auto fields() { return std::tie(key, pipeline, swaps); }
};

struct Probe {
  uint32_t recorded = 0;
  uint32_t variant = 0;  ///< Index into the plan's.
  /// The offset of its slot, in words. With one for each of its draws, a multi-draw is split.
  std::vector<uint32_t> slots;

  /// That of an earlier replay's Command, so that the variant can be built before it is bound.
  uint64_t pipeline_serial = 0;

  auto fields() { return std::tie(recorded, variant, slots, pipeline_serial); }
};

struct Upload {
  uint32_t offset = 0;
  Words words;

  auto fields() { return std::tie(offset, words); }
};

/// A plan with no probes only watches.
struct ReplayPlan {
  Phase phase = Phase::Event;
  /// The buffer is this long, and zero where no upload goes.
  uint32_t buffer_words = 0;
  std::vector<Upload> uploads;
  std::vector<Variant> variants;
  std::vector<Probe> probes;
  /// The commands to time, and the draws whose samples to count, by `recorded`, in rising order.
  /// Each must run only once.
  std::vector<uint32_t> timed;
  std::vector<uint32_t> counted;

  /// The buffer lies in the host's memory and is mapped beforehand, so that it can be read after
  /// the device is lost. Probes that write much are slower there.
  bool survives_loss = false;

  auto fields() {
    return std::tie(phase, buffer_words, uploads, variants, probes, timed, counted, survives_loss);
  }
};

struct ReplayReport {
  /// How often RenderDoc announced the plan's phase. Results hold only if that was once.
  uint32_t phases_seen = 0;
  uint32_t variants_built = 0;
  /// In the order in which they ran, without those that RenderDoc adds for itself.
  std::vector<Command> commands;
  std::vector<PipelineReport> pipelines;
  /// See Fidelity::uncaptured.
  std::vector<std::string> uncaptured;
  /// If not empty, why a variant could not be built. Its commands then have no records.
  std::string refusal;

  auto fields() {
    return std::tie(phases_seen, variants_built, commands, pipelines, uncaptured, refusal);
  }
};

/// A Command's `pipeline` and `pipeline_serial`.
struct PipelineName {
  uint64_t id;
  uint64_t serial;
};

/// What the driver says of its code for some stages of a pipeline without probes.
struct Statistic {
  uint32_t stages = 0;  ///< A bit for each Stage.
  std::string name;
  std::string description;
  double value = 0;

  auto fields() { return std::tie(stages, name, description, value); }
};

struct Range {
  uint32_t offset;
  uint32_t words;
};

/// A compute shader of our own, run once with the record buffer at set 0.
struct Job {
  Words shader;
  uint32_t buffer_words = 0;

  auto fields() { return std::tie(shader, buffer_words); }
};

}  // namespace shaderprobe::layer
