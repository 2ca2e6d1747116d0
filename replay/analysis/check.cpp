#include "replay/analysis/check.h"

#include <cstring>
#include <nlohmann/json.hpp>

#include "replay/report/text.h"

namespace shaderprobe {
namespace {

using Batch = std::vector<const Work*>;

/// The most room that the records of one replay take, unless one event needs more.
constexpr uint64_t kMostRecordWords = 1U << 22;
constexpr uint32_t kLavapipeLoopLimit = 65'535;

/// One stage of one event.
struct Subject {
  uint32_t event;
  StageSetup setup;
  std::shared_ptr<const CheckModule> module;
};

FaultRecord record_at(std::span<const uint32_t> words, uint32_t offset) {
  FaultRecord record{};
  std::memcpy(&record, &words[offset], sizeof record);
  return record;
}

Finding finding_of(const Subject& subject, const FaultSite& site, std::span<const uint32_t> words) {
  const FaultTable& table = subject.module->table;
  const FaultRecord record = record_at(words, site.offset);
  Finding finding{subject.event,
                  site.fault,
                  site.is_read,
                  site.operation,
                  site.function,
                  std::string(table.source.file_name(site.location)),
                  site.location.line,
                  std::string(without_indent(table.source.text(site.location))),
                  uint64_t{record.count[1]} << 32 | record.count[0],
                  InvocationId::of(subject.setup, record.key),
                  {},
                  site.offset};
  words = words.subspan(site.offset + kFaultRecordWords);
  for (const auto& [name, type] : site.operands) {
    const Value value{type, {words.begin(), words.begin() + table.types[type].words}};
    words = words.subspan(value.words.size());
    finding.operands.push_back({name, table.types[type].name, to_text(table.types, value),
                                dump(value_to_json(table.types, value))});
  }
  return finding;
}

class Checker {
 public:
  Checker(Session& session, const CheckRequest& request, const Sweep& sweep, bool recompute)
      : session_(session),
        request_(request),
        sweep_(sweep),
        recompute_(recompute),
        result_{Provenance::of(session, request.event)} {
    result_.about.warnings = sweep.warnings();
  }

  /// A frame's events share their records at first, which only tells which of them have findings.
  CheckResult run() {
    Batch suspects;
    if (request_.event) suspects = sweep_.works();
    if (!request_.event)
      for_each_batch(session_, sweep_.works(),
                     [&](const Batch& batch) { screen(batch, suspects); });
    std::ranges::sort(suspects, {}, [](const Work* work) { return work->event.id; });
    Batch part;
    uint64_t words = 0;
    for (const Work* work : suspects) {
      part.push_back(work);
      for (const Subject& subject : subjects_of(*work)) words += subject.module->table.words;
      if (words < kMostRecordWords && work != suspects.back()) continue;
      for_each_batch(session_, part, [&](const Batch& batch) { examine(batch); });
      part.clear();
      words = 0;
    }
    std::ranges::stable_sort(result_.findings, {}, &Finding::event);
    explain_broken_loops();
    return std::move(result_);
  }

  std::vector<Subject> subjects_of(const Work& work) {
    std::vector<Subject> subjects;
    for (StageSetup& setup : sweep_.setups(work)) {
      setup.options.recompute = recompute_;
      setup.header.loop_limit = request_.loop_limit;
      subjects.push_back({work.event.id, setup, setup.shader->checked(setup.options)});
      add_warnings(result_.about.warnings, subjects.back().module->table.warnings);
    }
    return subjects;
  }

 private:
  ProbeRequest request_for(const Batch& batch, bool shared) {
    ProbeRequest probes;
    std::map<const CheckModule*, uint32_t> places;
    subjects_.clear();
    for (const Work* work : batch) {
      EventProbe& event = probes.events.emplace_back(EventProbe{work});
      for (Subject& subject : subjects_of(*work)) {
        uint32_t& place = places[subject.module.get()];
        if (place == 0 || !shared) place = probes.allocate(subject.module->table.words);
        subject.setup.header.data = place;
        event.stages.push_back({subject.setup.stage, &subject.module->words, subject.setup.header});
        subjects_.push_back(std::move(subject));
      }
    }
    return probes;
  }

  static bool has_findings(const std::vector<StageHeader>& headers) {
    return std::ranges::any_of(headers,
                               [](const StageHeader& header) { return header.invocations != 0; });
  }

  void screen(const Batch& batch, Batch& suspects) {
    const ProbeResult found = session_.probe(request_for(batch, true));
    result_.about.fidelity.merge(session_.check_fidelity());
    for (size_t i = 0; i < batch.size(); ++i) {
      const auto id_of = [](const Work* work) { return work->event.id; };
      if (has_findings(found.headers[i]))
        suspects.push_back(*std::ranges::lower_bound(sweep_.works(), id_of(batch[i]), {}, id_of));
    }
  }

  /// The second replay starts with the best ranks, so that each example is the same on every run.
  void examine(const Batch& batch) {
    ProbeRequest probes = request_for(batch, false);
    const ProbeResult found = session_.probe(probes);
    if (request_.event) result_.about.fidelity.merge(session_.check_fidelity());
    if (std::ranges::none_of(found.headers, has_findings)) return;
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
        return result_.findings.push_back(
            finding_of(subject, site, std::span(*words).subspan(data)));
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

  void explain_broken_loops() {
    if (result_.about.fidelity.identical ||
        std::ranges::count(result_.findings, Fault::LoopLimit, &Finding::fault) == 0)
      return;
    // It is not the arithmetic that changed the outputs, so recomputing would not help.
    result_.about.fidelity.deterministic.reset();
    result_.about.warnings.emplace_back(
        "loops were broken at their limit, which changes the outputs, and what later events read");
  }

  Session& session_;
  const CheckRequest& request_;
  const Sweep& sweep_;
  bool recompute_;
  CheckResult result_;
  std::vector<Subject> subjects_;
};

Sweep sweep_for(Session& session, std::optional<uint32_t> event, const Selection& selection) {
  if (selection.when || selection.marked) throw InputError("check takes no --when and no --marked");
  return {session, event, selection, [](StageSetup& setup) {
            return !setup.shader->checked(setup.options)->table.sites.empty();
          }};
}

}  // namespace

CheckResult check(Session& session, const CheckRequest& request) {
  const Sweep sweep = sweep_for(session, request.event, request.selection);
  CheckResult result = faithfully(request.may_recompute, [&](bool recompute) {
    return Checker(session, request, sweep, recompute).run();
  });
  result.events = request.event ? 1 : static_cast<uint32_t>(session.frame().size());
  if (session.device().can.is_cpu && request.loop_limit >= kLavapipeLoopLimit)
    result.about.warnings.emplace_back(
        "lavapipe ends a shader's loops after 65,535 passes in all, so this limit is never "
        "reached");
  return result;
}

Heatmap finding_mask(Session& session, const CheckRequest& request, const Finding* finding,
                     bool recomputed) {
  const Work work = session.work(request.event.value());
  Selection selection = request.selection;
  selection.stages = {finding != nullptr ? finding->example.stage
                                         : stages_for(session, work, selection).back()};
  Heatmap map{Provenance::of(session, work.event.id), Metric::Invocations, selection.stages[0]};
  map.events = {{work.event.id}};
  const std::array<uint64_t, 2> extent = grid_extent(session, work, map.stage);
  map.width = static_cast<uint32_t>(std::max<uint64_t>(extent[0], 1));
  map.height = static_cast<uint32_t>(std::max<uint64_t>(extent[1], 1));
  const Sweep sweep = sweep_for(session, request.event, selection);
  for (int attempt = 0; attempt < 2 && !sweep.works().empty(); ++attempt) {
    Subject subject = Checker(session, request, sweep, recomputed).subjects_of(work).at(0);
    ProbeRequest probes{.events = {{&work}}};
    StageHeader& header = subject.setup.header;
    header.data = probes.allocate(subject.module->table.words);
    header.match_list = probes.allocate(uint64_t{map.width} * map.height);
    header.width = map.width;
    header.height = map.height;
    header.tag = finding != nullptr ? finding->site + 1 : 0;
    probes.events[0].stages = {{map.stage, &subject.module->words, header}};
    const StageHeader found = session.probe(probes).headers[0][0];
    if (found.needed_width == 0 || attempt == 1) {
      const layer::Words cells = session.read({{header.match_list, map.width * map.height}});
      map.cells.assign(cells.begin(), cells.end());
      break;
    }
    map.width = std::max(map.width, found.needed_width);
    map.height = std::max(map.height, found.needed_height);
  }
  map.cells.resize(size_t{map.width} * map.height);
  if (map.stage == Stage::Fragment) {
    map.targets = {{work.event.target, map.width, map.height, {work.event.id}}};
    map.target = 0;
  }
  return map;
}

}  // namespace shaderprobe
