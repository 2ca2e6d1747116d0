#pragma once

#include <compare>
#include <functional>
#include <vector>

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// The instructions from `begin` up to `end`, which control enters only at the one and leaves only
/// at the other. So a branch can go around them. Both are places where code may be inserted.
struct CodeSpan {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool contains(uint32_t position) const { return position >= begin && position < end; }
  bool contains(const CodeSpan& other) const { return other.begin >= begin && other.end <= end; }
  auto operator<=>(const CodeSpan&) const = default;
};
/// In order, and apart from each other.
using CodeSpans = std::vector<CodeSpan>;

bool contains(const CodeSpans& spans, uint32_t position);

/// Whether the instruction does work in its block, unlike a branch, a phi or a note.
bool is_block_work(const spirv::Module& module, uint32_t position);

/// Covers the work that `is_wanted` accepts with as few spans as it can, and no other work. It
/// cannot cover what lies in a loop's header block, which must stay whole.
CodeSpans find_spans(const spirv::Module& module, const spirv::Function& function,
                     const std::function<bool(uint32_t position)>& is_wanted);

/// Whether the spans of one lie within the other's wherever the two meet.
bool can_nest(const CodeSpans& outer, const CodeSpans& inner);

const spirv::Function& function_at(const spirv::Module& module, uint32_t position);
/// The index of the block that holds `position`.
uint32_t block_at(const spirv::Function& function, uint32_t position);

}  // namespace shaderprobe
