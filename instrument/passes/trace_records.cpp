#include "instrument/passes/trace_records.h"

#include <bit>

#include "instrument/trace/decode.h"

namespace shaderprobe {
namespace {

/// The TraceHeaders of the rooms that were taken.
std::vector<WordRange> taken_rooms(const StageHeader& header) {
  const auto part = header.part<TracePart>();
  std::vector<WordRange> rooms(std::min(part.started, part.max_traces));
  for (size_t i = 0; i < rooms.size(); ++i)
    rooms[i] = {static_cast<uint32_t>(header.data + part.room_at(i)), kTraceHeaderWords};
  return rooms;
}

uint32_t used_words(const TracePart& part, const TraceHeader& trace) {
  if (trace.matched == 0) return kTraceHeaderWords;
  // An invocation that was ended from outside may not have said how long it is.
  if (trace.needed_words < aligned(kTraceHeaderWords, part.alignment)) return part.trace_words;
  return std::min(trace.needed_words, part.trace_words);
}

WordRange match_list(const StageHeader& header) {
  const auto part = header.part<TracePart>();
  return {header.data + part.filter_words + part.arm_words,
          std::min(part.matches, part.max_matches) * kKeyWords};
}

WordRange arm_bits(const StageHeader& header) {
  const auto part = header.part<TracePart>();
  return {header.data + part.filter_words, part.arm_words};
}

}  // namespace

std::span<const uint32_t> unknown_arms(const StageHeader& header, const Records& records) {
  return records.at(arm_bits(header).offset, arm_bits(header).words);
}

std::vector<uint32_t> key_filter(const std::vector<Key>& keys) {
  std::vector<uint32_t> filter(kFilterWords);
  for (const Key& key : keys) {
    for (const uint32_t bit : filter_bits(key)) filter[bit / 32] |= 1U << bit % 32;
  }
  return filter;
}

std::vector<WordRange> used_by_traces(const StageHeader& header, const RecordReader& read) {
  std::vector<WordRange> used = taken_rooms(header);
  const Records headers = read(used);
  for (WordRange& room : used)
    room.words = used_words(header.part<TracePart>(), headers.get<TraceHeader>(room.offset));
  used.insert(used.end(), {arm_bits(header), match_list(header)});
  return used;
}

std::vector<Key> matching_keys(const StageHeader& header, const Records& records) {
  const WordRange list = match_list(header);
  std::vector<Key> keys(list.words / kKeyWords);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = records.get<Key>(list.offset + i * kKeyWords);
  return keys;
}

uint32_t longest_trace(const StageHeader& header, const Records& records) {
  uint32_t longest = 0;
  for (const WordRange& room : taken_rooms(header)) {
    const auto trace = records.get<TraceHeader>(room.offset);
    if (trace.matched != 0) longest = std::max(longest, trace.needed_words);
  }
  return longest;
}

std::vector<Invocation> decode_traces(const std::shared_ptr<const SiteTable>& table, Stage stage,
                                      const ProbeOptions& options, const StageHeader& header,
                                      const Records& records) {
  const auto part = header.part<TracePart>();
  std::vector<Invocation> invocations;
  for (const WordRange& room : taken_rooms(header)) {
    const auto trace = records.get<TraceHeader>(room.offset);
    if (trace.matched == 0) continue;
    DecodedSteps decoded =
        decode_steps(table, records.at(room.offset, used_words(part, trace))
                                .subspan(aligned(kTraceHeaderWords, part.alignment)));
    invocations.push_back(
        {.stage = stage,
         .key = trace.key,
         .has_primitive = options.read_primitive,
         .has_layer = options.read_layer || options.read_view,
         .has_sample = options.read_sample,
         .depth = stage == Stage::Fragment ? std::bit_cast<float>(trace.depth) : 0,
         .steps = std::move(decoded.steps),
         .truncated = decoded.cut_short || trace.needed_words > part.trace_words});
    invocations.back().order = trace.ray_order;
  }
  return invocations;
}

}  // namespace shaderprobe
