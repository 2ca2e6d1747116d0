#include "replay/analysis/stage_tracer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "instrument/trace/decode.h"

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
      module_(setup.shader->traced(setup.options, job.options)),
      header_(setup.header),
      detail_(job.options.detail),
      limit_(limit),
      budget_(budget) {
  const uint64_t volume = box_volume(header_.box, setup.stage);
  const bool must_search = volume > limit && has_condition(setup);
  const uint64_t first_budget = std::min(budget, kFirstWords);
  header_.max_matches =
      static_cast<uint32_t>(std::min<uint64_t>(kFirstMatches, budget / 8 / kKeyWords));
  header_.max_traces =
      must_search ? 0 : std::max<uint64_t>(std::min<uint64_t>(volume, limit), kExpectedOverdraw);
  if (!job.keys.empty()) filter_to(job.keys);
  wanted_words_ = job.options.detail == Detail::Inputs
                      ? kTraceHeaderWords + input_words()
                      : std::min(first_budget / std::max(header_.max_traces, 1U), kFirstTraceWords);
}

void StageTracer::size_for_one_run(uint64_t invocations) {
  const uint64_t volume = std::min(box_volume(header_.box, setup_.stage), invocations);
  // Any invocation may turn out to meet a condition, so as many as possible get a room.
  const uint64_t rooms = has_condition(setup_) ? std::min(volume, budget_ / kSearchTraceWords)
                                               : std::min<uint64_t>(volume, limit_);
  const uint32_t least = limit_ > TraceRequest().limit ? limit_ : kExpectedRepeats;
  header_.max_traces = std::max<uint64_t>(rooms, least);
  wanted_words_ = budget_;
  is_one_run_ = true;
}

StageProbe StageTracer::add_to(ProbeRequest& request) {
  const uint64_t fixed = uint64_t{header_.max_matches} * kKeyWords + filter_.size();
  const uint64_t room = std::max<uint64_t>(budget_ - std::min(budget_, fixed), kSmallestTrace);
  header_.max_traces = std::min<uint64_t>(header_.max_traces, room / kSmallestTrace);
  header_.trace_words = std::min(std::max<uint64_t>(wanted_words_, kSmallestTrace),
                                 room / std::max(header_.max_traces, 1U));
  header_.match_list = request.allocate(uint64_t{header_.max_matches} * kKeyWords);
  if (!filter_.empty()) {
    header_.filter = request.allocate(filter_.size());
    request.uploads.push_back({header_.filter, filter_});
  }
  header_.data = request.allocate(uint64_t{header_.max_traces} * header_.trace_words);
  return setup_.probe(module_->words, header_);
}

bool StageTracer::review(ProbeHost& session, const StageHeader& after, bool last) {
  matches_ = after.matches;
  started_ = after.traces_started;
  if (!last && matches_ > 0 && started_ > header_.max_traces && make_room(session)) return true;
  read_headers(session);
  uint64_t needed = 0;
  for (const auto& [index, trace] : traces_)
    needed = std::max<uint64_t>(needed, trace.needed_words);
  needed_words_ = needed * started_;
  if (last || needed <= header_.trace_words || needed <= wanted_words_) return false;
  wanted_words_ = needed;
  header_.max_traces = std::min(header_.max_traces, started_);
  return true;
}

void StageTracer::collect(ProbeHost& session, Trace& trace, size_t stages) const {
  std::vector<Invocation> found = decode(session);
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
  const uint64_t words = needed_words_ + filter_.size();
  return words + std::min<uint64_t>(words / 7 + 1, uint64_t{kFirstMatches} * kKeyWords);
}

uint64_t StageTracer::input_words() const {
  const std::vector<Record>& records = module_->table.records;
  uint64_t words = 0;
  for (const Record& record : records) words += record.words == 0 ? 0 : record.words + 1;
  return words;
}

void StageTracer::filter_to(const std::vector<Key>& keys) {
  filter_.assign(kFilterWords, 0);
  for (const Key& key : keys) {
    for (const uint32_t bit : filter_bits(key)) filter_[bit / 32] |= 1U << bit % 32;
  }
  // Some spare, for false positives and for other fragments with the last key.
  header_.max_traces = static_cast<uint32_t>(keys.size() + keys.size() / 8 + kExpectedOverdraw);
}

std::vector<Key> StageTracer::matching_keys(ProbeHost& session) const {
  std::vector<Key> keys(std::min(matches_, header_.max_matches));
  if (keys.empty()) return keys;
  const layer::Words words =
      session.read({{header_.match_list, static_cast<uint32_t>(keys.size()) * kKeyWords}});
  std::memcpy(keys.data(), words.data(), words.size() * 4);
  return keys;
}

/// More invocations began than there was room for.
bool StageTracer::make_room(ProbeHost& session) {
  if (!filter_.empty() || (started_ <= limit_ && started_ == matches_)) {
    if (asked_for_all_ == started_) return false;
    header_.max_traces = asked_for_all_ = started_;
    wanted_words_ = std::min(wanted_words_, kFirstWords / started_);
    return true;
  }
  const auto most_matches = static_cast<uint32_t>(budget_ * 3 / 4 / kKeyWords);
  if (matches_ > header_.max_matches && header_.max_matches < most_matches) {
    header_.max_matches = std::min(matches_, most_matches);
    header_.max_traces = 0;
    return true;
  }
  std::vector<Key> keys = matching_keys(session);
  if (keys.empty()) return false;
  const size_t kept = std::min<size_t>(keys.size(), limit_);
  std::partial_sort(keys.begin(), keys.begin() + static_cast<ptrdiff_t>(kept), keys.end());
  keys.resize(kept);
  filter_to(keys);
  header_.max_matches = 0;
  wanted_words_ = std::min(wanted_words_, kFirstWords / header_.max_traces);
  return true;
}

uint32_t StageTracer::start_of(uint32_t index) const {
  return header_.data + index * header_.trace_words;
}

void StageTracer::read_headers(ProbeHost& session) {
  std::vector<layer::Range> ranges;
  for (uint32_t index = 0; index < std::min(started_, header_.max_traces); ++index) {
    ranges.push_back({start_of(index), kTraceHeaderWords});
  }
  const layer::Words words = session.read(ranges);
  traces_.clear();
  for (uint32_t index = 0; index < ranges.size(); ++index) {
    TraceHeader trace{};
    std::memcpy(&trace, &words[size_t{index} * kTraceHeaderWords], sizeof trace);
    if (trace.matched != 0) traces_.emplace_back(index, trace);
  }
}

std::vector<Invocation> StageTracer::decode(ProbeHost& session) const {
  std::vector<layer::Range> ranges;
  for (const auto& [index, trace] : traces_) {
    // An invocation that was ended from outside never said how long it is.
    const uint32_t used = trace.needed_words < kTraceHeaderWords
                              ? header_.trace_words
                              : std::min(trace.needed_words, header_.trace_words);
    ranges.push_back({start_of(index) + kTraceHeaderWords, used - kTraceHeaderWords});
  }
  const layer::Words words = session.read(ranges);
  const std::shared_ptr<const SiteTable> table(module_, &module_->table);
  const ProbeOptions& options = setup_.options;
  std::vector<Invocation> invocations;
  size_t offset = 0;
  for (size_t i = 0; i < traces_.size(); offset += ranges[i++].words) {
    const TraceHeader& trace = traces_[i].second;
    DecodedSteps decoded = decode_steps(table, std::span(words).subspan(offset, ranges[i].words));
    invocations.push_back(
        {setup_.stage, trace.key, options.read_primitive, options.read_layer || options.read_view,
         options.read_sample, traces_rays(setup_.stage) ? 0 : std::bit_cast<float>(trace.depth),
         std::move(decoded.steps), decoded.cut_short || trace.needed_words > header_.trace_words});
    if (traces_rays(setup_.stage)) invocations.back().order = trace.depth;
  }
  return invocations;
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
