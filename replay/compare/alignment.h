// Pairs the items of two lists, such as the events of two captures.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace shaderprobe {

/// For each item of the new list, the index of its counterpart in the old one, if it has any.
using Matches = std::vector<std::optional<size_t>>;
/// Indices into the old list, and into the new one.
using MatchGroup = std::array<std::vector<size_t>, 2>;
using Likeness = std::function<float(size_t old, size_t now)>;

/// Gives each of the shorter list a partner in the longer, in order, with the greatest likeness.
void align(const MatchGroup& group, const Likeness& likeness, Matches& matches);

/// The items that are still unmatched, by their key. An empty key is none.
template <class Item, class Key>
std::map<std::string, MatchGroup> unmatched_groups(const std::vector<Item>& old,
                                                   const std::vector<Item>& now,
                                                   const Matches& matches, const Key& key_of) {
  std::vector<bool> is_taken(old.size());
  std::map<std::string, MatchGroup> groups;
  for (size_t i = 0; i < now.size(); ++i) {
    if (matches[i]) is_taken[*matches[i]] = true;
    if (!matches[i]) groups[key_of(now[i])][1].push_back(i);
  }
  for (size_t i = 0; i < old.size(); ++i) {
    if (!is_taken[i]) groups[key_of(old[i])][0].push_back(i);
  }
  groups.erase("");
  return groups;
}

}  // namespace shaderprobe
