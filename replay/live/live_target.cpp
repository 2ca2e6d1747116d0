#include "replay/live/live_target.h"

#include <fmt/format.h>

#include <cstring>

namespace shaderprobe {
namespace {

/// For the headers of about 16,000 events.
constexpr uint32_t kTableWords = 1U << 22;
constexpr uint32_t kRecordsStart = layer::kLiveDataStart + kTableWords;
/// For a shader that has probes, and is not asked for.
constexpr StageHeader kSelectsNothing{.box = {.low = {1}, .high = {0}}};
constexpr const char* kSharedSlot =
    "another command of the submission has the same slot: a secondary command buffer runs twice, "
    "or the pipeline leaves no descriptor set free and is used twice";

[[noreturn]] void refuse(uint32_t event, const Error& error) {
  throw ShaderRefused(fmt::format("event {} cannot be probed: {}", event, error.what()));
}

}  // namespace

LiveTarget::LiveTarget(LiveProgram program)
    : Target(program.options.source_directories, program.options.worker.timeout,
             program.options.worker.cancel),
      program_(std::move(program)) {
  if (program_.arguments.empty()) throw InputError("no program to run");
}

const std::vector<Event>& LiveTarget::events() {
  if (!pipelines_) probe({}, {});
  return list_.events();
}

Provenance LiveTarget::probe(const ProbePlan& plan, const std::function<void(ProbedRun&)>& visit) {
  if (pipelines_) throw std::logic_error("a live frame runs only once");
  plan_ = &plan;
  pipelines_.emplace(*this, plan);
  run_.info.event = plan.events.single();
  if (const auto& print_diagnostic = program_.options.progress)
    print_diagnostic("running " + program_.arguments[0]);
  live::serve(program_,
              {.device = [&](live::ConnectedDevice& connected) { return on_connect(connected); },
               .variant =
                   [&](live::ConnectedDevice& connected, const layer::NewVariant& variant) {
                     select_device(connected);
                     return pipelines_->add(connected.number, variant);
                   },
               .submission =
                   [&](live::ConnectedDevice& connected, const layer::Submission& submission) {
                     select_device(connected);
                     return arm(submission);
                   },
               .finished =
                   [&](live::ConnectedDevice& connected) {
                     select_device(connected);
                     if (plan.instrument) finish();
                   }});
  Provenance info = provenance(plan.events.single());
  info.merge(run_.info);
  if (!run_.stages.empty()) visit(run_);
  return info;
}

Provenance LiveTarget::provenance(std::optional<uint32_t> event) const {
  return {.capture = std::filesystem::path(program_.arguments[0]).filename(),
          .device = device_.name,
          .event = event,
          .fidelity = {.checked = false},
          .frame = program_.frame};
}

std::optional<ClockCalibration> LiveTarget::calibration(Clock clock) {
  return clocks_.contains(clock) ? std::optional(clocks_[clock]) : std::nullopt;
}

spirv::Words LiveTarget::code_of(const layer::ShaderUse& use) {
  return connected_->connection.call<layer::Words>(layer::Call::Module, use.module);
}

layer::Words LiveTarget::read_words(const std::vector<layer::Range>& ranges) {
  return connected_->connection.call<layer::Words>(layer::Call::Read, ranges);
}

void LiveTarget::select_device(live::ConnectedDevice& connected) {
  connected_ = &connected;
  device_ = connected.device;
  clocks_ = connected.clocks;
  if (program_.options.restrict_device) program_.options.restrict_device(device_.caps);
}

uint64_t LiveTarget::record_words() const {
  const uint32_t limit = device_.caps.max_buffer_words;
  return std::min<uint64_t>(plan_->record_words, limit - std::min(limit, kRecordsStart));
}

layer::LiveSettings LiveTarget::on_connect(live::ConnectedDevice& connected) {
  select_device(connected);
  for (const Clock clock : {Clock::Subgroup, Clock::Device}) {
    if (!plan_->needs_clocks || !has_clock(clock)) continue;
    const layer::Job job{calibration_shader(clock), kCalibrationWords};
    if (const auto found =
            calibrate(connected.connection.call<layer::Words>(layer::Call::Dispatch, job)))
      connected.clocks[clock] = *found;
  }
  return {program_.frame, program_.count_submissions,
          static_cast<uint32_t>(kTableWords + record_words())};
}

layer::Arming LiveTarget::arm(const layer::Submission& submission) {
  if (!space_) space_.emplace(record_words());
  const std::vector<live::SubmittedEvent> works = list_.add(submission);
  std::map<uint32_t, uint32_t> slot_uses;
  for (const live::SubmittedEvent& submitted : works) ++slot_uses[submitted.slot];
  layer::Arming arming;
  for (const live::SubmittedEvent& submitted : works) {
    const uint32_t id = submitted.work.event.id;
    if (!plan_->instrument || !plan_->events.contains(id)) continue;
    arming.is_last |= id == plan_->events.last;
    try {
      try_event(submitted.work, run_.info, misfit_,
                [&] { arm(submitted, slot_uses[submitted.slot] > 1, arming); });
    } catch (const ShaderRefused& error) {
      refuse(id, error);
    } catch (const UnreadableShader& error) {
      refuse(id, error);
    }
  }
  for (layer::Upload& upload : std::exchange(space_->uploads, {}))
    arming.uploads.push_back({kRecordsStart + upload.offset, std::move(upload.words)});
  return arming;
}

void LiveTarget::arm(const live::SubmittedEvent& submitted, bool shares_slot,
                     layer::Arming& arming) {
  if (!submitted.problem.empty()) throw ShaderRefused(submitted.problem);
  require_shaders(submitted.work);
  if (plan_->wants && !plan_->wants(submitted.work)) return;
  const ShaderEvent& work = works_.emplace_back(submitted.work);
  std::vector<StageSetup> stages = pipelines_->stages_of(connected_->number, work);
  if (stages.empty()) return;
  if (shares_slot) throw ShaderRefused(kSharedSlot);
  std::vector<StageHeader> table(pipelines_->table_entries(connected_->number, work),
                                 kSelectsNothing);
  layer::Words words(table.size() * kHeaderWords);
  if (table_words_ + words.size() > kTableWords) throw RecordBufferFull();
  const size_t first = run_.stages.size();
  arm_event(*plan_, std::move(stages), *space_, run_);

  // Offsets in the slot and in its headers count from the slot.
  const uint32_t at = layer::kLiveDataStart + table_words_;
  table_words_ += words.size();
  for (const StageSetup& setup : std::span(run_.stages).subspan(first)) {
    const uint32_t entry = *setup.options.table_entry;
    table[entry] = setup.header;
    table[entry].data += kRecordsStart - submitted.slot;
    headers_.push_back({at + entry * kHeaderWords, kHeaderWords});
  }
  std::memcpy(words.data(), table.data(), words.size() * 4);
  arming.slots.push_back({submitted.slot, at - submitted.slot});
  arming.uploads.push_back({at, std::move(words)});
}

void LiveTarget::finish() {
  if (const auto id = plan_->events.single())
    find_event(list_.events(), *id, fmt::format("frame {}", program_.frame));
  if (run_.stages.empty() && run_.info.skipped.empty()) misfit_.throw_if_any();
  if (run_.stages.empty()) return;
  const Records headers = read_records(headers_, 0);
  for (StageSetup& setup : run_.stages) {
    const uint32_t data = setup.header.data;
    setup.header = headers.get<StageHeader>(headers_[setup.index].offset);
    setup.header.data = data;
  }
  finish_run(
      *plan_, *space_, [&](const auto& ranges) { return read_records(ranges, kRecordsStart); },
      run_);
}

}  // namespace shaderprobe
