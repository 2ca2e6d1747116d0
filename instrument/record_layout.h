#pragma once

// What the host and the probes share through the record buffer, an array of 32-bit words.
//
// An event's part of the buffer, its slot, starts with one StageHeader for each stage of the
// pipeline. Offsets in a header count words from the start of the slot. Each pass declares its own
// part of the header, and the layout of its data.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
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
  std::array<RankRange, 4> ranges{};  ///< By NumberClass.
  /// Where the pass's records start.
  uint32_t data = 0;
  /// A zero that the driver's compiler cannot know of.
  uint32_t zero = 0;
  /// See ProbeOptions::may_flip_rows.
  uint32_t flipped_rows = 0;
  /// Written by the GPU: see ProbeOptions::driver_caps_loops.
  uint32_t loops_cut = 0;

  // These two count only in the first header of a slot.
  uint32_t table = 0;       ///< See ProbeOptions::table_entry.
  uint32_t rays_begun = 0;  ///< Written by the GPU: numbers the traces of all ray tracing stages.

  /// The pass's own part, such as a TracePart.
  std::array<uint32_t, 28> pass{};

  template <class Part>
  Part part() const {
    Part found;
    std::memcpy(static_cast<void*>(&found), pass.data(), sizeof found);
    return found;
  }

  template <class Part>
  void set_part(const Part& part) {
    static_assert(sizeof part <= sizeof pass);
    std::memcpy(pass.data(), &part, sizeof part);
  }
};

static_assert(offsetof(StageHeader, pass) % 8 == 0, "a part may hold 64-bit sums");
inline constexpr uint32_t kHeaderWords = 64;
inline constexpr uint32_t kSlotWords = 6 * kHeaderWords;
static_assert(sizeof(StageHeader) == kHeaderWords * 4);
static_assert(kSlotWords * 4 % 256 == 0, "256 is the largest alignment that Vulkan may ask for");

/// Where a stage's header lies in a slot. Stages that can share a pipeline get different places.
constexpr uint32_t header_offset(Stage stage) {
  constexpr std::array<uint32_t, 14> kPlaces = {1, 2, 3, 4, 1, 2, 0, 0, 0, 1, 2, 3, 4, 5};
  return kPlaces[static_cast<size_t>(stage)] * kHeaderWords;
}

/// In the parts of the passes that have a cell for each pixel, thread or vertex, row by row.
struct GridSize {
  /// 0 if there are no cells.
  uint32_t width = 0;
  uint32_t height = 0;
  /// Written by the invocations that fall outside the grid.
  uint32_t needed_width = 0;
  uint32_t needed_height = 0;

  uint64_t cells() const { return uint64_t{width} * height; }
  bool is_too_small() const { return needed_width != 0; }
};

/// Decides which of several invocations write what follows. One that ranks at least as high as all
/// before it takes a seat, while there is one. So in a second run that starts with the best rank,
/// the best one gets the first seat.
struct WriterElection {
  uint32_t best_rank;
  uint32_t seats_taken;
};
inline constexpr uint32_t kElectionWords = sizeof(WriterElection) / 4;

/// The specialisation constants that hold the slot's device address, where no set is free.
inline constexpr uint32_t kAddressLowSpecId = 0x73700000;
inline constexpr uint32_t kAddressHighSpecId = 0x73700001;

}  // namespace shaderprobe
