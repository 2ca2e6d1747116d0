#include "replay/history/visibility.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/profile/profile.h"
#include "replay/history/colour_origin.h"
#include "replay/history/history.h"

namespace shaderprobe {
namespace {

constexpr size_t kSampledPixels = 3;

class VisibilityFinder {
 public:
  VisibilityFinder(Session& session, uint32_t event)
      : frame_(session), work_(session.work(event)), id_(event), surface_(work_.command.target) {}

  Visibility run() {
    if (!work_.event.is_draw())
      throw InputError(
          fmt::format("event {} is no draw; `why` needs --pixel or --var for it", id_));
    found_.primitives = count_primitives(frame_, work_);
    const Json& state = frame_.state(id_);
    const bool has_target = !state.at("targets").empty() || !state.at("depth_target").is_null();
    if (has_target) compare_target(choose_image(frame_.session, {.event = id_}));
    if (!state["targets"].empty()) {
      const Json& blend = state.at("blend").at(state["targets"][0].at("location").get<size_t>());
      found_.is_masked = blend.at("write_mask").get<std::string>().empty();
      found_.is_blended = blend.at("enabled");
    }
    if (work_.use_of(Stage::Fragment) != nullptr) count_fragments(has_target);
    found_.info = std::move(frame_.info);
    found_.info.event = id_;
    return std::move(found_);
  }

 private:
  void compare_target(const Subimage& target) {
    const std::optional<Image> before = frame_.session.image(id_ - 1, target);
    found_.changed_pixels = count_differences(before, frame_.session.image(id_, target));
  }

  ProbedRun probe(EarlyTests tests, const std::function<void(StageSetup&)>& instrument,
                  const std::function<uint64_t(StageSetup&)>& words) {
    const ProbePlan plan{.events = EventRange::of(id_),
                         .selection = {.stages = {Stage::Fragment}},
                         .keeps_early_tests = false,
                         .record_words = ~0U,
                         .checks_fidelity = false,
                         .instrument =
                             [&](StageSetup& setup) {
                               setup.options.early_tests = tests;
                               setup.needs_text = false;
                               instrument(setup);
                               return true;
                             },
                         .arm =
                             [&](std::span<StageSetup> stages, RecordSpace& space) {
                               stages[0].header.data = space.allocate(words(stages[0]));
                             }};
    ProbedRun run = probe_event(frame_.session, plan);
    frame_.info.merge(run.info);
    return run;
  }

  /// By pixel, before any test.
  std::vector<uint64_t> rasterised() {
    const HeatmapPart part{.grid = {surface_.width, surface_.height}};
    const ProbedRun run = probe(
        EarlyTests::Forbid,
        [](StageSetup& setup) {
          setup.instrument(instrument_heatmap, {.metric = Metric::Invocations});
        },
        [&](StageSetup& setup) {
          setup.header.set_part(part);
          return part.words();
        });
    return decode_heat(run.stages.at(0).header, run.records);
  }

  /// Returns those that pass the tests, if `tests` come first, and counts the discards among them.
  uint64_t count_passing(EarlyTests tests) {
    const ProbedRun run = probe(
        tests, [](StageSetup& setup) { setup.instrument(instrument_counts); },
        [](StageSetup& setup) {
          setup.header.set_part(ProfilePart());
          return setup.module<ProfileModule>()->data_words({});
        });
    const StageSetup& setup = run.stages.at(0);
    const auto counts = setup.module<ProfileModule>();
    const ShaderProfile profile =
        ProfileBuilder(Stage::Fragment, counts->table, counts->decode(setup.header, run.records))
            .finish();
    const spirv::Module& module = setup.shader->module();
    found_.discarded = 0;
    for (const spirv::Function* function :
         module.reachable_from({setup.shader->entry().function})) {
      for (uint32_t position = function->first; position < function->last; ++position)
        *found_.discarded +=
            spirv::is_discard(module[position].op()) ? profile.counts_at(position).hits : 0;
    }
    return profile.invocations;
  }

  void count_fragments(bool has_target) {
    const std::vector<uint64_t> cells = rasterised();
    std::vector<uint32_t> covered;
    std::array<uint32_t, 4> box = {~0U, ~0U, 0, 0};
    for (uint32_t cell = 0; cell < cells.size(); ++cell) {
      if (cells[cell] == 0) continue;
      covered.push_back(cell);
      const uint32_t x = cell % surface_.width, y = cell / surface_.width;
      box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x), std::max(box[3], y)};
    }
    if (!covered.empty())
      found_.bounds = {box[0], box[1], box[2] - box[0] + 1, box[3] - box[1] + 1};
    const uint64_t all = *(found_.fragments = std::reduce(cells.begin(), cells.end()));

    // A depth that the shader writes is not known until it has run.
    const bool can_test_first =
        !work_.has_tests() ||
        !frame_.session.shader(work_, Stage::Fragment).behaviour().writes_depth;
    const uint64_t passed =
        count_passing(can_test_first ? EarlyTests::Force : EarlyTests::AsDeclared);
    if (can_test_first) {
      found_.written = passed - std::min(passed, *found_.discarded);
      split_failures(all - std::min(all, passed));
    }
    const size_t samples = has_target ? std::min(kSampledPixels, covered.size()) : 0;
    for (size_t i = 0; i < samples; ++i) {
      const uint32_t cell = covered[(2 * i + 1) * covered.size() / (2 * samples)];
      find_hiders(cell % surface_.width, cell / surface_.width);
    }
  }

  void split_failures(uint64_t failed) {
    const layer::DepthState& tests = work_.command.depth;
    found_.failed_stencil = tests.test ? 0 : failed;
    found_.failed_depth = failed - *found_.failed_stencil;
    if (failed == 0 || !tests.test || !tests.stencil) return;
    // With both tests on, each fragment's depth is compared with the target's.
    const Json& state = frame_.state(id_);
    const Json& view = state.at("depth_target");
    const Trace trace = shaderprobe::run(frame_.session, TraceRequest{.event = id_,
                                                                      .detail = Detail::Inputs,
                                                                      .limit = ~0U,
                                                                      .seeks_fidelity = false})
                            .trace;
    const std::optional<Image> depths =
        frame_.session.image(id_, {view.at("id"), view.at("mip"), view.at("layer")});
    const std::string compare = state.at("depth").at("compare");
    const auto fails_depth = [&](const Invocation& each) {
      return each.rejected == true &&
             !passes(compare, each.depth, depths->at(each.key.x, each.key.y)[0]);
    };
    found_.failed_depth = found_.failed_stencil = std::nullopt;
    if (trace.truncated || !depths) return;
    found_.failed_depth =
        std::min<uint64_t>(std::ranges::count_if(trace.invocations, fails_depth), failed);
    found_.failed_stencil = failed - *found_.failed_depth;
  }

  void find_hiders(uint32_t x, uint32_t y) {
    const Texel texel = choose_texel(frame_.session, {.event = id_}, x, y);
    const std::optional<TexelWrite> own = examine(frame_, id_, texel, Detail::Lines);
    if (!own || own->rejected() == "discard") return;
    if (const auto& test = own->depth_test; test && !test->written_by) {
      if (const auto writer = last_depth_write(frame_, test->texel, id_ - 1))
        found_.hidden_by.insert(*writer);
    }
    // What comes after the first read of the target is another picture.
    uint32_t end = id_;
    for (const Resource::Use& use : frame_.resource(texel.image.resource).uses) {
      if (use.event > id_ && !use.usage.ends_with("Target") && use.usage != "Barrier") break;
      end = std::max(end, use.event);
    }
    const ColourOrigin origin = find_colour_origin(frame_, texel, end, Detail::Lines);
    const bool has_share =
        std::ranges::count(origin.blended, id_, &std::pair<uint32_t, double>::first) != 0;
    if (origin.write && origin.write->event != id_ && origin.write->kind == "draw" && !has_share &&
        (origin.write->event > id_ || !own->rejected().empty()))
      found_.hidden_by.insert(origin.write->event);
  }

  FrameReader frame_;
  const ShaderEvent& work_;
  uint32_t id_;
  const layer::Surface& surface_;
  Visibility found_;
};

}  // namespace

Visibility run(Session& session, const VisibilityRequest& request) {
  return VisibilityFinder(session, request.event).run();
}

}  // namespace shaderprobe
