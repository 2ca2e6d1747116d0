// Messages and checks.

#include "replay/analysis/findings.h"
#include "replay/analysis/message_book.h"
#include "replay/live/run.h"

namespace shaderprobe {

PrintfResult collect_messages(const LiveProgram& program, const PrintfRequest& request) {
  const bool is_bare_line = request.point && request.point->line.file.empty();
  if (is_bare_line && !request.event) throw InputError("a line without a file needs --event");
  live::Run run(program);
  PrintfResult result;
  std::vector<Speaker> speakers;
  StageHeader shared;
  run.plan = {.selection = request.selection,
              .all_stages = !is_bare_line,
              .full_key = true,
              .record_words = request.max_bytes / 4 + 2 * kMessageCursorWords};
  run.plan.only(request.event);
  run.plan.instrument = [&](const StageSetup& setup) {
    if (!request.point && !has_printf(setup.shader->module())) return spirv::Words();
    const auto module = setup.shader->printing(setup.options, request.point);
    return module->table.sites.empty() ? spirv::Words() : module->words;
  };
  run.plan.arm = [&](live::ProbedEvent& event) {
    if (speakers.empty()) {
      shared.capacity = static_cast<uint32_t>(run.words_left()) - kMessageCursorWords;
      shared.data = run.room().allocate(kMessageCursorWords + shared.capacity);
    }
    for (StageSetup& setup : event.setups) {
      setup.header.data = shared.data;
      setup.header.capacity = shared.capacity;
      setup.header.tag = static_cast<uint32_t>(speakers.size());
      setup.header.max_matches = request.selection.narrows() ? 1 : 0;
      speakers.push_back(
          {event.work.event.id, setup, setup.shader->printing(setup.options, request.point)});
    }
    return true;
  };
  run.plan.collect = [&] {
    result.about = run.provenance();
    result.matched = !request.selection.narrows() || speakers.empty();
    if (speakers.empty()) return void(result.about.warnings.emplace_back(kNothingPrints));
    uint64_t count = 0;
    uint64_t needed = 0;
    for (const live::ProbedEvent& event : run.probed()) {
      for (const StageHeader& header : event.after) {
        count += header.total;
        needed += header.message_words;
        result.matched |= header.matches != 0;
      }
    }
    const auto used = static_cast<uint32_t>(std::min<uint64_t>(needed, shared.capacity));
    MessageBook book(result, request.limit);
    result.dropped =
        count - book.keep(speakers, run.read({{shared.data + kMessageCursorWords, used}}));
    book.close();
  };
  run.execute();
  return result;
}

CheckResult check(const LiveProgram& program, const CheckRequest& request) {
  live::Run run(program);
  CheckResult result;
  const auto module_of = [](const StageSetup& setup) {
    return setup.shader->checked(setup.options, {});
  };
  run.plan = {.selection = request.selection,
              .all_stages = true,
              .full_key = true,
              .record_words = 1U << 26};
  run.plan.only(request.event);
  run.plan.instrument = [&](const StageSetup& setup) { return module_of(setup)->words; };
  run.plan.arm = [&](live::ProbedEvent& event) {
    for (StageSetup& setup : event.setups) {
      const uint32_t words = module_of(setup)->table.words;
      if (words >= run.words_left()) return false;
      setup.header.data = run.room().allocate(words);
      setup.header.loop_limit = request.loop_limit;
    }
    return true;
  };
  run.plan.collect = [&] {
    result.about = run.provenance();
    result.events = static_cast<uint32_t>(run.probed().size());
    for (const auto& [work, setups, after] : run.probed()) {
      for (size_t i = 0; i < setups.size(); ++i) {
        const std::shared_ptr<const CheckModule> module = module_of(setups[i]);
        const FaultTable& table = module->table;
        add_warnings(result.about.warnings, table.warnings);
        add_warnings(result.about.warnings, {warn_of_hidden_values(setups[i], work)});
        if (after[i].invocations == 0) continue;
        const layer::Words words = run.read({{setups[i].header.data, table.words}});
        for (const FaultSite& site : table.sites) {
          if (record_at(words, site.offset).contest.taken != 0)
            result.findings.push_back(finding_of(work.event.id, setups[i], table, site, words));
        }
      }
    }
  };
  run.execute();
  sort_and_drop_echoes(result.findings);
  if (has_broken_loops(result)) result.about.warnings.emplace_back(kLoopsWereBroken);
  forget_cuts_of_broken_loops(result);
  return result;
}

}  // namespace shaderprobe
