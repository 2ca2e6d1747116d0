#include "replay/compare/pipeline_changes.h"

#include <fmt/format.h>

#include "replay/compare/shader_patch.h"

namespace shaderprobe {
namespace {

using FlatState = std::map<std::string, std::string>;

void flatten_state(const Json& json, const std::string& name, FlatState& flat) {
  if (!json.is_structured()) return void(flat[name] = dump(json));
  const bool is_off = json.is_object() &&
                      (json.value("enabled", true) == false || json.value("test", true) == false);
  for (const auto& [key, part] : json.items()) {
    // Resources are numbered anew in each capture.
    const bool matters = is_off ? key == "enabled" || key == "test" || key == "write_mask"
                                : key != "id" && key != "name";
    if (matters)
      flatten_state(
          part,
          json.is_array() ? fmt::format("{}[{}]", name, key) : fmt::format("{}.{}", name, key),
          flat);
  }
}

}  // namespace

std::vector<Alteration> compare_states(FramePair& pair, const Both<uint32_t>& events) {
  const Both<FlatState> states = pair.both([&](FrameReader& frame, size_t side) {
    FlatState flat;
    if (!frame.event(events[side])->is_draw()) return flat;
    Json state = frame.state(events[side]);
    // OpenGL lists a blend for every target that there could be.
    const Json& targets = state.at("targets");
    Json& blends = state.at("blend");
    while (blends.size() > (targets.empty() ? 0 : targets.back().at("location").get<size_t>() + 1))
      blends.erase(blends.size() - 1);
    for (const auto& [key, part] : state.items()) {
      if (key != "pipeline" && key != "shaders") flatten_state(part, key, flat);
    }
    return flat;
  });
  std::vector<Alteration> found;
  for (const auto& [name, value] : states[1]) {
    const auto was = states[0].find(name);
    if (was != states[0].end() && was->second != value)
      found.push_back({Alteration::Kind::State, name, {was->second, value}});
  }
  return found;
}

std::vector<Alteration> compare_shaders(FramePair& pair, const Both<uint32_t>& events) {
  std::map<Stage, Both<Shader*>> stages;
  for (const size_t side : {0, 1}) {
    Session& session = pair.frames[side].session;
    for (const layer::ShaderUse& use : session.work(events[side]).pipeline.shaders)
      stages[use.stage][side] = &session.shader(use);
  }
  std::vector<Alteration> found;
  for (const auto& [stage, shaders] : stages) {
    const auto& [old, now] = shaders;
    if (old != nullptr && now != nullptr && old->module().words() == now->module().words())
      continue;
    const auto name = [](Shader* shader) {
      return shader != nullptr ? dump(shader->name()) : "null";
    };
    const auto text = [](Shader* shader) {
      return shader != nullptr ? shader->source().source : Source();
    };
    found.push_back({.kind = Alteration::Kind::Shader,
                     .name = (now != nullptr ? now : old)->name(),
                     .values = {name(old), name(now)},
                     .stage = stage,
                     .patch = shader_patch(text(old), text(now))});
  }
  return found;
}

}  // namespace shaderprobe
