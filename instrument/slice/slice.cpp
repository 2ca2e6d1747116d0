#include "instrument/slice/slice.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace shaderprobe {
namespace {

constexpr float kOutside = -1;

/// By node: its weight in the root, or kOutside if the root does not depend on it.
std::vector<float> weights_in(const DataFlow& flow, uint32_t root) {
  std::vector<float> weights(flow.nodes.size(), kOutside);
  weights[root] = 1;
  for (uint32_t node = root + 1; node-- > 0;) {
    if (weights[node] == kOutside) continue;
    for (const auto& [operand, weight] : flow.nodes[node].edges)
      weights[operand] = std::min(std::max(weights[operand], 0.0F) + weights[node] * weight, 1.0F);
  }
  return weights;
}

bool is_nan(const FlowNode& node) {
  return node.value && std::isnan(*node.value);
}

/// Starts from the last NaN that has a part in the value, since a clamp may have ended it.
std::optional<uint32_t> find_nan(const DataFlow& flow, const std::vector<float>& weights) {
  std::optional<uint32_t> found;
  for (uint32_t node = 0; node < flow.nodes.size(); ++node) {
    if (weights[node] > 0 && is_nan(flow.nodes[node])) found = node;
  }
  // The walk does not know all values, so it looks through those that it lacks.
  std::set<uint32_t> pending;
  if (found) pending.insert(*found);
  while (!pending.empty()) {
    const uint32_t node = pending.extract(std::prev(pending.end())).value();
    if (is_nan(flow.nodes[node])) found = node;
    for (const auto& [operand, weight] : flow.nodes[node].edges) {
      if (is_nan(flow.nodes[operand]) || (weight > 0 && !flow.nodes[operand].value))
        pending.insert(operand);
    }
  }
  return found;
}

void note_nan(Slice& slice, const DataFlow& flow, uint32_t origin) {
  const FlowNode& node = flow.nodes[origin];
  slice.nan_origin = node.position;
  if (node.access != kNone) return;
  std::set<uint32_t> seen;
  const std::function<void(uint32_t)> add_operands = [&](uint32_t of) {
    for (const auto& [operand, weight] : flow.nodes[of].edges) {
      const FlowNode& own = flow.nodes[operand];
      if (weight == 0 || !seen.insert(operand).second) continue;
      if (own.value) slice.nan_operands.push_back(*own.value);
      if (!own.value && own.position == node.position) add_operands(operand);
    }
  };
  add_operands(origin);
}

/// `channels` has the weights in each of the value's nodes.
void add_reads(Slice& slice, const DataFlow& flow, const std::vector<std::vector<float>>& channels,
               uint32_t nan_access) {
  struct Merged {
    Slice::Read read;
    /// By component, and then by channel.
    std::vector<std::vector<double>> weights;
  };
  std::map<std::tuple<std::string, std::vector<double>, std::optional<double>>, Merged> all;
  for (uint32_t index = 0; index < flow.accesses.size(); ++index) {
    const FlowAccess& access = flow.accesses[index];
    for (size_t component = 0; !access.is_store && component < access.nodes.size(); ++component) {
      const uint32_t node = access.nodes[component];
      for (size_t channel = 0; flow.nodes[node].access == index && channel < channels.size();
           ++channel) {
        if (channels[channel][node] == kOutside) continue;
        Merged& own = all.try_emplace({access.name, access.coordinate, access.lod}, Merged{{index}})
                          .first->second;
        own.weights.resize(std::max(own.weights.size(), access.nodes.size()),
                           std::vector<double>(channels.size()));
        own.weights[component][channel] += channels[channel][node];
        own.read.has_nan |= index == nan_access;
      }
    }
  }
  const auto count = static_cast<double>(channels.size());
  for (auto& [key, own] : all) {
    for (std::vector<double>& weights : own.weights) {
      for (double& weight : weights) own.read.weight += (weight = std::min(weight, 1.0)) / count;
      own.read.hue += (std::ranges::max(weights) - std::ranges::min(weights)) / count;
    }
    // One number that goes to one channel is no colour.
    own.read.hue = own.weights.size() < 3 ? 0 : std::min(own.read.hue, 1.0);
    own.read.weight = std::min(own.read.weight, 1.0);
    slice.reads.push_back(own.read);
  }
  std::ranges::sort(slice.reads, std::greater(),
                    [](const Slice::Read& read) { return std::pair(read.rank(), ~read.access); });
}

}  // namespace

Slice slice_of(const DataFlow& flow, const SourceMap& source, const FlowNodes& value) {
  std::vector<std::vector<float>> channels;
  std::vector<float> most(flow.nodes.size(), kOutside);
  for (const uint32_t root : value) {
    const std::vector<float>& weights = channels.emplace_back(weights_in(flow, root));
    for (size_t node = 0; node < most.size(); ++node)
      most[node] = std::max(most[node], weights[node]);
  }
  Slice slice;
  const std::optional<uint32_t> nan = find_nan(flow, most);
  if (nan) note_nan(slice, flow, *nan);
  add_reads(slice, flow, channels, nan ? flow.nodes[*nan].access : kNone);

  std::map<Location, size_t> listed;
  for (size_t node = 0; node < most.size(); ++node) {
    const uint32_t position = flow.nodes[node].position;
    if (most[node] == kOutside || position == kNone || !source.places[position].has_own_line)
      continue;
    const auto [at, is_new] =
        listed.try_emplace(source.places[position].location, slice.statements.size());
    if (is_new) slice.statements.push_back({at->first});
    slice.statements[at->second].weight =
        std::max<double>(slice.statements[at->second].weight, most[node]);
  }
  return slice;
}

}  // namespace shaderprobe
