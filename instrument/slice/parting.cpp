#include "instrument/slice/parting.h"

#include <algorithm>
#include <cmath>

namespace shaderprobe {
namespace {

bool are_equal(const FlowNode& one, const FlowNode& other) {
  return one.value && other.value &&
         (*one.value == *other.value || (std::isnan(*one.value) && std::isnan(*other.value)));
}

/// For each item, the one of the other run that has its key and as many such before it, or kNone.
template <class Item, class Key>
std::vector<uint32_t> counterparts_in(const std::vector<Item>& own, const std::vector<Item>& other,
                                      const Key& key_of) {
  std::map<std::invoke_result_t<Key, Item>, std::vector<uint32_t>> waiting;
  for (size_t i = other.size(); i-- > 0;)
    waiting[key_of(other[i])].push_back(static_cast<uint32_t>(i));
  std::vector<uint32_t> found(own.size(), kNone);
  for (size_t i = 0; i < own.size(); ++i) {
    std::vector<uint32_t>& left = waiting[key_of(own[i])];
    if (left.empty()) continue;
    found[i] = left.back();
    left.pop_back();
  }
  return found;
}

bool is_at_same_place(const FlowAccess& one, const FlowAccess& other) {
  return one.name == other.name && one.element == other.element && one.lod == other.lod &&
         one.coordinate == other.coordinate;
}

/// Walks back from one run's values, through all that the other run does not have alike.
void add_parted_reads(const DataFlow& own, const DataFlow& other, const FlowNodes& values,
                      bool is_first, std::map<uint32_t, PartedRead>& found) {
  const std::vector<uint32_t> nodes =
      counterparts_in(own.nodes, other.nodes, [](const FlowNode& node) { return node.position; });
  // Inputs and specialisation constants have no position.
  const std::vector<uint32_t> accesses =
      counterparts_in(own.accesses, other.accesses, [](const FlowAccess& access) {
        return std::pair(access.position, access.position == kNone ? access.name : "");
      });
  std::vector<bool> is_reached(own.nodes.size());
  for (const uint32_t node : values) is_reached[node] = true;
  for (size_t index = own.nodes.size(); index-- > 0;) {
    const FlowNode& node = own.nodes[index];
    if (!is_reached[index]) continue;
    if (node.access != kNone && accesses[node.access] != kNone) {
      const FlowAccess& theirs = other.accesses[accesses[node.access]];
      if (node.component >= theirs.nodes.size()) continue;
      const FlowNode& read = other.nodes[theirs.nodes[node.component]];
      if (are_equal(node, read)) continue;
      PartedRead parted{{node.access, accesses[node.access]},
                        !is_at_same_place(own.accesses[node.access], theirs)};
      if (!is_first) std::swap(parted.access[0], parted.access[1]);
      if (node.value && read.value &&
          (!parted.has_moved || theirs.kind == FlowAccess::Kind::Buffer))
        found[parted.access[0]] = parted;
    } else if (node.position != kNone && nodes[index] != kNone &&
               are_equal(node, other.nodes[nodes[index]])) {
      continue;
    }
    for (const FlowNode::Edge& edge : node.edges) is_reached[edge.node] = true;
  }
}

}  // namespace

std::vector<PartedRead> find_parted_reads(const std::array<const DataFlow*, 2>& flows,
                                          const std::array<FlowNodes, 2>& values) {
  std::map<uint32_t, PartedRead> found;
  add_parted_reads(*flows[0], *flows[1], values[0], true, found);
  add_parted_reads(*flows[1], *flows[0], values[1], false, found);
  std::vector<PartedRead> reads;
  reads.reserve(found.size());
  for (const auto& [access, read] : found) reads.push_back(read);
  return reads;
}

}  // namespace shaderprobe
