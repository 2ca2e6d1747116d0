#include "replay/analysis/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "instrument/compile/apply_settings.h"
#include "instrument/spirv/operands.h"

namespace shaderprobe {
namespace {

struct SetShader {
  const layer::ShaderUse* use = nullptr;
  Shader* shader = nullptr;
  /// One for each pipeline.
  std::map<std::pair<uint64_t, uint64_t>, uint32_t> events;
  ScalarSettings scalars;
  std::vector<std::string> texts;
};
/// By ShaderUse::module. Several stages may share one.
using SetShaders = std::map<uint64_t, SetShader>;

void add_setting(Session& session, const Setting& setting, SetShaders& all) {
  const size_t colon = setting.name.find(':');
  const std::string name = setting.name.substr(colon + 1);
  const std::optional<Stage> stage = enum_named<Stage>(kStageNames, setting.name.substr(0, colon));
  if (colon != std::string::npos && !stage)
    throw InputError("only a stage may stand before the colon");
  if (is_made_up(name) && !setting.event)
    throw InputError("each shader numbers its own names, so it needs --event");
  std::map<const Shader*, bool> has_it;
  std::set<std::string_view> stages;
  for (const ShaderEvent* work : session.known_works(EventRange::of(setting.event))) {
    for (const layer::ShaderUse& use : work->pipeline.shaders) {
      if (colon != std::string::npos && use.stage != stage) continue;
      Shader& shader = session.shader(use);
      const auto [known, is_new] = has_it.try_emplace(&shader);
      const ScalarSettings scalars =
          is_new ? find_setting(shader.module(), shader.entry(), name, setting.value)
                 : ScalarSettings();
      if (!(known->second |= !scalars.empty())) continue;
      if (traces_rays(use.stage)) throw InputError("RenderDoc cannot replace ray tracing shaders");
      stages.insert(name_of(use.stage));
      SetShader& own = all.try_emplace(use.module, SetShader{&use, &shader}).first->second;
      own.events.try_emplace({work->pipeline.id, work->command.pipeline_serial}, work->event.id);
      own.scalars.insert(own.scalars.end(), scalars.begin(), scalars.end());
      if (is_new) own.texts.push_back(setting.name + "=" + setting.value);
    }
  }
  if (stages.empty()) {
    throw InputError(fmt::format(
        "no shader of {} uses a uniform or a constant of that name; `shaderprobe state` lists them",
        setting.event ? fmt::format("event {}", *setting.event) : "the frame"));
  }
  if (stages.size() > 1 && is_made_up(name))
    throw InputError(fmt::format("each shader numbers its own names; say which, as in {}:{}",
                                 *stages.begin(), name));
}

/// OpenGL knows a uniform by its name in the text.
opengl::UniformOverride override_for(const SetShader& set, const ScalarSetting& scalar) {
  const spirv::Module& module = set.shader->module();
  opengl::UniformOverride found{
      .module = set.use->module, .name = module.name(scalar.root), .bits = scalar.bits};
  const bool is_block = spirv::storage_of(module, scalar.root) == spv::StorageClass::Uniform;
  if (is_block) found.name.clear();
  const spirv::Instruction* type = &module.definition(module.pointee(module.type_of(scalar.root)));
  for (const uint32_t index : scalar.path) {
    if (type->op() == spirv::Op::OpTypeStruct) {
      if (is_block && found.block.empty())
        found.block = module.name(type->result()) + std::exchange(found.name, {});
      found.name += (found.name.empty() ? "" : ".") + module.name(type->result(), index);
      type = &module.definition((*type)[size_t{2} + index]);
      continue;
    }
    if (type->op() == spirv::Op::OpTypeArray) found.name += fmt::format("[{}]", index);
    if (type->op() == spirv::Op::OpTypeMatrix) found.column = index;
    if (type->op() == spirv::Op::OpTypeVector)
      std::tie(found.row, found.rows) = std::pair(index, (*type)[kElementCount]);
    type = &module.definition((*type)[kElementType]);
  }
  found.bytes = (*type)[kScalarBits] == 64 ? 8 : 4;
  return found;
}

void patch(Replacement& replacement, ScalarSettings scalars) {
  const spirv::Words plain =
      replacement.unprobed.empty() ? replacement.words : replacement.unprobed;
  replacement.uniforms = scalars;
  replacement.words = with_constants(spirv::Module(replacement.words), replacement.uniforms);
  replacement.unprobed = with_uniforms(spirv::Module(with_constants(spirv::Module(plain), scalars)),
                                       replacement.uniforms);
}

}  // namespace

std::vector<Replacement> with_settings(Session& session, const std::vector<Setting>& settings) {
  SetShaders shaders;
  for (const Setting& setting : settings) {
    try {
      add_setting(session, setting, shaders);
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot set {}: {}", setting.name, error.what()), error.code);
    }
  }
  std::vector<Replacement> all = session.replacements();
  for (const auto& [module, set] : shaders) {
    const bool is_opengl = session.device().caps.glsl_version != 0;
    const auto edited = std::ranges::find(all, set.shader->module().words(), &Replacement::words);
    Replacement& own =
        edited != all.end() ? *edited : all.emplace_back(Replacement{set.use->stage});
    own.settings = set.texts;
    if (is_opengl) {
      for (const ScalarSetting& scalar : set.scalars)
        own.overrides.push_back(override_for(set, scalar));
      continue;
    }
    if (own.words.empty()) {
      own.words = set.shader->module().words();
      for (const auto& [pipeline, event] : set.events) own.events.push_back(event);
    }
    patch(own, set.scalars);
  }
  return all;
}

}  // namespace shaderprobe
