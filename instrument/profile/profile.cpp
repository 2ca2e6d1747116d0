#include "instrument/profile/profile.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace shaderprobe {
namespace {

void merge(ProfileNode& into, const ProfileNode& node) {
  into.calls += node.calls;
  into.iterations += node.iterations;
  into.self += node.self;
  into.total += node.total;
}

/// Merges the nodes that stand for the same function, or for the same loop or branch.
std::vector<ProfileNode> flatten(std::vector<ProfileNode> tree, bool functions) {
  for (size_t index = tree.size(); functions && index-- > 0;) {
    if (!tree[index].is_function()) tree[tree[index].parent].self += tree[index].self;
  }
  std::vector<ProfileNode> flat;
  std::map<std::pair<std::string, Location>, size_t> places;
  for (ProfileNode& node : tree) {
    if (node.is_function() != functions) continue;
    node.parent = kNone;
    const auto [place, is_new] = places.try_emplace({node.name, node.location}, flat.size());
    if (is_new) {
      flat.push_back(std::move(node));
    } else {
      merge(flat[place->second], node);
    }
  }
  std::ranges::stable_sort(flat, std::greater(),
                           [](const ProfileNode& node) { return node.total.weight(); });
  return flat;
}

}  // namespace

double Ticks::mean() const {
  if (repeats.empty()) return 0;
  return std::reduce(repeats.begin(), repeats.end()) / static_cast<double>(repeats.size());
}

double Ticks::spread() const {
  const double middle = mean();
  if (repeats.size() < 2 || middle <= 0) return 0;
  double squares = 0;
  for (const double repeat : repeats) squares += (repeat - middle) * (repeat - middle);
  return std::sqrt(squares / static_cast<double>(repeats.size() - 1)) / middle;
}

Ticks& Ticks::operator+=(const Ticks& other) {
  repeats.resize(std::max(repeats.size(), other.repeats.size()));
  for (size_t i = 0; i < other.repeats.size(); ++i) repeats[i] += other.repeats[i];
  return *this;
}

double Cost::weight() const {
  for (const Ticks& of_clock : ticks) {
    if (of_clock.measured()) return of_clock.mean();
  }
  return static_cast<double>(instructions);
}

std::optional<double> Cost::lane_use() const {
  if (lanes == 0) return std::nullopt;
  return static_cast<double>(instructions) / static_cast<double>(lanes);
}

Cost& Cost::operator+=(const Cost& other) {
  instructions += other.instructions;
  lanes += other.lanes;
  for (size_t clock = 0; clock < ticks.size(); ++clock) ticks[clock] += other.ticks[clock];
  return *this;
}

RunCounts ShaderProfile::counts_at(uint32_t position) const {
  const auto next = runs.upper_bound(position);
  return next == runs.begin() ? RunCounts() : std::prev(next)->second;
}

const Saving* ShaderProfile::saving_of(const ProfileNode& node) const {
  const auto found = std::ranges::find_if(savings, [&](const Saving& saving) {
    return saving.method && saving.kind < Saving::Kind::Line && saving.name == node.name &&
           saving.location == node.location;
  });
  return found == savings.end() ? nullptr : &*found;
}

const Saving* ShaderProfile::saving_of(Location line) const {
  const Saving* best = nullptr;
  for (const Saving& saving : savings) {
    const bool is_of_a_line = saving.kind >= Saving::Kind::Line && saving.last_line <= line.line;
    if (saving.method && is_of_a_line && saving.location == line &&
        (best == nullptr || best->kind == Saving::Kind::Read))
      best = &saving;
  }
  return best;
}

std::optional<double> Timers::ticks_per_probe(size_t timer) const {
  if (probes(timer) == 0) return std::nullopt;
  return static_cast<double>(sums_[2 * timer]) / static_cast<double>(probes(timer));
}

ProfileBuilder::ProfileBuilder(Stage stage, const ProfileTable& table,
                               std::vector<uint64_t> counters)
    : stage_(stage), table_(table), counters_(std::move(counters)) {
  counters_.resize(table.counters);
  for (const Region& region : table.regions) costs_.push_back({sum(region.instructions)});
}

uint64_t ProfileBuilder::sum(const Terms& terms) const {
  uint64_t total = 0;
  for (const Term& term : terms)
    total += counters_[term.counter] * static_cast<uint64_t>(term.weight);
  return total;
}

uint64_t ProfileBuilder::invocations() const {
  uint64_t total = 0;
  for (const Region& region : table_.regions) {
    if (region.parent == kNone) total += sum(region.entries);
  }
  return total;
}

void ProfileBuilder::set_lanes(std::vector<uint64_t> lanes) {
  lanes_ = std::move(lanes);
  // With a race, the two replays may have run other code. No code has fewer lanes than hits.
  for (size_t counter = 0; counter < lanes_.size(); ++counter)
    lanes_[counter] = counters_[counter] == 0 ? 0 : std::max(lanes_[counter], counters_[counter]);
  for (size_t region = 0; region < costs_.size(); ++region) {
    for (const Term& term : table_.regions[region].instructions)
      costs_[region].lanes += lanes_at(term.counter) * static_cast<uint64_t>(term.weight);
  }
}

/// A lane's clock runs on while it waits at a branch for the others. That time is the subgroup's,
/// and belongs to the code that the others are running. So a region's time, with its children's, is
/// scaled up from the lanes that entered it to all of the subgroup's, at its parent's expense.
void ProfileBuilder::charge_idle_lanes(std::vector<double>& times) const {
  const std::vector<Region>& regions = table_.regions;
  const auto lane_use = [&](uint32_t region) {
    const uint32_t counter = regions[region].entry_counter;
    return lanes_at(counter) == 0
               ? 1
               : static_cast<double>(counters_[counter]) / static_cast<double>(lanes_[counter]);
  };
  for (size_t region = times.size(); region-- > 0;) {
    if (regions[region].parent != kNone) times[regions[region].parent] += times[region];
  }
  std::vector<double> of_children(times.size());
  std::vector<uint32_t> roots(times.size());
  for (uint32_t region = 0; region < times.size(); ++region) {
    const uint32_t parent = regions[region].parent;
    roots[region] = parent == kNone ? region : roots[parent];
    if (parent != kNone)
      of_children[parent] += times[region] *= lane_use(roots[region]) / lane_use(region);
  }
  // Children cannot take longer than their parent, though lanes that end early make it seem so.

  std::vector<double> totals = times;
  for (uint32_t region = 0; region < times.size(); ++region) {
    const uint32_t parent = regions[region].parent;
    if (parent != kNone && of_children[parent] > totals[parent])
      totals[region] *= totals[parent] / of_children[parent];
    times[region] = std::max(totals[region] - of_children[region], 0.0);
  }
}

double ProfileBuilder::add_times(Clock clock, const Timers& timers,
                                 std::optional<double> reference) {
  const double empty = timers.ticks_per_probe(kEmptyProbeTimer).value_or(0);
  std::vector<std::optional<double>> times(costs_.size());
  double total = 0;
  double instructions = 0;
  for (size_t region = 0; region < times.size(); ++region) {
    const std::optional<double> interval = timers.ticks_per_probe(kFirstRegionTimer + region);
    if (!interval) continue;
    const auto probes = static_cast<double>(sum(table_.regions[region].clock_reads));
    total += *(times[region] = std::max(*interval - empty, 0.0) * probes);
    instructions += static_cast<double>(costs_[region].instructions);
  }
  // What the sample missed is rare, and is taken to cost as much for each instruction as the rest.
  const double rate = total / std::max(instructions, 1.0);
  std::vector<double> charged;
  for (size_t region = 0; region < times.size(); ++region) {
    charged.push_back(
        times[region].value_or(rate * static_cast<double>(costs_[region].instructions)));
    if (!times[region]) total += charged.back();
  }
  if (!lanes_.empty()) charge_idle_lanes(charged);
  const double expected = reference.value_or(0) * static_cast<double>(invocations());
  const double distortion = expected > 0 && total > 0 ? total / expected : 1;
  for (size_t region = 0; region < times.size(); ++region) {
    costs_[region].ticks[static_cast<size_t>(clock)].repeats.push_back(charged[region] /
                                                                       distortion);
  }
  return distortion;
}

std::vector<ProfileNode> ProfileBuilder::tree() const {
  std::vector<ProfileNode> nodes;
  std::vector<uint32_t> node_of(table_.regions.size(), kNone);
  std::map<std::tuple<uint32_t, std::string, Location>, uint32_t> places;
  std::vector<bool> ran(table_.regions.size());
  for (size_t index = ran.size(); index-- > 0;) {
    const Region& region = table_.regions[index];
    ran[index] = ran[index] || costs_[index].instructions > 0;
    if (ran[index] && region.parent != kNone) ran[region.parent] = true;
  }
  for (size_t index = 0; index < table_.regions.size(); ++index) {
    const Region& region = table_.regions[index];
    if (!ran[index]) continue;
    const uint32_t parent = region.parent == kNone ? kNone : node_of[region.parent];
    const auto [place, is_new] =
        places.try_emplace({parent, region.name, region.location}, nodes.size());
    if (is_new) {
      nodes.push_back({region.kind, region.name, region.location, parent,
                       region.is_function() ? region.name : nodes[parent].function});
    }
    node_of[index] = place->second;
    merge(nodes[place->second], {.calls = sum(region.entries),
                                 .iterations = sum(region.iterations),
                                 .self = costs_[index],
                                 .total = costs_[index]});
  }
  for (size_t index = nodes.size(); index-- > 0;) {
    if (nodes[index].parent != kNone) nodes[nodes[index].parent].total += nodes[index].total;
  }
  return nodes;
}

/// A line that spans several blocks, as the head of a for loop does, counts as its busiest one.
std::vector<LineCost> ProfileBuilder::lines() const {
  std::map<std::pair<Location, uint32_t>, uint64_t> copies;
  std::map<Location, LineCost> merged;
  for (const LineCounter& line : table_.lines) {
    const uint64_t count = counters_[line.counter];
    uint64_t& hits = copies[{line.location, line.copy}];
    LineCost& sums = merged.try_emplace(line.location, LineCost{line.location}).first->second;
    sums.hits += std::max(hits, count) - hits;
    hits = std::max(hits, count);
    sums.cost += {.instructions = count * line.instructions,
                  .lanes = lanes_at(line.counter) * line.instructions};
    sums.texture_reads += count * line.texture_reads;
    sums.buffer_reads += count * line.buffer_reads;
  }
  std::vector<LineCost> result;
  result.reserve(merged.size());
  for (const auto& [location, line] : merged) result.push_back(line);
  return result;
}

std::vector<BranchCounts> ProfileBuilder::branches() const {
  std::map<std::pair<Location, uint32_t>, BranchCounts> merged;
  for (const BranchCounter& branch : table_.branches) {
    BranchCounts& counts = merged[{branch.location, branch.instruction}];
    counts.location = branch.location;
    counts.hits += counters_[branch.counter];
    if (branch.taken != kNone) counts.taken = counts.taken.value_or(0) + counters_[branch.taken];
    if (branch.divergent != kNone) {
      counts.divergent = counts.divergent.value_or(0) + counters_[branch.divergent];
    }
  }
  std::vector<BranchCounts> result;
  for (const auto& [key, counts] : merged) {
    if (counts.hits > 0) result.push_back(counts);
  }
  return result;
}

ShaderProfile ProfileBuilder::finish() const {
  const std::vector<ProfileNode> nodes = tree();
  ShaderProfile profile{
      stage_,  table_.source, invocations(), nodes, flatten(nodes, true), flatten(nodes, false),
      lines(), branches()};
  for (const RunCounter& run : table_.runs) {
    profile.runs[run.position].hits += counters_[run.counter];
    profile.runs[run.position].lanes += lanes_at(run.counter);
  }
  return profile;
}

}  // namespace shaderprobe
