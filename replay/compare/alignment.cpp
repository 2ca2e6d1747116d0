#include "replay/compare/alignment.h"

#include <algorithm>
#include <tuple>

namespace shaderprobe {

/// Of the table with which one group is aligned. Beyond it, the group goes by order alone.
constexpr size_t kMaxAlignmentCells = size_t{1} << 24;

void align(const MatchGroup& group, const Likeness& likeness, Matches& matches) {
  const bool has_grown = group[1].size() > group[0].size();
  const std::vector<size_t>& few = group[has_grown ? 0 : 1];
  const std::vector<size_t>& many = group[has_grown ? 1 : 0];
  size_t spare = many.size() - few.size();
  if (few.size() * (spare + 1) > kMaxAlignmentCells) spare = 0;
  const auto pair_of = [&](size_t i, size_t skipped) {
    return has_grown ? std::pair(few[i], many[i + skipped]) : std::pair(many[i + skipped], few[i]);
  };

  // The most that few[i] and those after it can score, once `skipped` of `many` are passed over.
  std::vector<float> table((few.size() + 1) * (spare + 1));
  const auto best = [&](size_t i, size_t skipped) -> float& {
    return table[i * (spare + 1) + skipped];
  };
  for (size_t i = few.size(); spare > 0 && i-- > 0;) {
    for (size_t skipped = spare + 1; skipped-- > 0;) {
      const float paired = std::apply(likeness, pair_of(i, skipped)) + best(i + 1, skipped);
      best(i, skipped) = skipped < spare ? std::max(paired, best(i, skipped + 1)) : paired;
    }
  }
  for (size_t i = 0, skipped = 0; i < few.size(); ++i) {
    while (skipped < spare && std::apply(likeness, pair_of(i, skipped)) + best(i + 1, skipped) <
                                  best(i, skipped + 1)) {
      ++skipped;
    }
    const auto [old, now] = pair_of(i, skipped);
    matches[now] = old;
  }
}

}  // namespace shaderprobe
