#pragma once

#include "instrument/check/pending_faults.h"
#include "instrument/check/table.h"
#include "instrument/check/taint.h"
#include "instrument/passes/block_filter.h"
#include "instrument/passes/lvalues.h"
#include "instrument/passes/word_origins.h"

namespace shaderprobe {

inline constexpr uint32_t kInfinityBits = 0x7F800000;

/// Builds the table of fault sites, and the code that counts a fault and keeps an example of it.
class FaultReporter {
 public:
  struct Operand {
    std::string name;
    spirv::Id value;
    spirv::Id type;
  };

  FaultReporter(Runtime& runtime, const CheckOptions& options, const BlockFilter& filter);

  bool is_screening() const { return options_.step == CheckOptions::Step::Screen; }
  bool follows_values() const { return options_.follows_values; }
  /// For screening.
  void suspect(spirv::Bool condition) const;
  /// The same if the bits of a 32-bit float, without its sign, are not those of a finite one.
  void suspect_if_not_finite(spirv::Uint magnitude) const;
  /// Whether the block that is being probed has yet to screen that word.
  bool is_first_screening(WordOrigin word) { return screened_.insert(word).second; }
  /// The block whose sites follow, or null for sites that are probed wherever they are.
  void begin_block(const spirv::Block* block);
  /// Whether it matters which of a site's faults it was.
  bool tells_faults_apart() const { return options_.step == CheckOptions::Step::Record; }
  /// How many calls of report() have added code.
  uint32_t reports() const { return reports_; }

  /// Adds a site at the instruction. Returns the number to report it by, which is never 0.
  uint32_t add(uint32_t position, FaultSite site, const std::vector<Operand>& operands);
  /// `number` is 0 for no fault, or else `first` or that of the site after it. With `is_last`, the
  /// invocation then reports no more.
  void report(uint32_t first, spirv::Uint number, const std::vector<Operand>& operands,
              bool is_last = false);

  /// The same for a fault in the value of the instruction at `position`, which matters only if that
  /// decides something.
  void report_value(uint32_t position, uint32_t number, spirv::Bool happened,
                    const std::vector<Operand>& operands);
  /// Marks that value as one of the site `number`'s. `happened` is by scalar, or one for all.
  void mark_value(uint32_t position, uint32_t number, const std::vector<spirv::Bool>& happened);
  /// Whether report() would add code for the site.
  bool wants(uint32_t number) const;
  /// What mark_value has gathered.
  const TaintTracker::Sources& marked_values() const { return marked_values_; }
  void note_reached(spirv::Uint marks);
  void note_dropped_store(uint32_t position, spirv::Bool is_dropped) {
    marked_values_.dropped[position] = is_dropped.id;
  }

  /// Whether the invocation has reported where a NaN or an infinity came from.
  spirv::Bool has_origin(spirv::Code& code) const { return code.load_bool(has_origin_); }

  /// For the wrapper: before the shader, and the function to call at its ends.
  void begin(spirv::Code& code);
  spirv::Id define_end();

  FaultTable finish();

 private:
  uint32_t index_of(uint32_t number) const;
  /// Those that a record has room for.
  std::vector<Operand> shown(std::vector<Operand> operands);
  void record(spirv::Code& code, const PendingFaults::Fault& fault, spirv::Uint::Operand count);
  void end(spirv::Code& code);

  Runtime& runtime_;
  const CheckOptions& options_;
  const BlockFilter& filter_;
  bool is_muted_ = false;
  uint32_t reports_ = 0;
  FaultTable table_;
  std::optional<PendingFaults> pending_;
  std::map<uint32_t, spirv::Id> bit_words_;
  /// The largest magnitude that was screened.
  spirv::Id largest_;
  std::set<WordOrigin> screened_;
  TaintTracker::Sources marked_values_{.trusts_tests = true};
  std::array<uint32_t, 3> marks_{};
  spirv::Id reached_ = 0;
  spirv::Id reporting_, marked_site_, found_, has_origin_;
  std::map<std::pair<size_t, bool>, spirv::Id> recorders_;
};

/// The position at which to report on an output: its last store, or else the shader's end.
uint32_t last_write_of(const Runtime& runtime, const Runtime::Entry& entry, spirv::Id output);

}  // namespace shaderprobe
