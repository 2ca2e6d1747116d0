#include "replay/analysis/check.h"

#include "instrument/limits.h"
#include "replay/analysis/findings.h"

namespace shaderprobe {
namespace {

/// The most room that the records of one replay take, unless one event needs more.
constexpr uint64_t kMostRecordWords = 1U << 22;

/// One stage of one event.
struct Subject {
  uint32_t event;
  StageSetup setup;
  std::shared_ptr<const CheckModule> module;
};

using CheckStep = CheckOptions::Step;

class Checker {
 public:
  Checker(Session& session, const CheckRequest& request)
      : session_(session),
        request_(request),
        sweep_(session, request.event, request.selection, [&session](StageSetup& setup) {
          return setup.shader->checked(setup.options, {CheckStep::Screen,
                                                       !session.replacements().empty()}) != nullptr;
        }) {}

  CheckResult run() {
    Fidelity screened = narrow_down();
    // Screening reads every value. The probes that record the findings read only what those need.
    screened.uncaptured.clear();
    CheckResult result =
        faithfully(request_.may_recompute, [&](bool recompute) { return record(recompute); });
    result.about.skipped = sweep_.skipped();
    result.events = std::ranges::count_if(sweep_.works(), [&](const Work* work) {
      return !std::ranges::binary_search(sweep_.skipped(), work->event.id, {}, &Skipped::event);
    });
    Fidelity& fidelity = result.about.fidelity;
    fidelity.merge(screened);
    add_warnings(result.about.warnings, sweep_.warnings());
    add_warnings(result.about.warnings, warnings_);
    if (!fidelity.identical && has_broken_loops(result))
      result.about.warnings.emplace_back(kLoopsWereBroken);
    forget_cuts_of_broken_loops(result);
    std::vector<InvocationId> examples;
    for (const Finding& finding : result.findings) examples.push_back(finding.example);
    note_shown(result.about, examples);
    return result;
  }

  /// The request names one event and one stage. Returns false if the map had to grow.
  bool mask(Heatmap& map, const Finding* finding, bool recompute) {
    if (uint64_t{map.width} * map.height > std::min(limits::kCells, session_.buffer_limit() / 2))
      throw InputError("the event is too large for a mask");
    if (sites_.empty()) narrow_down();
    map.cells.assign(size_t{map.width} * map.height, 0);
    if (suspects_.empty()) return true;
    ProbeRequest probes = request_for(suspects_, CheckStep::Record, recompute);
    StageHeader& header = probes.events[0].stages.at(0).header;
    header.match_list = probes.allocate(map.cells.size());
    header.width = map.width;
    header.height = map.height;
    header.tag = finding != nullptr ? finding->site + 1 : 0;
    const StageHeader found = session_.probe(probes).headers[0][0];
    const layer::Words cells = session_.read({{header.match_list, map.width * map.height}});
    map.cells.assign(cells.begin(), cells.end());
    map.width = std::max(map.width, found.needed_width);
    map.height = std::max(map.height, found.needed_height);
    return found.needed_width == 0;
  }

 private:
  std::vector<Subject> subjects_of(const Work& work, CheckStep step, bool recompute) {
    std::vector<Subject> subjects;
    for (StageSetup& setup : sweep_.setups(work)) {
      const auto known = sites_.find(setup.shader);
      if (step != CheckStep::Screen && known == sites_.end()) continue;
      setup.options.recompute = recompute;
      setup.header.loop_limit = request_.loop_limit;
      // The frame as it was captured is known to end.
      CheckOptions options{step, !session_.replacements().empty()};
      if (step == CheckStep::Record) {
        options.breaks_loops |= runaways_.contains(setup.shader);
        options.sites = known->second;
      }
      subjects.push_back({work.event.id, setup, setup.shader->checked(setup.options, options)});
      add_warnings(warnings_, subjects.back().module->table.warnings);
    }
    return subjects;
  }

  ProbeRequest request_for(const WorkList& batch, CheckStep step, bool recompute) {
    ProbeRequest probes;
    subjects_.clear();
    for (const Work* work : batch) {
      EventProbe& event = probes.events.emplace_back(EventProbe{work});
      for (Subject& subject : subjects_of(*work, step, recompute)) {
        StageHeader& header = subject.setup.header;
        if (step == CheckStep::Locate)
          header.filter = probes.allocate(subject.module->table.bit_words());
        if (step == CheckStep::Record) header.data = probes.allocate(subject.module->table.words);
        event.stages.push_back(subject.setup.probe(subject.module->words));
        subjects_.push_back(std::move(subject));
      }
    }
    return probes;
  }

  /// Adds the events that may have a fault.
  CheckResult screen(bool recompute, std::set<uint32_t>& events) {
    CheckResult result;
    sweep_.for_each_batch(sweep_.works(), [&](const WorkList& batch) {
      const ProbeResult found = session_.probe(request_for(batch, CheckStep::Screen, recompute));
      result.about.fidelity.merge(session_.check_fidelity());
      auto subject = subjects_.begin();
      for (const std::vector<StageHeader>& headers : found.headers) {
        for (const StageHeader& header : headers) {
          const Subject& own = *subject++;
          if (header.invocations == 0) continue;
          sites_.try_emplace(own.setup.shader);
          events.insert(own.event);
        }
      }
    });
    return result;
  }

  /// Leaves the events that have a fault, and their shaders' sites that do.
  Fidelity narrow_down() {
    std::set<uint32_t> events;
    Fidelity fidelity = faithfully(request_.may_recompute, [&](bool recompute) {
                          return screen(recompute, events);
                        }).about.fidelity;
    suspects_ = sweep_.works();
    keep_suspects(events);
    events.clear();
    // A NaN may arise only with the driver's own rounding, or only with that under the probes.
    if (!locate(false, events) && request_.may_recompute) locate(true, events);
    keep_suspects(events);
    std::erase_if(sites_, [](const auto& entry) { return entry.second.empty(); });
    return fidelity;
  }

  void keep_suspects(const std::set<uint32_t>& events) {
    std::erase_if(suspects_, [&](const Work* work) { return !events.contains(work->event.id); });
  }

  /// Returns whether that left the outputs alone.
  bool locate(bool recompute, std::set<uint32_t>& events) {
    bool identical = true;
    sweep_.for_each_batch(suspects_, [&](const WorkList& batch) {
      const ProbeRequest probes = request_for(batch, CheckStep::Locate, recompute);
      session_.probe(probes);
      identical &= session_.check_fidelity(false).identical;
      const layer::Words words = session_.read({{0, static_cast<uint32_t>(probes.data_words)}});
      for (const Subject& subject : subjects_) {
        const auto bits = std::span(words).subspan(subject.setup.header.filter,
                                                   subject.module->table.bit_words());
        if (std::ranges::count(bits, 0U) == std::ssize(bits)) continue;
        std::vector<uint32_t>& all = sites_[subject.setup.shader];
        all.resize(bits.size());
        std::ranges::transform(all, bits, all.begin(), std::bit_or());
        events.insert(subject.event);
        const std::vector<FaultSite>& sites = subject.module->table.sites;
        for (size_t i = 0; i < sites.size(); ++i) {
          if (sites[i].fault == Fault::LoopLimit && (bits[i / 32] >> i % 32 & 1) != 0)
            runaways_.insert(subject.setup.shader);
        }
      }
    });
    return identical;
  }

  CheckResult record(bool recompute) {
    CheckResult result{Provenance::of(session_, request_.event)};
    WorkList part;
    uint64_t words = 0;
    for (const Work* work : suspects_) {
      part.push_back(work);
      for (const Subject& subject : subjects_of(*work, CheckStep::Record, recompute))
        words += subject.module->table.words;
      if (words < kMostRecordWords && work != suspects_.back()) continue;
      sweep_.for_each_batch(part, [&](const WorkList& batch) { record(batch, recompute, result); });
      part.clear();
      words = 0;
    }
    sort_and_drop_echoes(result.findings);
    // Then it is not the arithmetic that changed the outputs, and recomputing would not help.
    if (has_broken_loops(result)) result.about.fidelity.deterministic.reset();
    return result;
  }

  /// The second replay starts with the best ranks, so that each example is the same on every run.
  void record(const WorkList& batch, bool recompute, CheckResult& result) {
    ProbeRequest probes = request_for(batch, CheckStep::Record, recompute);
    session_.probe(probes);
    result.about.fidelity.merge(session_.check_fidelity());
    const std::vector<layer::Range> all = {{0, static_cast<uint32_t>(probes.data_words)}};
    const layer::Words first = session_.read(all);
    layer::Words ranks(first.size());
    for_each_site([&](const Subject&, const FaultSite& site, uint32_t data) {
      const size_t at = data + site.offset + offsetof(FaultRecord, contest) / 4;
      ranks[at] = first[at];
    });
    probes.uploads = {{0, std::move(ranks)}};
    session_.probe(probes);
    const layer::Words second = session_.read(all);
    for_each_site([&](const Subject& subject, const FaultSite& site, uint32_t data) {
      // With a race, the invocation that had the fault may not have it again.
      for (const layer::Words* words : {&second, &first}) {
        if (record_at(*words, data + site.offset).contest.taken == 0) continue;
        return result.findings.push_back(finding_of(subject.event, subject.setup,
                                                    subject.module->table, site,
                                                    std::span(*words).subspan(data)));
      }
    });
  }

  void for_each_site(
      const std::function<void(const Subject&, const FaultSite&, uint32_t)>& visit) const {
    for (const Subject& subject : subjects_) {
      for (const FaultSite& site : subject.module->table.sites)
        visit(subject, site, subject.setup.header.data);
    }
  }

  Session& session_;
  const CheckRequest& request_;
  Sweep sweep_;
  WorkList suspects_;
  std::map<const Shader*, std::vector<uint32_t>> sites_;
  std::set<const Shader*> runaways_;
  std::vector<Subject> subjects_;  ///< Of the last request.
  std::vector<std::string> warnings_;
};

}  // namespace

CheckResult check(Session& session, const CheckRequest& request) {
  return Checker(session, request).run();
}

Heatmap finding_mask(Session& session, CheckRequest request, const Finding* finding,
                     bool recomputed) {
  const Work work = session.work(request.event.value());
  if (finding != nullptr) request.selection.stages = {finding->example.stage};
  const Stage stage = single_stage_for(session, work, request.selection);
  request.selection.stages = {stage};
  const std::array<uint64_t, 2> extent = grid_extent(session, work, stage);
  if (extent[0] * extent[1] > session.buffer_limit() / 2)
    throw InputError("the event is too large for a mask");
  Heatmap map{Provenance::of(session, work.event.id),
              Metric::Invocations,
              stage,
              "",
              std::max(static_cast<uint32_t>(extent[0]), 1U),
              std::max(static_cast<uint32_t>(extent[1]), 1U)};
  Checker checker(session, request);
  if (!checker.mask(map, finding, recomputed) && !checker.mask(map, finding, recomputed))
    throw ReplayError("the event's invocations differ from one replay to the next");
  map.events = {{work.event.id}};
  if (stage == Stage::Fragment) {
    map.targets = {{work.event.target, map.width, map.height, {work.event.id}}};
    map.target = 0;
  }
  return map;
}

}  // namespace shaderprobe
