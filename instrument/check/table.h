#pragma once

#include <map>
#include <set>
#include "instrument/record_layout.h"
#include "instrument/source/source.h"

namespace shaderprobe {

enum class Fault : uint8_t {
  Nan,
  Infinity,
  DivisionByZero,
  OutOfBounds,
  LoopLimit,
  Unwritten,
  Race,
  Undefined,
  DivergentDerivative,
  Precision
};
inline constexpr std::array<std::string_view, 10> kFaultNames = {
    "nan",       "inf",  "division-by-zero", "out-of-bounds",        "loop-limit",
    "unwritten", "race", "undefined",        "divergent-derivative", "precision"};

/// A way to a fault that needs to know more than the shader: an image's size, what is bound, or a
/// target's format. A run may have left one out, so each has a name.
enum class FaultRule : uint8_t { Plain, Texel, BoundRange, TargetFormat };
inline constexpr std::array<std::string_view, 4> kFaultRuleNames = {"", "texel", "bound-range",
                                                                    "target-format"};

constexpr uint32_t bit_of(Fault fault, FaultRule rule = FaultRule::Plain) {
  return 1U << (rule != FaultRule::Plain ? 16 + static_cast<uint32_t>(rule)
                                         : static_cast<uint32_t>(fault));
}

struct CheckPart {
  /// Written by the GPU: the invocations with a fault. Step::Locate does not count them.
  uint64_t faulty = 0;
  /// A word for each cell, which counts the same.
  GridSize mask;
  /// If not 0, only faults of the site with the offset `only_site` - 1 count for those two.
  uint32_t only_site = 0;
  uint32_t loop_limit = ~0U;
  // Written by the GPU, under a condition.
  uint32_t matched = 0;     ///< An invocation met it.
  uint32_t overflowed = 0;  ///< Such an invocation had faults at more sites than it can keep.
  /// Written by the GPU: the FaultSite::mark of each value that has decided something.
  uint32_t reached = 0;
  /// Written by Step::Screen: the bit_of each fault that a site has had. NaNs and infinities have
  /// no sites there, and are both taken for Fault::Nan.
  uint32_t suspected = 0;

  // For races. The shadows of `shadowed` workgroups lie `shadow` words into the data.
  std::array<uint32_t, 3> workgroup_size{1, 1, 1}, workgroups{};
  uint32_t shadow = 0, first_shadowed = 0, shadowed = 0;
  uint32_t barriers_cut = 0;  ///< Written by the GPU.
};

/// The count of a fault, and an example of it. The example's operands follow.
struct FaultRecord {
  std::array<uint32_t, 2> count;  ///< Low word, high word.
  WriterElection election;
  Key key;
};
inline constexpr uint32_t kFaultRecordWords = sizeof(FaultRecord) / 4;

/// One way in which one instruction can go wrong.
struct FaultSite {
  struct Operand {
    std::string name;
    TypeId type;
  };

  Fault fault = Fault::Nan;
  bool is_read = false;   ///< The value was in a resource, and not computed here.
  std::string operation;  ///< As in `sqrt`, `/` or `lights[].range`.
  Location location;
  std::string function;
  std::vector<Operand> operands;
  /// Of its FaultRecord, which the operands' words follow.
  uint32_t offset = 0;
  /// The value leaves the shader here, and no other site of the invocation has told of it.
  bool is_write = false;
  FaultRule rule = FaultRule::Plain;
  /// The operands for which it is undefined, or the kind of an access that may race.
  std::string detail;
  /// If not 0, the variable of an output, whose target or reader decides whether the fault matters.
  uint32_t output = 0;
  /// If not 0, the fault matters only if this bit is in CheckPart::reached.
  uint32_t mark = 0;
  /// It is outside the specification, or looks so, and changes nothing on any known device.
  bool is_harmless = false;
};

/// Code that records a fault is long, and slow to compile for thousands of sites. So a check
/// narrows down in three steps, of which the first two add no branches.
struct CheckOptions {
  enum class Step : uint8_t {
    /// Only whether an invocation may have a fault. Sums and products are looked at where they are
    /// used for something else, which leaves the driver free to fuse them.
    Screen,
    /// Which sites had one: a bit for each, as the data. The unknown arms that were taken follow.
    Locate,
    /// Counts and examples: the data is a FaultRecord for each site, and then the mask.
    Record,
  };

  Step step = Step::Record;
  /// Otherwise loops are only watched, which leaves the driver free to unroll them.
  bool breaks_loops = true;
  /// The bits that Locate found. Without them, all sites are recorded.
  std::optional<std::vector<uint32_t>> sites;
  /// For Locate: only the blocks that these arms lead to are probed. See BlockFilter.
  std::optional<std::vector<uint32_t>> arms;

  /// Loops are watched in any case. Races take a run of their own.
  std::set<Fault> kinds = {Fault::Nan, Fault::Infinity, Fault::DivisionByZero, Fault::OutOfBounds};
  std::set<FaultRule> rules;
  /// For FaultRule::BoundRange, by variable: a uniform block's bytes, or an array's descriptors.
  std::map<uint32_t, uint32_t> bound;
  /// The outputs that the next stage reads.
  std::set<uint32_t> varyings;
  /// For Record with `sites`: finds out which faults' values decide something.
  bool follows_values = false;
  /// Makes a NaN of each unwritten float of the `varyings`, for the next stage to find.
  bool poisons_varyings = false;
  /// In place of any fault, it follows some scalars of these inputs, floats only where they are
  /// NaNs. The Nth has bit N.
  std::vector<std::pair<uint32_t, uint32_t>> followed_inputs;

  auto operator<=>(const CheckOptions&) const = default;
};

/// What it takes to read one shader's faults.
struct FaultTable {
  Source source;
  TypeTable types;
  std::vector<FaultSite> sites;
  uint32_t words = 0;
  std::vector<std::string> warnings;
  /// See UnwrittenCheck::names, RaceCheck::shadow_words and RaceCheck::gap.
  std::vector<std::string> unwritten;
  uint32_t shadow_words = 0;
  std::string race_gap;

  uint32_t bit_words() const { return static_cast<uint32_t>(sites.size() + 31) / 32; }
};

}  // namespace shaderprobe
