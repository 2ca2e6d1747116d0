#include "instrument/flow/spans.h"

#include <algorithm>

#include "instrument/source/source_map.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

class SpanFinder {
 public:
  SpanFinder(const Module& module, const Function& function,
             const std::function<bool(uint32_t)>& is_wanted)
      : module_(module), blocks_(function.blocks), function_(function) {
    for (const Block& block : blocks_) {
      edges_.push_back({block.predecessors, block.successors});
      for (uint32_t position = block.body; position < block.tail; ++position) {
        if (is_block_work(module, position)) work_.push_back({position, is_wanted(position)});
      }
    }
    // A construct's header and its merge and continue blocks stay on one side of a span's ends.
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index].tail == blocks_[index].terminator) continue;
      tie(index, module[blocks_[index].tail][kMergeBlock]);
      if (is_loop_header(index)) tie(index, module[blocks_[index].tail][kContinueBlock]);
    }
  }

  CodeSpans run() const {
    CodeSpans spans;
    for (size_t next = 0; next < work_.size();) {
      if (!work_[next].is_wanted) {
        ++next;
        continue;
      }
      size_t stop = next;
      while (stop < work_.size() && work_[stop].is_wanted) ++stop;
      const uint32_t limit = stop < work_.size() ? work_[stop].position : function_.last;
      while (next < stop) {
        const uint32_t floor = std::max(next == 0 ? 0 : work_[next - 1].position + 1,
                                        spans.empty() ? 0 : spans.back().end);
        const CodeSpan span = longest_span(work_[next].position, floor, limit);
        if (span.end != 0) spans.push_back(span);
        next = std::max(next + 1, work_before(span.end));
      }
    }
    return spans;
  }

 private:
  struct Edges {
    std::vector<uint32_t> from, to;
  };
  struct Work {
    uint32_t position;
    bool is_wanted;
  };

  void tie(uint32_t header, Id label) {
    const auto found = function_.block_index.find(label);
    if (found == function_.block_index.end()) return;
    edges_[header].to.push_back(found->second);
    edges_[found->second].from.push_back(header);
  }

  bool is_loop_header(uint32_t index) const {
    return module_[blocks_[index].tail].op() == Op::OpLoopMerge;
  }

  size_t work_before(uint32_t position) const {
    return std::ranges::lower_bound(work_, position, {}, &Work::position) - work_.begin();
  }

  /// Of the spans within `floor` and `limit` that start with the work at `first`, the shortest that
  /// holds the most work. To hold a whole loop or branch, it must begin in an earlier block.
  CodeSpan longest_span(uint32_t first, uint32_t floor, uint32_t limit) const {
    CodeSpan best;
    size_t covered = work_before(first);
    for (uint32_t index = block_at(function_, first) + 1; index-- > 0;) {
      const uint32_t begin = std::min(first, blocks_[index].tail);
      if (begin < floor) break;
      if (is_loop_header(index)) continue;
      for (const uint32_t last : closing_blocks(index, limit)) {
        const size_t reach = work_before(std::min(limit, blocks_[last].tail));
        if (reach <= covered) continue;
        covered = reach;
        best = {begin, std::max(work_[reach - 1].position + 1, blocks_[last].body)};
      }
    }
    return best;
  }

  /// The blocks before `limit` in which a span may end that begins in the block `first`.
  std::vector<uint32_t> closing_blocks(uint32_t first, uint32_t limit) const {
    std::vector<uint32_t> found = {first};
    uint32_t needed = first;
    for (uint32_t last = first + 1; last < blocks_.size() && blocks_[last].body <= limit; ++last) {
      const Op left_by = module_[blocks_[last - 1].terminator].op();
      if (blocks_[last - 1].successors.empty() && left_by != Op::OpUnreachable) break;
      const Edges& previous = edges_[last - 1];
      if (std::ranges::any_of(previous.to, [&](uint32_t to) { return to <= first; }) ||
          std::ranges::any_of(edges_[last].from, [&](uint32_t from) { return from < first; }))
        break;
      for (const uint32_t to : previous.to) needed = std::max(needed, to);
      for (const uint32_t from : edges_[last].from) needed = std::max(needed, from + 1);
      if (needed <= last && !is_loop_header(last) && !blocks_[last].predecessors.empty())
        found.push_back(last);
    }
    return found;
  }

  const Module& module_;
  const std::vector<Block>& blocks_;
  const Function& function_;
  std::vector<Edges> edges_;
  std::vector<Work> work_;
};

}  // namespace

bool contains(const CodeSpans& spans, uint32_t position) {
  const auto next = std::ranges::upper_bound(spans, position, {}, &CodeSpan::end);
  return next != spans.end() && next->contains(position);
}

bool is_block_work(const Module& module, uint32_t position) {
  const Op op = module[position].op();
  return is_executed(module, module[position]) && (op < Op::OpBranch || op > Op::OpUnreachable) &&
         op != Op::OpTerminateInvocation;
}

CodeSpans find_spans(const Module& module, const Function& function,
                     const std::function<bool(uint32_t)>& is_wanted) {
  return SpanFinder(module, function, is_wanted).run();
}

bool can_nest(const CodeSpans& outer, const CodeSpans& inner) {
  return std::ranges::all_of(outer, [&](const CodeSpan& one) {
    return std::ranges::all_of(inner, [&](const CodeSpan& other) {
      return other.end <= one.begin || other.begin >= one.end || one.contains(other);
    });
  });
}

const Function& function_at(const Module& module, uint32_t position) {
  return *std::ranges::lower_bound(module.functions(), position, {}, &Function::last);
}

uint32_t block_at(const Function& function, uint32_t position) {
  const auto next = std::ranges::upper_bound(function.blocks, position, {}, &Block::first);
  return static_cast<uint32_t>(next - function.blocks.begin() - 1);
}

}  // namespace shaderprobe
