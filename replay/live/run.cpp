#include "replay/live/run.h"

#include <fmt/format.h>

#include "instrument/passes/lines.h"

namespace shaderprobe::live {
namespace {

/// Beside the records, for the headers of about 16,000 events.
constexpr uint64_t kTableWords = 1U << 22;

/// For a shader that has probes, and is not asked for.
constexpr StageHeader kSelectsNothing{.box = {.low = {1}, .high = {0}}};

constexpr const char* kSharedSlot =
    "another command of the submission has the same slot: a secondary command buffer runs twice, "
    "or the pipeline leaves no descriptor set free and is used twice";
constexpr const char* kNoRoom = "the record buffer is full; select less";

}  // namespace

Run::Run(const LiveProgram& program)
    : ProbeHost(program.options.source_directories, program.options.worker), program_(program) {}

void Run::attend(Guest& guest) {
  guest_ = &guest;
  device_ = guest.device;
  if (program_.options.restrict_device) program_.options.restrict_device(device_.can);
}

void Run::execute() {
  if (program_.arguments.empty()) throw InputError("no program to run");
  if (const auto& tell = program_.options.progress) tell("running " + program_.arguments[0]);
  serve(program_, {.device = [&](Guest& guest) { return welcome(guest); },
                   .variant =
                       [&](Guest& guest, const layer::NewVariant& variant) {
                         attend(guest);
                         return pipelines_.add(guest.number, variant);
                       },
                   .submission =
                       [&](Guest& guest, const layer::Submission& submission) {
                         attend(guest);
                         return arm(submission);
                       },
                   .finished =
                       [&](Guest& guest) {
                         attend(guest);
                         finish();
                       }});
  guest_ = nullptr;
}

uint64_t Run::data_words() const {
  const uint64_t room = buffer_limit() - std::min<uint64_t>(buffer_limit(), layer::kLiveDataStart);
  return std::min(plan.record_words + kTableWords, room);
}

uint64_t Run::words_left() const {
  const uint64_t taken = room_.data_words - table_words_ + kTableWords;
  return data_words() - std::min(data_words(), taken);
}

layer::LiveSettings Run::welcome(Guest& guest) {
  attend(guest);
  for (const Clock clock : {Clock::Subgroup, Clock::Device}) {
    if (!plan.needs_clocks || !has_clock(clock)) continue;
    const layer::Job job{calibration_shader(clock), kCalibrationWords};
    if (const auto found =
            calibrate(guest.connection.call<layer::Words>(layer::Call::Dispatch, job)))
      guest.clocks[clock] = *found;
  }
  return {program_.frame, program_.count_submissions, static_cast<uint32_t>(data_words())};
}

std::optional<ClockCalibration> Run::calibration(Clock clock) const {
  const auto found = guest_->clocks.find(clock);
  return found == guest_->clocks.end() ? std::nullopt : std::optional(found->second);
}

spirv::Words Run::code_of(const layer::ShaderUse& use) {
  return guest_->connection.call<layer::Words>(layer::Call::Module, use.module);
}

layer::Words Run::read(std::vector<layer::Range> ranges) {
  for (layer::Range& range : ranges) range.offset += layer::kLiveDataStart;
  return as_asked(guest_->connection.call<layer::Words>(layer::Call::Read, ranges), ranges);
}

layer::Arming Run::arm(const layer::Submission& submission) {
  const std::vector<SubmittedWork> works = list_.add(submission);
  SlotUses uses;
  for (const SubmittedWork& submitted : works) ++uses[submitted.slot];
  layer::Arming arming;
  for (const SubmittedWork& submitted : works) {
    const uint32_t id = submitted.work.event.id;
    if (!plan.instrument || id < plan.first || id > plan.last) continue;
    try {
      arm(submitted, uses, arming);
    } catch (const UnreadableShader& error) {
      leave_out(submitted.work.event, error.what());
    } catch (const InputError& error) {
      if (plan.is_single()) throw;
      if (misfit_.empty() || dynamic_cast<const MissingFile*>(&error) == nullptr)
        misfit_ = error.what();
    } catch (const ReplayError& error) {
      leave_out(submitted.work.event, error.what());
    }
    arming.is_last |= id == plan.last;
  }
  for (layer::Upload& upload : std::exchange(room_.uploads, {}))
    arming.uploads.push_back({layer::kLiveDataStart + upload.offset, std::move(upload.words)});
  return arming;
}

void Run::leave_out(const Event& event, const std::string& reason) {
  if (plan.is_single())
    throw ReplayError(fmt::format("event {} cannot be probed: {}", event.id, reason));
  add_skipped(skipped_, {{event.id, reason}});
}

void Run::arm(const SubmittedWork& submitted, const SlotUses& uses, layer::Arming& arming) {
  const Work& work = submitted.work;
  if (!submitted.problem.empty()) throw ShaderRefused(submitted.problem);
  require_shaders(work);
  ProbedEvent event{work, pipelines_.probes_of(guest_->number, work, warnings_)};
  if (event.setups.empty()) return;
  if (uses.at(submitted.slot) > 1) throw ReplayError(kSharedSlot);
  const uint32_t entries = pipelines_.table_entries(guest_->number, work);
  const uint64_t words = uint64_t{entries} * kHeaderWords;
  if (table_words_ + words > kTableWords) throw ReplayError(kNoRoom);
  try {
    if (!plan.arm(probed_.emplace_back(std::move(event)))) throw ReplayError(kNoRoom);
  } catch (...) {
    probed_.pop_back();
    throw;
  }

  const uint32_t distance = layer::kLiveDataStart - submitted.slot;
  layer::Upload table{room_.allocate(words), layer::Words(words)};
  table_words_ += words;
  const auto put = [&](uint32_t entry, const StageHeader& header) {
    std::memcpy(&table.words[size_t{entry} * kHeaderWords], &header, sizeof header);
  };
  for (uint32_t entry = 0; entry < entries; ++entry) put(entry, kSelectsNothing);
  for (const StageSetup& setup : probed_.back().setups) {
    put(*setup.options.table_entry, moved(setup.header, distance));
    headers_.push_back({table.offset + *setup.options.table_entry * kHeaderWords, kHeaderWords});
  }
  arming.slots.push_back({submitted.slot, distance + table.offset});
  room_.uploads.push_back(std::move(table));
}

void Run::finish() {
  if (!plan.instrument) return;
  if (plan.is_single()) find_event(events(), plan.first, fmt::format("frame {}", program_.frame));
  if (probed_.empty() && skipped_.empty() && !misfit_.empty()) throw InputError(misfit_);
  if (probed_.empty() && !skipped_.empty() && !plan.all_stages)
    throw ReplayError(
        fmt::format("no event can be probed; event {}: {}", skipped_[0].event, skipped_[0].reason));
  const layer::Words words = read(headers_);
  const uint32_t* next = words.data();
  for (ProbedEvent& event : probed_) {
    event.after.resize(event.setups.size());
    std::memcpy(static_cast<void*>(event.after.data()), next,
                event.after.size() * sizeof(StageHeader));
    next += event.after.size() * kHeaderWords;
  }
  plan.collect();
}

Provenance Run::provenance() const {
  Fidelity fidelity{.checked = false};
  for (const ProbedEvent& event : probed_) {
    if (has_cut_loops(event.after)) fidelity.cut_events.push_back(event.work.event.id);
  }
  return {.capture = std::filesystem::path(program_.arguments[0]).filename(),
          .device = device_.name,
          .event = plan.is_single() ? std::optional(plan.first) : std::nullopt,
          .fidelity = fidelity,
          .warnings = warnings_,
          .frame = program_.frame,
          .skipped = skipped_};
}

}  // namespace shaderprobe::live

namespace shaderprobe {

std::vector<Event> list_events(const LiveProgram& program) {
  live::Run run(program);
  run.execute();
  return run.events();
}

}  // namespace shaderprobe
