#pragma once

#include "instrument/check/pending_faults.h"
#include "instrument/check/table.h"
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

  /// Whether the invocation has reported where a NaN or an infinity came from.
  spirv::Bool has_origin(spirv::Code& code) const { return code.load_bool(has_origin_); }

  /// For the wrapper: before the shader, and the function to call at its ends.
  void begin(spirv::Code& code);
  spirv::Id define_end();

  FaultTable finish();

 private:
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
  spirv::Id reporting_, marked_site_, found_, has_origin_;
  std::map<std::pair<size_t, bool>, spirv::Id> recorders_;
};

}  // namespace shaderprobe
