#include "replay/analysis/lone_checks.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "instrument/check/races.h"
#include "instrument/spirv/operands.h"
#include "replay/session/declarations.h"

namespace shaderprobe {
namespace {

/// Of one event in one run.
constexpr uint64_t kShadowWords = uint64_t{1} << 24;

/// `choose` gives a stage's options, or nothing. `arm` may change its part, and returns the words
/// that it needs behind the usual data.
Provenance probe_alone(Session& session, const CheckRequest& request, const CheckPart& part,
                       const std::function<std::optional<CheckOptions>(const StageSetup&)>& choose,
                       const CheckVisitor& visit,
                       const std::function<uint64_t(const StageSetup&, CheckPart&)>& arm = {}) {
  const bool is_edited = !session.provenance({}).replaced.empty();
  const ProbePlan plan{
      .events = EventRange::of(request.event),
      .selection = request.selection,
      .stages = Stages::All,
      .shows_values = true,
      .record_words = 1U << 26,
      // These look at no sums, and the main check has compared the outputs.
      .checks_fidelity = false,
      .instrument =
          [&](StageSetup& setup) {
            std::optional<CheckOptions> options = choose(setup);
            if (!options) return false;
            // The frame as it was captured is known to end, but not with NaNs put into it.
            options->breaks_loops = is_edited || !options->followed_inputs.empty();
            setup.instrument(instrument_check, *options);
            return true;
          },
      .arm =
          [&](std::span<StageSetup> stages, RecordSpace& space) {
            for (StageSetup& setup : stages) {
              CheckPart own = part;
              const uint64_t more = arm ? arm(setup, own) : 0;
              setup.header.set_part(own);
              setup.header.data =
                  space.allocate(setup.module<CheckModule>()->data_words(own) + more);
            }
          },
      .used =
          [](const StageSetup& setup, const RecordReader&) {
            return std::vector<WordRange>{
                {setup.header.data, static_cast<uint32_t>(setup.module<CheckModule>()->data_words(
                                        setup.header.part<CheckPart>()))}};
          }};
  const Provenance probed = session.probe(plan, [&](const ProbedRun& run) {
    for (const StageSetup& setup : run.stages) visit(setup, run.records);
  });
  return {.skipped = probed.skipped};
}

bool shares_memory(const Shader& shader) {
  return std::ranges::any_of(shader.behaviour().variables, [&](const auto& used) {
    return spirv::storage_of(shader.module(), used.first) == spv::StorageClass::Workgroup;
  });
}

std::map<uint32_t, uint32_t> bounds_of(Session& session, const StageSetup& setup,
                                       const Json& state) {
  const spirv::Module& module = setup.shader->module();
  const bool by_name = session.device().caps.glsl_version != 0;
  std::map<uint32_t, uint32_t> found;
  for (const Json& shader : state.at("shaders")) {
    if (shader.at("stage") != name_of(setup.stage)) continue;
    for (const Json& block : shader.at("constants")) {
      if (!block.contains("bound_bytes")) continue;
      for (const spirv::Instruction* variable : variables_of(module, block, by_name)) {
        if (module.definition(module.pointee(variable->type())).op() == spirv::Op::OpTypeStruct)
          found[variable->result()] = block["bound_bytes"];
      }
    }
    for (const Json& resource : shader.at("resources")) {
      for (const spirv::Instruction* variable : variables_of(module, resource, by_name)) {
        // RenderDoc does not list an array in a descriptor buffer.
        const auto count = static_cast<uint32_t>(resource.at("bound").size());
        if (count > 0 && module.definition(module.pointee(variable->type())).op() ==
                             spirv::Op::OpTypeRuntimeArray)
          found[variable->result()] = count;
      }
    }
  }
  return found;
}

}  // namespace

Provenance probe_races(Session& session, const CheckRequest& request, const CheckPart& part,
                       const CheckVisitor& visit) {
  Provenance info;
  // By event: the first workgroup that is still to be watched.
  std::map<uint32_t, uint32_t> next;
  for (const ShaderEvent* work : session.known_works(EventRange::of(request.event))) {
    if (work->event.is_dispatch() && shares_memory(session.shader(*work, Stage::Compute)))
      next[work->event.id] = 0;
  }
  const auto groups_of = [](const CheckPart& own) {
    return uint64_t{own.workgroups[0]} * own.workgroups[1] * own.workgroups[2];
  };
  const auto arm = [&](const StageSetup& setup, CheckPart& own) {
    const Event& event = setup.work->event;
    const CheckModule& module = *setup.module<CheckModule>();
    own.workgroup_size = workgroup_size(session, *setup.work);
    for (size_t axis = 0; axis < 3; ++axis)
      own.workgroups[axis] = event.first_group[axis] + event.groups[axis];
    own.shadow = static_cast<uint32_t>(module.data_words(own));
    own.first_shadowed = next.at(event.id);
    own.shadowed = static_cast<uint32_t>(
        std::min(groups_of(own) - own.first_shadowed,
                 std::max<uint64_t>(kShadowWords / std::max(module.table.shadow_words, 1U), 1)));
    return uint64_t{own.shadowed} * module.table.shadow_words;
  };
  const auto choose = [&](const StageSetup& setup) {
    return next.contains(setup.work->event.id) ? std::optional(CheckOptions{.kinds = {Fault::Race}})
                                               : std::nullopt;
  };
  while (!next.empty()) {
    std::map<uint32_t, uint32_t> later;
    const auto note = [&](const StageSetup& setup, const Records& records) {
      const auto own = setup.header.part<CheckPart>();
      if (own.barriers_cut != 0)
        info.skip(setup.work->event.id,
                  fmt::format("races cannot be watched for past {} barriers; give --skip race",
                              RaceCheck::kMostBarriers));
      if (own.first_shadowed + own.shadowed < groups_of(own))
        later[setup.work->event.id] = own.first_shadowed + own.shadowed;
      visit(setup, records);
    };
    for (const auto& [event, reason] :
         probe_alone(session, request, part, choose, note, arm).skipped)
      info.skip(event, reason);
    next = std::move(later);
  }
  return info;
}

Provenance probe_bound_ranges(Session& session, const CheckRequest& request, const CheckPart& part,
                              const CheckVisitor& visit) {
  std::map<std::pair<uint32_t, Stage>, std::map<uint32_t, uint32_t>> bounds;
  for (const ShaderEvent* work : session.known_works(EventRange::of(request.event))) {
    for (const layer::ShaderUse& use :
         work->event.traces_rays() ? std::vector<layer::ShaderUse>() : work->pipeline.shaders) {
      const StageSetup setup{.work = work, .stage = use.stage, .shader = &session.shader(use)};
      if (auto own = bounds_of(session, setup, session.state(work->event.id)); !own.empty())
        bounds[{work->event.id, use.stage}] = std::move(own);
    }
  }
  const auto choose = [&](const StageSetup& setup) -> std::optional<CheckOptions> {
    const auto found = bounds.find({setup.work->event.id, setup.stage});
    if (found == bounds.end()) return std::nullopt;
    return CheckOptions{
        .kinds = {Fault::OutOfBounds}, .bound = found->second, .follows_values = true};
  };
  return bounds.empty() ? Provenance() : probe_alone(session, request, part, choose, visit);
}

uint32_t follow_inputs(Session& session, uint32_t event, Stage stage,
                       const std::set<uint32_t>& outputs,
                       const std::vector<std::pair<uint32_t, uint32_t>>& inputs) {
  uint32_t reached = 0;
  const CheckOptions poisoning{.step = CheckOptions::Step::Screen,
                               .kinds = {Fault::Unwritten},
                               .varyings = outputs,
                               .poisons_varyings = true};
  const CheckOptions options{.step = CheckOptions::Step::Screen,
                             .kinds = {},
                             .follows_values = true,
                             .followed_inputs = inputs};
  probe_alone(
      session, {.event = event, .selection = {.stages = {stage, Stage::Fragment}}},
      {.loop_limit = kDefaultLoopLimit},
      [&](const StageSetup& setup) { return setup.stage == stage ? poisoning : options; },
      [&](const StageSetup& setup, const Records&) {
        reached |= setup.header.part<CheckPart>().reached;
      });
  return reached;
}

}  // namespace shaderprobe
