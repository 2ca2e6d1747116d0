#include "replay/analysis/output_faults.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/analysis/lone_checks.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kAlpha = 1U << 3;

/// A bit for each component that the target keeps. RenderDoc names a format as in `R16G16_FLOAT`.
uint32_t kept_components(const Json& state, const Json& target) {
  const std::string format = target.at("format");
  const std::string channels = format.substr(0, format.find('_'));
  const Json& blend = state.at("blend").at(target.at("location").get<size_t>());
  const std::string mask = blend.at("write_mask");
  uint32_t kept = 0;
  for (uint32_t i = 0; i < 4; ++i)
    kept |=
        channels.find("RGBA"[i]) != std::string::npos && mask.find("RGBA"[i]) != std::string::npos
            ? 1U << i
            : 0;
  const bool blends_by_alpha =
      blend.at("enabled") == true && dump(blend.at("color")).find("SrcAlpha") != std::string::npos;
  return kept != 0 && blends_by_alpha ? kept | kAlpha : kept;
}

/// Returns false if it is no finding at all.
bool judge_target(Session& session, const std::set<uint32_t>& without_color, Finding& finding) {
  // Shadow passes have many such draws, and each one's state takes a replay.
  if (without_color.contains(finding.event)) {
    finding.is_masked = true;
    return finding.rule != FaultRule::TargetFormat;
  }
  const spirv::Module& module =
      session.shader(session.work(finding.event), Stage::Fragment).module();
  const uint32_t location =
      module.decoration(finding.output, spv::Decoration::Location).value_or(0);
  const uint32_t components =
      finding.components
      << module.decoration(finding.output, spv::Decoration::Component).value_or(0);
  const Json& state = session.state(finding.event);
  const auto target = std::ranges::find_if(
      state.at("targets"), [&](const Json& each) { return each.at("location") == location; });
  const bool is_kept =
      target != state["targets"].end() && (components & kept_components(state, *target)) != 0;
  if (finding.rule != FaultRule::TargetFormat) {
    // Programs that do not blend seldom look at a target's alpha.
    finding.is_masked =
        !is_kept || (components == kAlpha && state["blend"][location].at("enabled") == false);
    return true;
  }
  // Other small formats take their largest value.
  if (is_kept) finding.detail = target->at("format");
  return finding.detail.starts_with("R16") && finding.detail.ends_with("_FLOAT");
}

}  // namespace

std::map<uint32_t, uint32_t> varyings_of(Target& target, const ShaderEvent& work, Stage stage) {
  const bool feeds_fragments =
      work.use_of(Stage::Fragment) != nullptr && work.use_of(Stage::Geometry) == nullptr &&
      stage == (work.use_of(Stage::TessEval) != nullptr ? Stage::TessEval : Stage::Vertex);
  if (!feeds_fragments) return {};
  const auto key = [by_name = target.device().caps.glsl_version != 0](const spirv::Module& module,
                                                                      spirv::Id variable) {
    const auto location = module.decoration(variable, spv::Decoration::Location);
    if (!location || module.decoration(variable, spv::Decoration::BuiltIn)) return std::string();
    return by_name
               ? module.name(variable)
               : fmt::format("{} {}", *location,
                             module.decoration(variable, spv::Decoration::Component).value_or(0));
  };
  const Shader &own = target.shader(work, stage), &next = target.shader(work, Stage::Fragment);
  std::map<std::string, uint32_t> inputs;
  for (const auto& [variable, parts] : next.behaviour().variables) {
    if (spirv::storage_of(next.module(), variable) == spv::StorageClass::Input)
      inputs[key(next.module(), variable)] = variable;
  }
  inputs.erase("");
  std::map<uint32_t, uint32_t> found;
  for (const spirv::Id variable : own.entry().interface) {
    const auto input = inputs.find(key(own.module(), variable));
    if (input != inputs.end() &&
        spirv::storage_of(own.module(), variable) == spv::StorageClass::Output)
      found[variable] = input->second;
  }
  return found;
}

void judge_outputs(Session& session, EventRange events, std::vector<Finding>& findings) {
  std::set<uint32_t> without_color;
  for (const ShaderEvent* work : session.known_works(events)) {
    if (work->command.target.lacks_color) without_color.insert(work->event.id);
  }
  std::erase_if(findings, [&](Finding& finding) {
    return finding.output != 0 && finding.example.stage == Stage::Fragment &&
           !judge_target(session, without_color, finding);
  });
  std::map<uint32_t, std::vector<Finding*>> varyings;
  for (Finding& finding : findings) {
    if (finding.output != 0 && finding.example.stage != Stage::Fragment)
      varyings[finding.event].push_back(&finding);
  }
  for (const auto& [event, own] : varyings) {
    std::map<uint32_t, uint32_t> inputs =
        varyings_of(session, session.work(event), own[0]->example.stage);
    std::vector<std::pair<uint32_t, uint32_t>> followed;
    std::set<uint32_t> outputs;
    for (const Finding* finding : own) {
      followed.emplace_back(inputs[finding->output], finding->components);
      outputs.insert(finding->output);
    }
    const bool is_any_read =
        std::ranges::any_of(followed, [](const auto& each) { return each.first != 0; });
    const uint32_t reached =
        is_any_read ? follow_inputs(session, event, own[0]->example.stage, outputs, followed) : 0;
    for (size_t i = 0; i < own.size(); ++i) own[i]->is_masked = (reached >> i % 32 & 1) == 0;
  }
}

}  // namespace shaderprobe
