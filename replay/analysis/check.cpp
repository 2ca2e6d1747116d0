#include "replay/analysis/check.h"

#include <algorithm>
#include <set>

#include "instrument/limits.h"
#include "instrument/passes/block_filter.h"
#include "replay/analysis/finding_groups.h"
#include "replay/analysis/findings.h"
#include "replay/analysis/lone_checks.h"
#include "replay/analysis/output_faults.h"
#include "replay/analysis/recompute.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

using CheckStep = CheckOptions::Step;

/// Reading the state of more takes longer than all the rest.
constexpr size_t kMostEventsForBoundRanges = 32;

/// Screening does not tell a NaN from an infinity, or from the undefined call that made it.
void keep_suspected(CheckOptions& options, uint32_t suspected) {
  if ((suspected & bit_of(Fault::Nan)) != 0)
    suspected |= bit_of(Fault::Infinity) | bit_of(Fault::Undefined);
  std::erase_if(options.kinds, [&](Fault fault) { return (suspected & bit_of(fault)) == 0; });
  std::erase_if(options.rules, [&](FaultRule rule) { return (suspected & bit_of({}, rule)) == 0; });
}

/// Takes the steps of CheckOptions in turn. A live run can take only the last.
class Checker {
 public:
  Checker(Target& target, const CheckRequest& request)
      : target_(target), session_(dynamic_cast<Session*>(&target)), request_(request) {
    for (size_t kind = 0; kind < kFaultNames.size(); ++kind) {
      if (const auto fault = static_cast<Fault>(kind); request.wants(fault) && fault != Fault::Race)
        kinds_.insert(fault);
    }
    if (request.wants(Fault::OutOfBounds)) rules_.insert(FaultRule::Texel);
    if (request.wants(Fault::Infinity) && session_ != nullptr)
      rules_.insert(FaultRule::TargetFormat);
    for (const ShaderEvent* work : target.known_works(EventRange::of(request.event))) {
      for (const layer::ShaderUse& use : work->pipeline.shaders) {
        for (const auto& [output, input] : varyings_of(target, *work, use.stage))
          varyings_[&target.shader(use)].insert(output);
      }
    }
  }

  CheckResult run() {
    const std::optional<CheckResult> screened =
        target_.can_replay() ? std::optional(narrow_down()) : std::nullopt;
    CheckResult result = retry_if_outputs_change(request_.may_recompute,
                                                 [&](bool recompute) { return record(recompute); });
    if (screened) result.info.merge(screened->info);
    add_lone_checks(result);
    judge(result);
    add_warnings(result.info.warnings, warnings_);
    result.events =
        std::ranges::count_if(checked_, [&](uint32_t id) { return !result.info.has_skipped(id); });
    result.matched = matched_ || !(request_.selection.when || request_.selection.marked);
    if (has_broken_loops(result) && (!screened || !result.info.fidelity.identical))
      result.info.warnings.emplace_back(kLoopsWereBroken);
    forget_cuts_of_broken_loops(result);
    std::vector<InvocationId> examples;
    for (const Finding& finding : result.findings) examples.push_back(finding.example);
    note_shown(result.info, examples);
    return result;
  }

  /// The request names one event and one stage.
  void fill_mask(Heatmap& map, const MaskRequest& request) {
    const std::vector<Finding> shown =
        request.finding ? std::vector{*request.finding} : run().findings;
    if (request.finding) narrow_down();
    if (!request.finding) keep_sites_of(shown);
    const auto has = [&](const auto& is_it) { return std::ranges::any_of(shown, is_it); };
    const auto is_race = [](const Finding& each) { return each.fault == Fault::Race; };
    const auto is_of_a_range = [](const Finding& each) {
      return each.rule == FaultRule::BoundRange;
    };
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (uint64_t{map.width} * map.height > limits::kCells)
        throw InputError("the event is too large for a mask");
      map.cells.assign(size_t{map.width} * map.height, 0);
      part_.mask = {map.width, map.height};
      part_.only_site = request.finding && !has(is_race) ? request.finding->site + 1 : 0;
      GridSize found;
      const CheckVisitor add = [&](const StageSetup& setup, const Records& records) {
        std::ranges::transform(
            setup.module<CheckModule>()->mask(setup.header, records), map.cells, map.cells.begin(),
            [](uint32_t count, uint64_t known) { return std::max<uint64_t>(count, known); });
        if (const GridSize own = setup.header.part<CheckPart>().mask; own.is_too_small())
          found = own;
      };
      ProbePlan plan = plan_for(CheckStep::Record, request.recomputed);
      plan.checks_fidelity = false;
      plan.used = nullptr;
      if (!suspects_.empty() &&
          has([&](const Finding& each) { return !is_race(each) && !is_of_a_range(each); }))
        probe(plan, add);
      if (has(is_race)) probe_races(*session_, request_, part_, add);
      if (has(is_of_a_range)) probe_bound_ranges(*session_, request_, part_, add);
      if (!found.is_too_small()) return;
      map.width = std::max(map.width, found.needed_width);
      map.height = std::max(map.height, found.needed_height);
    }
    throw ReplayError("the event's invocations differ from one replay to the next");
  }

 private:
  using StageKey = std::pair<uint32_t, const Shader*>;

  static StageKey key_of(const StageSetup& setup) { return {setup.work->event.id, setup.shader}; }

  void add_lone_checks(CheckResult& result) {
    const auto leave_out = [&](std::string_view name, const char* why) {
      result.not_run[std::string(name)] = why;
    };
    const auto name_of_rule = [](FaultRule rule) {
      return kFaultRuleNames[static_cast<size_t>(rule)];
    };
    if (session_ == nullptr) {
      if (request_.wants(Fault::Race)) leave_out("race", "it needs a capture");
      if (request_.wants(Fault::OutOfBounds))
        leave_out(name_of_rule(FaultRule::BoundRange), "it needs a capture");
      if (request_.wants(Fault::Infinity))
        leave_out(name_of_rule(FaultRule::TargetFormat), "it needs a capture");
      return;
    }
    const CheckVisitor collect = [&](const StageSetup& setup, const Records& records) {
      const CheckModule& module = *setup.module<CheckModule>();
      if (!module.table.race_gap.empty()) result.not_run["race"] = module.table.race_gap;
      for (const RecordedFault& fault : module.decode(setup.header, records)) {
        if (fault.site->fault == Fault::Race) add_race(result.findings, finding_of(setup, fault));
        if (fault.site->rule == FaultRule::BoundRange)
          result.findings.push_back(finding_of(setup, fault));
      }
    };
    std::vector<Skipped> skipped;
    if (request_.wants(Fault::Race))
      skipped = probe_races(*session_, request_, part_, collect).skipped;
    if (request_.wants(Fault::OutOfBounds)) {
      if (request_.checks_bound_ranges || checked_.size() <= kMostEventsForBoundRanges) {
        std::ranges::move(probe_bound_ranges(*session_, request_, part_, collect).skipped,
                          std::back_inserter(skipped));
      } else {
        leave_out(name_of_rule(FaultRule::BoundRange),
                  "it takes a replay for each event; give --only out-of-bounds, or --event");
      }
    }
    for (const auto& [event, reason] : skipped) result.info.skip(event, reason);
  }

  void judge(CheckResult& result) {
    std::vector<Finding>& findings = result.findings;
    sort_and_drop_echoes(findings);
    // A loop that was broken explains what follows, whatever was asked for.
    std::erase_if(findings, [&](const Finding& each) {
      return !request_.wants(each.fault) && each.fault != Fault::LoopLimit;
    });
    if (session_ != nullptr) {
      judge_outputs(*session_, EventRange::of(request_.event), findings);
      if (!findings.empty()) link_echoes(session_->resources(), session_->events(), findings);
    } else {
      // Nothing says whether a target takes it.
      for (Finding& finding : findings) finding.is_masked |= finding.output != 0;
    }
    result.masked = std::ranges::count_if(findings, &Finding::is_masked);
    if (!request_.lists_masked) std::erase_if(findings, std::mem_fn(&Finding::is_masked));
  }

  /// Of one event and stage.
  void keep_sites_of(const std::vector<Finding>& findings) {
    for (auto& [shader, bits] : sites_) {
      std::ranges::fill(bits, 0);
      for (const Finding& finding : findings) {
        const auto index = located_bits_.find(finding.site);
        if (index != located_bits_.end() && finding.fault != Fault::Race &&
            finding.rule != FaultRule::BoundRange)
          bits.at(index->second / 32) |= 1U << index->second % 32;
      }
    }
  }

  bool instrument(StageSetup& setup, CheckStep step, bool recompute) {
    // The frame as it was captured is known to end.
    CheckOptions options{.step = step,
                         .breaks_loops = !target_.can_replay() || is_edited_,
                         .kinds = kinds_,
                         .rules = rules_,
                         .varyings = varyings_[setup.shader]};
    if (target_.can_replay() && step != CheckStep::Screen) {
      const auto known = sites_.find(setup.shader);
      if (known == sites_.end()) return false;
      if (step == CheckStep::Record) options.sites = known->second;
      options.follows_values = step == CheckStep::Record;
      keep_suspected(options, suspected_.at(setup.shader));
      // Only the numbers have so many sites that it pays to leave blocks out.
      const bool checks_numbers = options.kinds.contains(Fault::Nan) ||
                                  options.kinds.contains(Fault::Infinity) ||
                                  options.kinds.contains(Fault::DivisionByZero);
      if (step == CheckStep::Locate && checks_numbers && is_large(setup.shader->behaviour()))
        options.arms = arms_[setup.shader];
      options.breaks_loops |= step == CheckStep::Record && runaways_.contains(setup.shader);
    }
    setup.options.recompute = recompute;
    setup.instrument(instrument_check, options);
    return true;
  }

  ProbePlan plan_for(CheckStep step, bool recompute) {
    return {
        .events = EventRange::of(request_.event),
        .selection = request_.selection,
        .stages = Stages::All,
        .shows_values = true,
        .record_words = 1U << 26,
        .wants =
            [this, step](const ShaderEvent& work) {
              return step == CheckStep::Screen || !target_.can_replay() ||
                     suspects_.contains(work.event.id);
            },
        .instrument = [=, this](StageSetup& setup) { return instrument(setup, step, recompute); },
        .arm =
            [this](std::span<StageSetup> stages, RecordSpace& space) {
              for (StageSetup& setup : stages) {
                const auto ranks = best_ranks_.find(key_of(setup));
                setup.header.set_part(part_);
                setup.header.data =
                    space.allocate(setup.module<CheckModule>()->data_words(part_),
                                   ranks == best_ranks_.end() ? layer::Words() : ranks->second);
              }
            },
        .used =
            [step](const StageSetup& setup, const RecordReader&) {
              const auto part = setup.header.part<CheckPart>();
              const bool is_clean = step != CheckStep::Locate && part.faulty == 0;
              return std::vector<WordRange>{
                  {setup.header.data,
                   is_clean
                       ? 0
                       : static_cast<uint32_t>(setup.module<CheckModule>()->data_words(part))}};
            }};
  }

  Provenance probe(const ProbePlan& plan,
                   const std::function<void(const StageSetup&, const Records&)>& visit) {
    return target_.probe(plan, [&](const ProbedRun& run) {
      for (const StageSetup& setup : run.stages) {
        checked_.insert(setup.work->event.id);
        matched_ |= setup.header.part<CheckPart>().matched != 0;
        add_warnings(warnings_, setup.module<CheckModule>()->table.warnings);
        visit(setup, run.records);
      }
    });
  }

  /// Leaves the events that have a fault, and their shaders' sites that do.
  CheckResult narrow_down() {
    is_edited_ = !target_.provenance({}).replaced.empty();
    CheckResult screened = retry_if_outputs_change(request_.may_recompute, [&](bool recompute) {
      return CheckResult{probe(
          plan_for(CheckStep::Screen, recompute), [&](const StageSetup& setup, const Records&) {
            if (setup.header.part<CheckPart>().faulty == 0) return;
            sites_.try_emplace(setup.shader);
            suspected_[setup.shader] |= setup.header.part<CheckPart>().suspected;
            suspects_.insert(setup.work->event.id);
          })};
    });
    // Screening reads every value. The probes that record the findings read only what those need.
    screened.info.fidelity.uncaptured.clear();
    std::set<uint32_t> events;
    // A NaN may arise only with the driver's own rounding, or only with that under the probes.
    if (!locate(false, events, screened.info) && request_.may_recompute)
      locate(true, events, screened.info);
    suspects_ = std::move(events);
    std::erase_if(sites_, [](const auto& entry) { return entry.second.empty(); });
    return screened;
  }

  /// Returns whether that left the outputs alone.
  bool locate(bool recompute, std::set<uint32_t>& events, Provenance& info) {
    for (int runs = 1;; ++runs) {
      bool has_left_probes = false;
      const Provenance own = probe(
          plan_for(CheckStep::Locate, recompute),
          [&](const StageSetup& setup, const Records& records) {
            const CheckModule& module = *setup.module<CheckModule>();
            has_left_probes |=
                learn_arms(arms_[setup.shader], module.unknown_arms(setup.header, records), runs);
            if (note_sites(*setup.shader, module.table, module.located(setup.header, records)))
              events.insert(setup.work->event.id);
          });
      if (has_left_probes) continue;
      for (const auto& [event, reason] : own.skipped) info.skip(event, reason);
      return own.fidelity.identical;
    }
  }

  /// Returns whether there were any.
  bool note_sites(const Shader& shader, const FaultTable& table, std::span<const uint32_t> bits) {
    if (std::ranges::count(bits, 0U) == std::ssize(bits)) return false;
    std::vector<uint32_t>& all = sites_[&shader];
    all.resize(bits.size());
    std::ranges::transform(all, bits, all.begin(), std::bit_or());
    for (size_t i = 0; i < table.sites.size(); ++i) {
      if (table.sites[i].fault == Fault::LoopLimit && (bits[i / 32] >> i % 32 & 1) != 0)
        runaways_.insert(&shader);
    }
    return true;
  }

  CheckResult record(bool recompute) {
    // By event, shader and site.
    std::map<std::tuple<uint32_t, Stage, std::optional<uint32_t>, uint32_t>, Finding> findings;
    std::map<StageKey, layer::Words> ranks;
    std::set<uint32_t> overflowed;
    const auto collect = [&](const StageSetup& setup, const Records& records) {
      const auto part = setup.header.part<CheckPart>();
      const uint32_t event = setup.work->event.id;
      if (part.overflowed != 0) overflowed.insert(event);
      if (part.faulty == 0) return;
      const CheckModule& module = *setup.module<CheckModule>();
      for (const RecordedFault& fault : module.decode(setup.header, records)) {
        findings[{event, setup.stage, setup.options.table_entry, fault.site->offset}] =
            finding_of(setup, fault);
        // An infinity is located by the NaN's site before it.
        const bool is_second =
            fault.site->fault == Fault::Infinity && fault.site->rule == FaultRule::Plain;
        located_bits_[fault.site->offset] =
            fault.site - module.table.sites.data() - (is_second ? 1 : 0);
      }
      ranks[key_of(setup)] = module.best_ranks(setup.header, records);
    };
    ProbePlan plan = plan_for(CheckStep::Record, recompute);
    best_ranks_.clear();
    CheckResult result{probe(plan, collect)};
    if (target_.can_replay()) {
      // A replay that starts with the best ranks gives the same examples each time. With a race it
      // may lack a fault, whose first finding then stays.
      best_ranks_ = std::move(ranks);
      plan.checks_fidelity = false;
      probe(plan, collect);
    }
    for (auto& [key, finding] : findings) result.findings.push_back(std::move(finding));
    for (const uint32_t event : overflowed)
      result.info.skip(event,
                       "an invocation has faults in more places than can wait for its condition; "
                       "select it without one");
    // Then it is not the arithmetic that changed the outputs, and recomputing would not help.
    if (has_broken_loops(result)) result.info.fidelity.deterministic.reset();
    return result;
  }

  Target& target_;
  /// Null for a running program.
  Session* session_;
  const CheckRequest& request_;
  std::set<Fault> kinds_;
  std::set<FaultRule> rules_;
  /// In any event, as all of a shader's share its sites.
  std::map<const Shader*, std::set<uint32_t>> varyings_;
  /// By Finding::site. Only for one shader.
  std::map<uint32_t, size_t> located_bits_;
  CheckPart part_{.loop_limit = request_.loop_limit};
  bool is_edited_ = false;
  bool matched_ = false;
  std::set<uint32_t> checked_, suspects_;
  std::map<const Shader*, std::vector<uint32_t>> sites_;
  /// See CheckPart::suspected.
  std::map<const Shader*, uint32_t> suspected_;
  std::map<const Shader*, ArmBits> arms_;
  std::set<const Shader*> runaways_;
  std::map<StageKey, layer::Words> best_ranks_;
  std::vector<std::string> warnings_;
};

}  // namespace

CheckResult run(Target& target, const CheckRequest& request) {
  return Checker(target, request).run();
}

Heatmap run(Target& target, const MaskRequest& request) {
  CheckRequest check = request.check;
  const ShaderEvent& work = *target.known_works(EventRange::of(check.event)).at(0);
  if (request.finding) check.selection.stages = {request.finding->example.stage};
  const Stage stage = single_stage_for(target, work, check.selection);
  check.selection.stages = {stage};
  const std::array<uint64_t, 2> extent = grid_extent(target, work, stage);
  const auto side = [&](size_t axis) {
    return static_cast<uint32_t>(std::clamp<uint64_t>(extent[axis], 1, ~0U));
  };
  Heatmap map{.info = target.provenance(check.event),
              .metric = Metric::Invocations,
              .stage = stage,
              .width = side(0),
              .height = side(1),
              .events = {{work.event.id}}};
  Checker(target, check).fill_mask(map, request);
  if (stage == Stage::Fragment) {
    map.targets = {{work.event.target, map.width, map.height, {work.event.id}}};
    map.target = 0;
  }
  return map;
}

}  // namespace shaderprobe
