#include "replay/analysis/stage_tracer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "replay/analysis/invocation_order.h"

namespace shaderprobe {
namespace {

/// The first replay's room for one stage, and for one trace. Most traces need no second replay.
constexpr uint64_t kFirstWords = 1U << 23;
constexpr uint64_t kFirstTraceWords = 1U << 20;
constexpr uint32_t kFirstMatches = 1U << 16;
/// Fragments of one draw at one pixel that the first replay expects.
constexpr uint32_t kExpectedOverdraw = 8;
/// With one run: the invocations of a shader with one key, and the room for each in a search.
constexpr uint32_t kExpectedRepeats = 32;
constexpr uint64_t kSearchTraceWords = 1024;
constexpr uint32_t kSmallestTrace = kTraceHeaderWords + 8;

uint64_t box_volume(const KeyBox& box, Stage stage) {
  const auto side = [&](uint32_t Key::*part) {
    return uint64_t{box.high.*part - box.low.*part} + 1;
  };
  constexpr uint64_t kUnbounded = 1U << 20;
  if (runs_per_primitive(stage)) return side(&Key::primitive) == 1 ? 64 : kUnbounded;
  const uint64_t area = std::min(side(&Key::x), kUnbounded) * std::min(side(&Key::y), kUnbounded);
  return has_threads(stage) ? area * std::min(side(&Key::z), kUnbounded) : 2 * area;
}

bool has_condition(const StageSetup& setup) {
  return setup.options.marked || !setup.options.watched.empty();
}

}  // namespace

StageTracer::StageTracer(const StageSetup& setup, const TracerJob& job, uint32_t limit,
                         uint64_t budget)
    : setup_(setup),
      module_(setup.module<TraceModule>()),
      detail_(job.options.detail),
      limit_(limit),
      budget_(budget) {
  const uint64_t volume = box_volume(setup_.header.box, setup.stage);
  const bool must_search = volume > limit && has_condition(setup);
  const uint64_t first_budget = std::min(budget, kFirstWords);
  part_.max_matches =
      static_cast<uint32_t>(std::min<uint64_t>(kFirstMatches, budget / 8 / kKeyWords));
  part_.max_traces =
      must_search ? 0 : std::max<uint64_t>(std::min<uint64_t>(volume, limit), kExpectedOverdraw);
  if (!job.keys.empty()) filter_to(job.keys);
  wanted_words_ = job.options.detail == Detail::Inputs
                      ? kTraceHeaderWords + input_words()
                      : std::min(first_budget / std::max(part_.max_traces, 1U), kFirstTraceWords);
}

void StageTracer::size_for_one_run(uint64_t invocations) {
  const uint64_t volume = std::min(box_volume(setup_.header.box, setup_.stage), invocations);
  // Any invocation may turn out to meet a condition, so as many as possible get a room.
  const uint64_t rooms = has_condition(setup_) ? std::min(volume, budget_ / kSearchTraceWords)
                                               : std::min<uint64_t>(volume, limit_);
  const uint32_t least = limit_ > TraceRequest().limit ? limit_ : kExpectedRepeats;
  part_.max_traces = std::max<uint64_t>(rooms, least);
  wanted_words_ = budget_;
  is_one_run_ = true;
}

void StageTracer::arm(StageSetup& setup, RecordSpace& space) {
  module_ = setup.module<TraceModule>();
  part_.arm_words = module_->arm_words;
  part_.alignment = module_->table.alignment;
  wanted_words_ = aligned(wanted_words_, part_.alignment);
  const uint64_t fixed = uint64_t{part_.max_matches} * kKeyWords + filter_.size() +
                         part_.arm_words + part_.alignment - 1;
  const uint64_t room = std::max<uint64_t>(budget_ - std::min(budget_, fixed), kSmallestTrace);
  part_.max_traces = std::min<uint64_t>(part_.max_traces, room / kSmallestTrace);
  part_.trace_words = std::min(std::max<uint64_t>(wanted_words_, kSmallestTrace),
                               room / std::max(part_.max_traces, 1U));
  part_.trace_words -= part_.trace_words % part_.alignment;
  part_.filter_words = static_cast<uint32_t>(filter_.size());
  setup.header.data = space.allocate(part_.words(), filter_);
  setup.header.set_part(part_);
}

bool StageTracer::review(const StageHeader& after, const Records& records, bool last) {
  matches_ = after.part<TracePart>().matches;
  started_ = after.part<TracePart>().started;
  if (!last && matches_ > 0 && started_ > part_.max_traces && make_room(after, records))
    return true;
  const uint64_t needed = longest_trace(after, records);
  needed_words_ = needed * started_;
  // Rooms that no invocation has claimed may have left too little for the others.
  const bool can_grow = needed > wanted_words_ || started_ < part_.max_traces;
  if (last || needed <= part_.trace_words || !can_grow) return false;
  wanted_words_ = needed;
  part_.max_traces = std::min(part_.max_traces, started_);
  return true;
}

void StageTracer::collect(const StageHeader& after, const Records& records, Trace& trace,
                          size_t stages) const {
  std::vector<Invocation> found =
      decode_traces({module_, &module_->table}, setup_.stage, setup_.options, after, records);
  sort_invocations(found);
  const bool complete = found.size() >= matches_;
  const size_t repeats = merge_repeats(found);
  trace.matched += matches_ - std::min<size_t>(repeats, matches_);
  if (!complete || found.size() > limit_) {
    found.resize(std::min<size_t>(found.size(), limit_));
    trace.truncated = true;
    trace.warnings.push_back(
        fmt::format("{} {} invocations match, and {}{} are traced; --limit allows more", matches_,
                    name_of(setup_.stage), is_one_run_ ? "" : "the first ", found.size()));
  }
  if (std::ranges::any_of(found, &Invocation::truncated)) {
    trace.truncated = true;
    // Each stage gets an equal share of the buffer.
    trace.needed_bytes = std::max(trace.needed_bytes, needed_budget() * 4 * stages);
    trace.warnings.push_back(
        fmt::format("the last steps are missing: all would take {} bytes; raise --max-bytes, "
                    "select less, or lower --detail",
                    trace.needed_bytes));
  }
  add_warnings(trace.warnings, module_->table.warnings);
  trace.detail = detail_;
  std::ranges::move(found, std::back_inserter(trace.invocations));
}

/// Allows for the list of matches, which takes up to an eighth of any budget.
uint64_t StageTracer::needed_budget() const {
  const uint64_t words = needed_words_ + filter_.size() + part_.arm_words + part_.alignment - 1;
  return words + std::min<uint64_t>(words / 7 + 1, uint64_t{kFirstMatches} * kKeyWords);
}

uint64_t StageTracer::input_words() const {
  const std::vector<Record>& records = module_->table.records;
  uint64_t words = module_->table.alignment - 1;
  for (const Record& record : records)
    words += record.words == 0 ? 0 : record.words + module_->table.alignment;
  return words;
}

void StageTracer::filter_to(const std::vector<Key>& keys) {
  filter_ = key_filter(keys);
  // Some spare, for false positives and for other fragments with the last key.
  part_.max_traces = static_cast<uint32_t>(keys.size() + keys.size() / 8 + kExpectedOverdraw);
}

/// More invocations began than there was room for.
bool StageTracer::make_room(const StageHeader& after, const Records& records) {
  if (!filter_.empty() || (started_ <= limit_ && started_ == matches_)) {
    if (asked_for_all_ == started_) return false;
    part_.max_traces = asked_for_all_ = started_;
    wanted_words_ = std::min(wanted_words_, kFirstWords / started_);
    return true;
  }
  const auto max_matches = static_cast<uint32_t>(budget_ * 3 / 4 / kKeyWords);
  if (matches_ > part_.max_matches && part_.max_matches < max_matches) {
    part_.max_matches = std::min(matches_, max_matches);
    part_.max_traces = 0;
    return true;
  }
  std::vector<Key> keys = matching_keys(after, records);
  if (keys.empty()) return false;
  const size_t kept = std::min<size_t>(keys.size(), limit_);
  std::partial_sort(keys.begin(), keys.begin() + static_cast<ptrdiff_t>(kept), keys.end());
  keys.resize(kept);
  filter_to(keys);
  part_.max_matches = 0;
  wanted_words_ = std::min(wanted_words_, kFirstWords / part_.max_traces);
  return true;
}

/// A GPU may shade a vertex again each time that a primitive uses it.
size_t StageTracer::merge_repeats(std::vector<Invocation>& invocations) const {
  if (setup_.stage != Stage::Vertex && setup_.stage != Stage::TessEval) return 0;
  std::vector<Invocation> distinct;
  for (Invocation& next : invocations) {
    if (!distinct.empty() && distinct.back().key == next.key &&
        distinct.back().steps.words() == next.steps.words()) {
      ++distinct.back().runs;
    } else {
      distinct.push_back(std::move(next));
    }
  }
  const size_t repeats = invocations.size() - distinct.size();
  invocations = std::move(distinct);
  return repeats;
}

}  // namespace shaderprobe
