#pragma once

// What the host and the probes share through the record buffer, an array of 32-bit words.
//
// An event's part of the buffer, its slot, starts with one StageHeader for each stage of the
// pipeline. Offsets in a header count words from the start of the slot.

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "instrument/stage.h"

namespace shaderprobe {

/// Names an invocation.
///
///   stage                  x          y         z              primitive  sample
///   vertex                 index      instance  view
///   tess-control, geometry primitive                           primitive  invocation
///   tess-eval              primitive                           primitive  v and u, 16 bits each
///   fragment               x          y         layer or view  primitive  sample
///   others                 the global invocation id or the launch id
template <class Word>
struct KeyOf {
  Word x, y, z, primitive, sample;

  std::array<Word, 5> words() const { return {x, y, z, primitive, sample}; }
  bool operator==(const KeyOf&) const = default;
};
using Key = KeyOf<uint32_t>;
inline constexpr uint32_t kKeyWords = 5;

inline bool operator<(const Key& a, const Key& b) {
  return std::tie(a.z, a.y, a.x, a.primitive, a.sample) <
         std::tie(b.z, b.y, b.x, b.primitive, b.sample);
}

/// The keys from `low` to `high`, inclusive in each component.
struct KeyBox {
  Key low{0, 0, 0, 0, 0};
  Key high{~0U, ~0U, ~0U, ~0U, ~0U};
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

/// Probes turn a number into a 64-bit rank that sorts as the numbers of its class do, so that
/// any comparison is a test for a range of ranks.
enum class NumberClass : uint8_t { Float, Double, Signed, Unsigned };

struct RankRange {
  std::array<uint32_t, 2> first;  ///< Low word, high word.
  std::array<uint32_t, 2> last;
  uint32_t outside;  ///< 1 if the ranks outside the range are the ones that match.
};

struct StageHeader {
  KeyBox box;
  uint32_t data = 0;  ///< The traces, counters or cells.

  // Traces.
  uint32_t max_traces = 0;
  uint32_t trace_words = 0;  ///< Room for each, with its TraceHeader.
  uint32_t filter = 0;       ///< If not 0, only keys that pass this filter are traced.
  uint32_t match_list = 0;
  uint32_t max_matches = 0;

  // Heatmaps. Cells are 64-bit sums, row by row. With a width of 0 there are none.
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t tile_width = 1;
  uint32_t tile_height = 1;

  // Profiles. There are shard_mask + 1 copies of the 64-bit counters, to spread the atomics.
  uint32_t shard_mask = 0;
  uint32_t sample_phase = 0;    ///< A patch is timed if its hash plus this ...
  uint32_t sample_limit = ~0U;  ///< ... is at most this.
  uint32_t settle_ticks = 0;    ///< How long a timed invocation waits before it starts.

  std::array<RankRange, 4> ranges{};  ///< By NumberClass.

  // Written by the GPU.
  uint32_t traces_started = 0;
  uint32_t matches = 0;
  uint32_t needed_width = 0;  ///< Set by invocations that fall outside the heatmap.
  uint32_t needed_height = 0;
  uint64_t invocations = 0;
  uint64_t total = 0;  ///< The sum of this event's contributions to the heatmap.

  uint32_t zero = 0;  ///< A zero that the driver's compiler cannot know of.

  // Messages and checks.
  uint32_t tag = 0;       ///< Tells the messages of events and stages apart; see also check_pass.h.
  uint32_t capacity = 0;  ///< The words that there are for messages.
  uint32_t loop_limit = ~0U;
  uint64_t message_words = 0;  ///< Written by the GPU: the room that all messages would take.

  // These two count only in the first header of a slot.
  uint32_t table = 0;       ///< See ProbeOptions::table_entry.
  uint32_t rays_begun = 0;  ///< Written by the GPU: numbers the traces of all ray tracing stages.

  /// See ProbeOptions::may_flip_rows.
  uint32_t flipped_rows = 0;

  /// Written by the GPU: see ProbeOptions::driver_caps_loops.
  uint32_t loops_cut = 0;
  std::array<uint32_t, 2> reserved{};
};

inline constexpr uint32_t kHeaderWords = 64;
inline constexpr uint32_t kSlotWords = 6 * kHeaderWords;
static_assert(sizeof(StageHeader) == kHeaderWords * 4);
static_assert(kSlotWords * 4 % 256 == 0, "256 is the largest alignment that Vulkan may ask for");

/// Where a stage's header lies in a slot. Stages that can share a pipeline get different places.
constexpr uint32_t header_offset(Stage stage) {
  constexpr std::array<uint32_t, 14> kPlaces = {1, 2, 3, 4, 1, 2, 0, 0, 0, 1, 2, 3, 4, 5};
  return kPlaces[static_cast<size_t>(stage)] * kHeaderWords;
}

/// Starts each trace. Records follow: a tag, which is 1 + the record's index in the site table,
/// and the values of the record's sites. A tag of 0 ends the trace.
struct TraceHeader {
  Key key;
  /// The bits of gl_FragCoord.z. In a ray tracing stage, `rays_begun` at its start.
  uint32_t depth;
  uint32_t needed_words;  ///< More than trace_words if records were left out.
  uint32_t matched;
};
inline constexpr uint32_t kTraceHeaderWords = sizeof(TraceHeader) / 4;

/// Messages lie one after the other, behind a cursor that counts their words. Several events may
/// share that room. Each header's `total` counts its messages, whether or not they fit.
struct MessageHeader {
  uint32_t marked_site;  ///< The site's index and kMessageMark. It is written last.
  uint32_t tag;
  uint32_t first;    ///< Where the invocation's first message is.
  uint32_t matched;  ///< In that one: whether the invocation met the selection.
  Key key;
};
inline constexpr uint32_t kMessageHeaderWords = sizeof(MessageHeader) / 4;
inline constexpr uint32_t kMessageCursorWords = 2;
inline constexpr uint32_t kMessageMark = 0xA5000000;

/// Decides which of several invocations writes what follows. The first to come wins, and all leave
/// the best rank behind. In a second replay that starts with that rank, the best one wins.
struct Contest {
  uint32_t best_rank;
  uint32_t taken;
};
inline constexpr uint32_t kContestWords = sizeof(Contest) / 4;

/// The count of a fault, and an example of it. The example's operands follow.
struct FaultRecord {
  std::array<uint32_t, 2> count;  ///< Low word, high word.
  Contest contest;
  Key key;
};
inline constexpr uint32_t kFaultRecordWords = sizeof(FaultRecord) / 4;

/// The specialisation constants that hold the slot's device address, where no set is free.
inline constexpr uint32_t kAddressLowSpecId = 0x73700000;
inline constexpr uint32_t kAddressHighSpecId = 0x73700001;

}  // namespace shaderprobe
