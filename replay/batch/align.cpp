#include "replay/batch/align.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace shaderprobe::batch {
namespace {

/// Of the table of a group's pairings. Beyond it, what is left of the group goes by order alone.
constexpr size_t kMostCells = size_t{1} << 25;

struct Member {
  size_t index;
  std::array<size_t, 4> traits;
};
using Group = std::vector<Member>;
using Pairs = std::vector<std::optional<size_t>>;

std::map<std::string, Group> groups_of(const Json& events) {
  std::map<std::string, Group> groups;
  for (size_t index = 0; index < events.size(); ++index) {
    const Json& event = events.at(index);
    std::string shaders, invocations;
    for (const Json& shader : event.at("shaders")) {
      shaders += dump(shader.at("name"));
      invocations += dump(shader.at("invocations")) + ' ';
    }
    const std::hash<std::string> hash;
    groups[dump(event.at("marker")) + dump(event.at("kind"))].push_back(
        {index,
         {hash(shaders), hash(dump(event.at("size"))), hash(invocations),
          hash(dump(event.at("instructions")))}});
  }
  return groups;
}

uint32_t likeness(const Member& a, const Member& b) {
  uint32_t score = 1;
  for (size_t i = 0; i < a.traits.size(); ++i) score += a.traits[i] == b.traits[i] ? 2 : 0;
  return score;
}

/// The pairing in order with the greatest sum of likeness.
void pair_best(std::span<const Member> old, std::span<const Member> now, Pairs& pairs) {
  const size_t width = now.size() + 1;
  std::vector<uint32_t> best((old.size() + 1) * width);
  const auto paired = [&](size_t i, size_t j) {
    return likeness(old[i], now[j]) + best[(i + 1) * width + j + 1];
  };
  for (size_t i = old.size(); i-- > 0;) {
    for (size_t j = now.size(); j-- > 0;)
      best[i * width + j] =
          std::max({paired(i, j), best[(i + 1) * width + j], best[i * width + j + 1]});
  }
  for (size_t i = 0, j = 0; i < old.size() && j < now.size();) {
    if (best[i * width + j] == paired(i, j)) {
      pairs[now[j++].index] = old[i++].index;
    } else {
      ++(best[i * width + j] == best[(i + 1) * width + j] ? i : j);
    }
  }
}

void pair_group(std::span<const Member> old, std::span<const Member> now, Pairs& pairs) {
  while (!old.empty() && !now.empty() && old.back().traits == now.back().traits) {
    pairs[now.back().index] = old.back().index;
    old = old.first(old.size() - 1);
    now = now.first(now.size() - 1);
  }
  while (!old.empty() && !now.empty() &&
         (old[0].traits == now[0].traits || old.size() * now.size() > kMostCells)) {
    pairs[now[0].index] = old[0].index;
    old = old.subspan(1);
    now = now.subspan(1);
  }
  pair_best(old, now, pairs);
}

}  // namespace

std::vector<std::optional<size_t>> align_events(const Json& before, const Json& after) {
  Pairs pairs(after.size());
  std::map<std::string, Group> old = groups_of(before);
  for (const auto& [key, group] : groups_of(after)) pair_group(old[key], group, pairs);
  return pairs;
}

}  // namespace shaderprobe::batch
