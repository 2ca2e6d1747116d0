// The trace pass's part of the header, and what it writes: a filter of keys, if there is one; the
// bits of the unknown arms that were taken; a list of the keys that matched; and a room for each
// trace.
#pragma once

#include <memory>

#include "instrument/passes/options.h"
#include "instrument/trace/trace.h"

namespace shaderprobe {

template <class Count>
constexpr Count aligned(Count words, uint32_t alignment) {
  return (words + alignment - 1) / alignment * alignment;
}

struct TracePart {
  /// 0, or kFilterWords to trace only the keys that pass the filter.
  uint32_t filter_words = 0;
  uint32_t arm_words = 0;
  uint32_t alignment = 1;  ///< Of each room, and of its records.
  uint32_t max_matches = 0;
  uint32_t max_traces = 0;
  uint32_t trace_words = 0;  ///< Of each room, with its TraceHeader.
  // Written by the GPU. Both go on counting past their limits.
  uint32_t started = 0;
  uint32_t matches = 0;

  /// From the header's `data`.
  uint64_t room_at(uint64_t index) const {
    return aligned(filter_words + arm_words + uint64_t{max_matches} * kKeyWords, alignment) +
           index * trace_words;
  }
  uint64_t words() const { return room_at(max_traces); }
};

/// A key filter is a Bloom filter. Its false positives cost room in the buffer, nothing more.
inline constexpr uint32_t kFilterWords = 1U << 15;

/// The two bits of a filter that stand for `key`. Both the host and the probes run this.
template <class Word>
std::array<Word, 2> filter_bits(const KeyOf<Word>& key) {
  Word hash = key.x * 0x9E3779B1U + key.y * 0x85EBCA77U + key.z * 0xC2B2AE3DU +
              key.primitive * 0x27D4EB2FU + key.sample * 0x165667B1U;
  hash = (hash ^ (hash >> 15U)) * 0x2C1B3C6DU;
  return {hash >> 12U, ((hash ^ (hash >> 13U)) * 0x297A2D39U) >> 12U};
}

std::vector<uint32_t> key_filter(const std::vector<Key>& keys);

/// Starts each trace. Records follow: a tag, which is 1 + the record's index in the site table,
/// and the values of the record's sites. A tag of 0 ends the trace.
struct TraceHeader {
  Key key;
  uint32_t depth;         ///< The bits of gl_FragCoord.z.
  uint32_t ray_order;     ///< In a ray tracing stage, `rays_begun` at its start.
  uint32_t needed_words;  ///< More than trace_words if records were left out.
  uint32_t matched;
};
inline constexpr uint32_t kTraceHeaderWords = sizeof(TraceHeader) / 4;

// In these, `header` is as the GPU has left it.

/// All that the functions below look at. Rooms are mostly empty, so that is far less than all.
std::vector<WordRange> used_by_traces(const StageHeader& header, const RecordReader& read);
/// Of the invocations that met the selection, traced or not.
std::vector<Key> matching_keys(const StageHeader& header, const Records& records);
/// The arms without probes that those have taken. Unless there are none, the traces have gaps.
std::span<const uint32_t> unknown_arms(const StageHeader& header, const Records& records);
/// The words that the longest of their traces needs.
uint32_t longest_trace(const StageHeader& header, const Records& records);
std::vector<Invocation> decode_traces(const std::shared_ptr<const SiteTable>& table, Stage stage,
                                      const ProbeOptions& options, const StageHeader& header,
                                      const Records& records);

}  // namespace shaderprobe
