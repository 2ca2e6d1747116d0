#include "replay/compare/fingerprint.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/history/texel.h"
#include "replay/target/hash.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kMostFineCells = uint64_t{1} << 24;

template <class Item>
std::string hash_of_items(const std::vector<Item>& items) {
  return Hash()
      .add({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)})
      .text();
}

Provenance probe_fingerprints(Session& session, EventRange events,
                              const std::function<FingerprintPart(const StageSetup&)>& grid_of,
                              const std::function<void(const StageSetup&, const Records&)>& visit) {
  const ProbePlan plan{.events = events,
                       .stages = Stages::All,
                       .record_words = 8 * kMostFineCells,
                       // The hashes are of the probed shaders on both sides.
                       .checks_fidelity = false,
                       .instrument =
                           [](StageSetup& setup) {
                             setup.instrument(instrument_fingerprints);
                             return true;
                           },
                       .arm =
                           [&](std::span<StageSetup> stages, RecordSpace& space) {
                             for (StageSetup& setup : stages) {
                               const FingerprintPart part = grid_of(setup);
                               setup.header.set_part(part);
                               setup.header.data = space.allocate(
                                   setup.module<FingerprintModule>()->data_words(part));
                             }
                           }};
  Provenance info = session.probe(plan, [&](const ProbedRun& run) {
    for (const StageSetup& setup : run.stages) visit(setup, run.records);
  });
  // They say that hidden fragments are counted, which is so on both sides.
  info.warnings.clear();
  return info;
}

FingerprintPart tiles_for(Session& session, const StageSetup& setup) {
  if (setup.stage != Stage::Fragment && setup.stage != Stage::Compute) return {};
  const auto [width, height] = grid_extent(session, *setup.work, setup.stage);
  const auto side = [](uint64_t extent) {
    return static_cast<uint32_t>(std::max<uint64_t>((extent + kTilesAcross - 1) / kTilesAcross, 1));
  };
  return {.cell_size = {side(width), side(height)}, .cells = {kTilesAcross, kTilesAcross}};
}

/// How the events use the resources, by RenderDoc's lists.
class ResourceUses {
 public:
  ResourceUses(Session& session, const std::set<uint32_t>& storing)
      : session_(session), storing_(storing) {
    for (const auto& [id, resource] : session.resources()) {
      for (const Resource::Use& use : resource.uses) {
        if (writes(use) && !is_transfer(use)) drawn_.insert(id);
        if (!use.usage.ends_with("Barrier") && use.usage != "Discard")
          by_event_[use.event].emplace_back(&resource, &use);
      }
    }
    for (const auto& [event, uses] : by_event_) {
      const bool passes_on = std::ranges::any_of(
          uses, [&](const auto& each) { return drawn_.contains(each.first->id); });
      for (const auto& [resource, use] : uses) {
        if (passes_on && writes(*use)) drawn_.insert(resource->id);
      }
    }
  }

  /// `has_all_constants` if the fingerprint holds all that it reads of uniform buffers.
  void describe(EventFingerprint& event, bool has_all_constants,
                std::map<uint64_t, std::string>& names) {
    const auto add = [](std::vector<uint64_t>& to, uint64_t id) {
      if (std::ranges::count(to, id) == 0) to.push_back(id);
    };
    for (const auto& [resource, use] : by_event_[event.id]) {
      const std::string& usage = use->usage;
      const bool is_drawn = drawn_.contains(resource->id);
      event.is_indirect |= is_drawn && usage == "Indirect";
      if (is_drawn && writes(*use)) add(event.writes, resource->id);
      const bool only_writes =
          usage.ends_with("Target") || usage.ends_with("Dst") || usage == "Clear";
      if (is_drawn && !only_writes) add(event.reads, resource->id);
      if (is_drawn && usage == "DepthStencilTarget") add(event.tested, resource->id);
      if (is_drawn) names[resource->id] = resource->name;
      if (is_drawn || !event.runs_shaders() ||
          (has_all_constants && usage.ends_with("Constants")) ||
          std::ranges::count(event.given, resource->id, &EventFingerprint::Given::resource) != 0)
        continue;
      const Contents& contents = contents_of(*resource);
      event.given.push_back(
          {resource->id, resource->is_image(), contents.hash, usage.ends_with("Constants")});
      // What a vertex buffer held shows in the positions.
      event.is_unsure |= contents.last_upload > event.id && !usage.ends_with("Buffer");
      names[resource->id] = resource->name;
    }
  }

 private:
  struct Contents {
    std::string hash;
    uint32_t last_upload = 0;
  };

  static bool is_transfer(const Resource::Use& use) {
    return use.usage.starts_with("Copy") || use.usage == "CPUWrite" || use.usage == "GenMips";
  }

  /// RenderDoc takes every storage buffer and storage image for written.
  bool writes(const Resource::Use& use) const {
    return may_write(use) && (!use.usage.ends_with("RWResource") || storing_.contains(use.event));
  }

  const Contents& contents_of(const Resource& resource) {
    const auto [known, is_new] = contents_.try_emplace(resource.id);
    if (!is_new) return known->second;
    known->second.hash = hash_of_items(session_.bytes_of(session_.events().back().id, resource.id));
    for (const Resource::Use& use : resource.uses) {
      if (writes(use)) known->second.last_upload = use.event;
    }
    return known->second;
  }

  Session& session_;
  const std::set<uint32_t>& storing_;
  std::set<uint64_t> drawn_;
  std::map<uint32_t, std::vector<std::pair<const Resource*, const Resource::Use*>>> by_event_;
  std::map<uint64_t, Contents> contents_;
};

}  // namespace

const StageFingerprint* EventFingerprint::stage(Stage wanted) const {
  const auto found = std::ranges::find(stages, wanted, &StageFingerprint::stage);
  return found == stages.end() ? nullptr : &*found;
}

FrameFingerprint take_fingerprint(Session& session, const FrameCounts& counts) {
  std::map<uint32_t, EventFingerprint> events;
  for (auto& [id, traits] : traits_of(session.events())) events[id] = {id, std::move(traits)};
  for (const FrameCounts::Counted& counted : counts.shaders) {
    const ShaderProfile profile = counted.profile();
    if (!profile.tree.empty())
      events.at(counted.event).traits.instructions += profile.tree[0].total.instructions;
  }

  FrameFingerprint frame;
  std::map<FrameFingerprint::Constant, uint32_t> listed;
  std::map<const Shader*, std::string> codes;
  std::set<uint32_t> storing, with_other_constants;
  const auto add_stage = [&](const StageSetup& setup, const Records& records) {
    EventFingerprint& event = events.at(setup.work->event.id);
    const auto module = setup.module<FingerprintModule>();
    event.width = setup.work->command.target.width;
    event.height = setup.work->command.target.height;
    if (!codes.contains(setup.shader))
      codes[setup.shader] = hash_of_items(setup.shader->module().words());
    if (setup.shader->behaviour().has_side_effects) storing.insert(event.id);
    if (module->reads_other_constants) with_other_constants.insert(event.id);
    StageFingerprint& stage = event.stages.emplace_back(
        StageFingerprint{setup.stage, setup.shader->name(), codes[setup.shader]});
    const std::vector<FingerprintCell> cells = module->read_cells(setup.header, records);
    for (uint32_t tile = 0; tile < cells.size(); ++tile) {
      if (cells[tile].invocations != 0) stage.tiles[tile] = cells[tile];
    }
    for (const auto& [name, value] : module->read_constants(setup.header, records)) {
      const auto [at, is_new] = listed.try_emplace(
          {name, dump(value_to_json(module->types, value))}, frame.constants.size());
      if (is_new) frame.constants.push_back(at->first);
      stage.constants.push_back(at->second);
    }
  };
  frame.info = probe_fingerprints(
      session, {}, [&](const StageSetup& setup) { return tiles_for(session, setup); }, add_stage);
  for (const Skipped& skipped : frame.info.skipped) storing.insert(skipped.event);

  ResourceUses uses(session, storing);
  for (auto& [id, event] : events) {
    uses.describe(event, !with_other_constants.contains(id), frame.names);
    if (event.runs_shaders() || !event.writes.empty()) frame.events.push_back(std::move(event));
  }
  return frame;
}

std::map<Stage, FineFingerprint> take_fine_fingerprint(Session& session, uint32_t event) {
  const ShaderEvent& work = session.work(event);
  std::vector<uint32_t> indices;
  if (work.use_of(Stage::Vertex) != nullptr) indices = session.vertex_indices(event);
  std::erase(indices, ~0U);
  const auto grid_of = [&](const StageSetup& setup) -> FingerprintPart {
    FingerprintPart grid;
    std::array<uint64_t, 2> extent = {1, 1};
    if (setup.stage == Stage::Vertex && !indices.empty()) {
      grid.origin = {std::ranges::min(indices), work.event.first_instance};
      extent = {uint64_t{std::ranges::max(indices)} - grid.origin[0] + 1, work.event.instances};
    } else if (setup.stage == Stage::Fragment || setup.stage == Stage::Compute) {
      extent = grid_extent(session, work, setup.stage);
    }
    if (setup.stage == Stage::Compute) {
      grid.layer_rows = static_cast<uint32_t>(extent[1]);
      extent[1] *= uint64_t{work.event.first_group[2] + work.event.groups[2]} *
                   workgroup_size(session, work)[2];
    }
    grid.cells[0] = static_cast<uint32_t>(std::clamp<uint64_t>(extent[0], 1, kMostFineCells));
    grid.cells[1] =
        static_cast<uint32_t>(std::clamp<uint64_t>(extent[1], 1, kMostFineCells / grid.cells[0]));
    return grid;
  };
  std::map<Stage, FineFingerprint> found;
  probe_fingerprints(session, EventRange::of(event), grid_of,
                     [&](const StageSetup& setup, const Records& records) {
                       FingerprintPart grid = setup.header.part<FingerprintPart>();
                       grid.has_constants = 0;
                       found[setup.stage] = {grid, setup.module<FingerprintModule>()->read_cells(
                                                       setup.header, records)};
                     });
  return found;
}

}  // namespace shaderprobe
