#pragma once

#include "instrument/flow/spans.h"
#include "instrument/profile/profile.h"
#include "instrument/source/source_map.h"
#include "instrument/trace/filter.h"

namespace shaderprobe {

/// A function, a loop, a branch or some lines, as code that can be skipped or doubled.
struct ShaderPart {
  /// Not yet measured. It has a reason if it cannot be.
  Saving saving;
  CodeSpans spans;
};

/// The first of the lines. Throws InputError unless the entry point has code on one of them.
Location find_lines(const spirv::Module& module, const SourceMap& source,
                    const spirv::EntryPoint& entry, const LineSpan& lines);

/// Finds the parts of a shader whose saving is worth measuring. Its guesses of cost only choose
/// them, and are never shown.
class PartFinder {
 public:
  /// The arguments must outlive it.
  PartFinder(const spirv::Module& module, const SourceMap& source, const spirv::EntryPoint& entry,
             const ShaderProfile& profile);

  /// At most so many: functions, loops and branches, and also some lines and reads.
  std::vector<ShaderPart> costliest(size_t count) const;
  ShaderPart range(Location first, uint32_t last_line) const;

  /// A guess of the share of the shader's cost that so many runs of a block take, without its
  /// calls.
  double share_of_runs(uint32_t block_position, uint64_t runs) const;

 private:
  using Predicate = std::function<bool(uint32_t position)>;
  struct Guess {
    double share;
    Saving saving;
    Predicate holds;
  };

  void guess_costs();
  std::vector<Guess> guess_nodes() const;
  std::vector<Guess> guess_lines(Saving::Kind kind) const;
  Predicate code_of(const ProfileNode& node) const;
  ShaderPart part(Saving saving, const Predicate& holds) const;

  const spirv::Module& module_;
  const SourceMap& source_;
  const ShaderProfile& profile_;
  /// Callees first.
  std::vector<const spirv::Function*> functions_;
  /// By position, over all of its runs. A call has what its callee does.
  std::vector<double> costs_;
  double total_cost_ = 0;
};

}  // namespace shaderprobe
