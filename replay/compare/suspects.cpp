#include "replay/compare/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "instrument/compile/settings.h"
#include "replay/target/hash.h"

namespace shaderprobe {
namespace {

constexpr double kCostTolerance = 0.05;

std::vector<EventTraits> traits_in(const FrameFingerprint& frame) {
  std::vector<EventTraits> all;
  for (const EventFingerprint& event : frame.events) {
    EventTraits& traits = all.emplace_back(event.traits);
    Hash code, results, constants;
    std::string positions;
    for (const StageFingerprint& stage : event.stages) {
      EventTraits::Shader& shader =
          traits.shaders.emplace_back(EventTraits::Shader{stage.stage, stage.shader});
      code.add(stage.code);
      for (const auto& [tile, cell] : stage.tiles) {
        shader.invocations += cell.invocations;
        results.add(fmt::format("{} {} {},", tile, cell.sum, cell.invocations));
      }
      for (const uint32_t index : stage.constants) constants.add(frame.constants[index].value);
      if (stage.stage == Stage::Vertex) positions = results.text();
    }
    if (!event.runs_shaders()) continue;
    const std::string place = fmt::format("{}{}x{}", positions, event.width, event.height);
    traits.identities = {code.text() + results.text() + constants.text(),
                         code.text() + results.text(), code.text() + constants.text() + place,
                         code.text() + place};
  }
  return all;
}

void compare_constants(const Fingerprints& frames, const StageFingerprint& old,
                       const StageFingerprint& now, std::vector<Alteration>& found) {
  std::multimap<std::string_view, const std::string*> before;
  for (const uint32_t index : old.constants)
    before.emplace(frames[0]->constants[index].name, &frames[0]->constants[index].value);
  for (const uint32_t index : now.constants) {
    const auto& [name, value] = frames[1]->constants[index];
    const auto was = before.lower_bound(name);
    if (was == before.end() || was->first != name || (old.code != now.code && is_made_up(name)))
      continue;
    if (*was->second != value)
      found.push_back({Alteration::Kind::Constant, name, {*was->second, value}, now.stage});
    before.erase(was);
  }
}

/// Resources meet by their contents, and those that are left in their order.
void compare_given(const Fingerprints& frames, Suspect& suspect) {
  const bool has_other_constants =
      std::ranges::count(suspect.alterations, Alteration::Kind::Constant, &Alteration::kind) != 0;
  std::array left = {suspect.events[0]->given, suspect.events[1]->given};
  std::erase_if(left[1], [&](const EventFingerprint::Given& now) {
    const auto same = std::ranges::find(left[0], now.hash, &EventFingerprint::Given::hash);
    return same != left[0].end() && (left[0].erase(same), true);
  });
  for (const EventFingerprint::Given& now : left[1]) {
    const auto was = std::ranges::find(left[0], now.is_image, &EventFingerprint::Given::is_image);
    const auto name = frames[1]->names.find(now.resource);
    // Those constants would be enough to change their buffer.
    (now.is_uniform && has_other_constants ? suspect.ambient : suspect.alterations)
        .push_back({now.is_image ? Alteration::Kind::Texture : Alteration::Kind::Buffer,
                    name != frames[1]->names.end() ? name->second : "",
                    {was != left[0].end() ? dump("hash " + was->hash) : "null",
                     dump("hash " + now.hash)}});
    if (was != left[0].end()) left[0].erase(was);
  }
}

void compare_events(const Fingerprints& frames, Suspect& suspect) {
  const auto& [old, now] = suspect.events;
  std::vector<Alteration>& found = suspect.alterations;
  const bool is_draw = now->traits.kind == "draw" && now->traits.size.size() == 4;
  for (size_t axis = 0; axis < std::min<size_t>({old->traits.size.size(), now->traits.size.size(),
                                                 is_draw ? 2U : 3U});
       ++axis) {
    if (old->traits.size[axis] == now->traits.size[axis] || now->is_indirect) continue;
    found.push_back(
        {Alteration::Kind::Draw,
         is_draw ? axis == 0 ? "vertices" : "instances" : fmt::format("workgroups.{}", "xyz"[axis]),
         {dump(old->traits.size[axis]), dump(now->traits.size[axis])}});
  }
  for (size_t number = 0; number < kStageNames.size(); ++number) {
    const auto stage = static_cast<Stage>(number);
    std::array<std::vector<const StageFingerprint*>, 2> own;
    for (const size_t side : {0, 1}) {
      for (const StageFingerprint& each : suspect.events[side]->stages) {
        if (each.stage == stage) own[side].push_back(&each);
      }
    }
    for (size_t i = 0; i < std::max(own[0].size(), own[1].size()); ++i) {
      const StageFingerprint* was = i < own[0].size() ? own[0][i] : nullptr;
      const StageFingerprint* is = i < own[1].size() ? own[1][i] : nullptr;
      const bool has_both = was != nullptr && is != nullptr;
      suspect.differs |= !has_both || was->tiles != is->tiles;
      if (!has_both || was->code != is->code)
        found.push_back(
            {Alteration::Kind::Shader,
             (is != nullptr ? is : was)->shader,
             {was != nullptr ? dump(was->code) : "null", is != nullptr ? dump(is->code) : "null"},
             stage});
      if (has_both) compare_constants(frames, *was, *is, found);
    }
  }
  compare_given(frames, suspect);
}

/// Each shader without names has another for the same block.
std::string ambient_key(const Alteration& alteration) {
  const bool is_constant = alteration.kind == Alteration::Kind::Constant;
  return fmt::format("{} {} {}",
                     is_constant ? alteration.name.substr(alteration.name.rfind('.') + 1) : "",
                     alteration.values[0], alteration.values[1]);
}

/// An object's own constant may leave its other passes alone, so one witness is enough only if it
/// has the same shader.
void set_ambient_apart(std::vector<Suspect>& suspects) {
  constexpr size_t kWitnesses = 4;
  std::map<std::string, std::vector<std::string_view>> harmless;
  for (const Suspect& suspect : suspects) {
    if (suspect.differs || suspect.has_other_cost()) continue;
    for (const Alteration& alteration : suspect.alterations)
      harmless[ambient_key(alteration)].push_back(suspect.either().stages.back().code);
  }
  for (Suspect& suspect : suspects) {
    std::erase_if(suspect.alterations, [&](const Alteration& alteration) {
      const std::vector<std::string_view>& witnesses = harmless[ambient_key(alteration)];
      const bool is_ambient =
          alteration.kind != Alteration::Kind::Draw &&
          (witnesses.size() >= kWitnesses ||
           std::ranges::count(witnesses, suspect.either().stages.back().code) != 0);
      // A buffer that many share holds each one's own data, where a clock is the same to all.
      if (is_ambient)
        suspect.ambient.insert(alteration.kind == Alteration::Kind::Buffer ? suspect.ambient.begin()
                                                                           : suspect.ambient.end(),
                               alteration);
      return is_ambient;
    });
  }
}

/// Whether it has only gained or lost fragments, and gives the same wherever it has not.
bool is_only_covered_otherwise(const Suspect& suspect) {
  const auto& [old, now] = suspect.events;
  bool has_witness = false;
  for (const StageFingerprint& stage : now->stages) {
    const StageFingerprint* was = old->stage(stage.stage);
    if (was == nullptr || (stage.stage != Stage::Fragment && was->tiles != stage.tiles))
      return false;
    for (const auto& [tile, cell] : stage.tiles) {
      const auto before = was->tiles.find(tile);
      if (before == was->tiles.end() || before->second.invocations != cell.invocations) continue;
      if (before->second != cell) return false;
      has_witness |= stage.stage == Stage::Fragment;
    }
  }
  return has_witness;
}

/// An event that is gone stands behind the one that came before it.
std::vector<Suspect> in_one_order(const Fingerprints& frames, const Matches& matches) {
  std::vector<bool> is_taken(frames[0]->events.size());
  for (const std::optional<size_t> match : matches) {
    if (match) is_taken[*match] = true;
  }
  std::vector<Suspect> suspects;
  const auto add_gone = [&](size_t first) {
    for (size_t i = first; i < is_taken.size() && !is_taken[i]; ++i)
      suspects.push_back({{&frames[0]->events[i], nullptr}});
  };
  add_gone(0);
  for (size_t i = 0; i < matches.size(); ++i) {
    suspects.push_back(
        {{matches[i] ? &frames[0]->events[*matches[i]] : nullptr, &frames[1]->events[i]}});
    if (matches[i]) add_gone(*matches[i] + 1);
  }
  return suspects;
}

}  // namespace

DifferingEvent Suspect::summary() const {
  const EventFingerprint& event = either();
  DifferingEvent found{.kind = event.traits.kind, .marker = event.traits.marker};
  if (event.runs_shaders())
    found.shader = std::ranges::max(event.stages, {}, &StageFingerprint::stage).shader;
  for (const size_t side : {0, 1}) {
    if (events[side] == nullptr) continue;
    found.events[side] = events[side]->id;
    found.instructions[side] = events[side]->traits.instructions;
  }
  return found;
}

bool Suspect::has_other_cost() const {
  if (!is_paired()) return false;
  const auto [least, most] =
      std::minmax(events[0]->traits.instructions, events[1]->traits.instructions);
  return static_cast<double>(most - least) > kCostTolerance * static_cast<double>(least);
}

std::set<uint32_t> Suspect::differing_tiles() const {
  std::map<uint32_t, std::array<FingerprintCell, 2>> cells;
  for (const size_t side : {0, 1}) {
    if (events[side] == nullptr) continue;
    const StageFingerprint* last =
        events[side]->stage(events[side]->traits.kind == "draw" ? Stage::Fragment : Stage::Compute);
    // Without one, nothing says where it writes.
    for (uint32_t tile = 0; tile < kTilesAcross * kTilesAcross; ++tile) {
      if (last == nullptr) cells[tile][side].invocations = 1 + side;
      if (last != nullptr && last->tiles.contains(tile)) cells[tile][side] = last->tiles.at(tile);
    }
  }
  std::set<uint32_t> found;
  for (const auto& [tile, both] : cells) {
    if (both[0] != both[1]) found.insert(tile);
  }
  return found;
}

bool Suspect::seems_a_cause() const {
  if (!is_paired()) return differs;
  if (!differs && !has_other_cost()) return false;
  // A hash also changes with the parts that are never read.
  const auto is_a_hash = [](const Alteration& each) {
    return each.kind == Alteration::Kind::Buffer || each.kind == Alteration::Kind::Texture;
  };
  if (differs && is_downstream && std::ranges::all_of(alterations, is_a_hash) &&
      is_only_covered_otherwise(*this))
    return false;
  return !alterations.empty() || !is_downstream;
}

std::vector<Alteration> Suspect::likely_alterations() const {
  if (!is_paired())
    return {{Alteration::Kind::Draw,
             events[0] == nullptr ? "added" : "removed",
             {dump(events[0] != nullptr), dump(events[1] != nullptr)}}};
  if (!alterations.empty() || ambient.empty()) return alterations;
  return ambient[0].kind == Alteration::Kind::Buffer ? std::vector{ambient[0]} : ambient;
}

std::vector<Suspect> find_suspects(const Fingerprints& frames) {
  std::vector<Suspect> suspects =
      in_one_order(frames, pair_events(traits_in(*frames[0]), traits_in(*frames[1]), true));
  std::set<size_t> differing;
  for (size_t index = 0; index < suspects.size(); ++index) {
    Suspect& suspect = suspects[index];
    // Uploads come and go from frame to frame, and the events that read them tell whether it
    // matters.
    suspect.differs = !suspect.is_paired() && suspect.either().runs_shaders();
    if (suspect.is_paired() && suspect.events[0]->runs_shaders() &&
        suspect.events[1]->runs_shaders())
      compare_events(frames, suspect);
    if (suspect.differs) differing.insert(index);
  }
  set_ambient_apart(suspects);
  for (const size_t index : Reach(suspects, differing).readers)
    suspects[index].is_downstream = true;
  return suspects;
}

Reach::Reach(const std::vector<Suspect>& suspects, const std::set<size_t>& sources) {
  const auto note_writes = [&](size_t index, std::array<std::map<uint64_t, size_t>, 2>& firsts) {
    for (const size_t side : {0, 1}) {
      const EventFingerprint* event = suspects[index].events[side];
      for (const uint64_t resource : event != nullptr ? event->writes : std::vector<uint64_t>()) {
        size_t& first = firsts[side].try_emplace(resource, index).first->second;
        first = std::min(first, index);
      }
    }
  };
  for (size_t index = 0; index < suspects.size(); ++index) note_writes(index, first_writers_);
  // The second round is for what one frame leaves to the next.
  for (int round = 0; round < 2; ++round) {
    for (size_t index = 0; index < suspects.size(); ++index) {
      const Suspect& suspect = suspects[index];
      const bool is_fed = feeds(suspect, index);
      if (is_fed) readers.insert(index);
      if (sources.contains(index) ||
          (is_fed && (suspect.differs || !suspect.either().runs_shaders())))
        note_writes(index, resources);
    }
  }
}

bool Reach::has_reached(size_t side, uint64_t resource, size_t reader) const {
  const auto found = resources[side].find(resource);
  return found != resources[side].end() &&
         (found->second < reader || reader < first_writers_[side].at(resource));
}

bool Reach::feeds(const Suspect& suspect, size_t index) const {
  for (const size_t side : {0, 1}) {
    const EventFingerprint* event = suspect.events[side];
    const auto is_reached = [&](uint64_t resource) { return has_reached(side, resource, index); };
    if (event != nullptr && std::ranges::any_of(event->reads, is_reached)) return true;
    if (event == nullptr || !suspect.is_paired() || std::ranges::none_of(event->tested, is_reached))
      continue;
    // A test changes which fragments run, and not what they compute.
    const StageFingerprint* own = event->stage(Stage::Fragment);
    const StageFingerprint* other = suspect.events[1 - side]->stage(Stage::Fragment);
    if (own != nullptr && other != nullptr &&
        std::ranges::any_of(own->tiles, [&](const auto& tile) {
          return !other->tiles.contains(tile.first) ||
                 other->tiles.at(tile.first).invocations != tile.second.invocations;
        }))
      return true;
  }
  return false;
}

}  // namespace shaderprobe
