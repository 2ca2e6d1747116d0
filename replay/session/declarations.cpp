#include "replay/session/declarations.h"
#include <algorithm>
#include <nlohmann/json.hpp>
#include "instrument/spirv/operands.h"

namespace shaderprobe {
namespace {

/// Through the pointer, and any arrays of descriptors.
spirv::Id block_of(const spirv::Module& module, const spirv::Instruction& variable) {
  spirv::Id type = module.pointee(variable.type());
  while (module.definition(type).op() == spirv::Op::OpTypeArray ||
         module.definition(type).op() == spirv::Op::OpTypeRuntimeArray) {
    type = module.definition(type)[kElementType];
  }
  return type;
}

bool is_read_only(const spirv::Module& module, const spirv::Instruction& variable) {
  constexpr auto kNonWritable = spv::Decoration::NonWritable;
  if (module.decoration(variable.result(), kNonWritable)) return true;
  const spirv::Instruction& block = module.definition(block_of(module, variable));
  if (block.op() != spirv::Op::OpTypeStruct) return false;
  for (uint32_t member = 0; member + 2 < block.size(); ++member) {
    if (!module.decoration(block.result(), kNonWritable, member)) return false;
  }
  return true;
}

/// Empty unless the shader's text is decompiled, and has that id.
std::string decompiled_name(Shader& shader, spirv::Id id) {
  const SourceMap& map = shader.source();
  const auto found = map.declarations.find(id);
  return map.source.origin != SourceOrigin::Decompiled || found == map.declarations.end()
             ? ""
             : found->second.name;
}

/// RenderDoc calls one that has no name `specID` and its number.
void name_specialisation_constants(Json& values, const spirv::Module& module) {
  Json renamed = Json::object();
  std::map<std::string, std::string> names;
  for (uint32_t position = 0; position < module.functions_start(); ++position) {
    const spirv::Id id = module[position].result();
    if (const auto number = id != 0 ? module.decoration(id, spv::Decoration::SpecId) : std::nullopt)
      names["specID" + std::to_string(*number)] = "_" + std::to_string(id);
  }
  for (const auto& [name, value] : values.items())
    renamed[names.contains(name) ? names[name] : name] = value;
  values = std::move(renamed);
}

}  // namespace

std::vector<const spirv::Instruction*> variables_of(const spirv::Module& module, const Json& entry,
                                                    bool by_name) {
  const std::string whole_name = entry.at("name");
  const std::string name = whole_name.substr(0, whole_name.find('['));
  const auto is_it = [&](const spirv::Instruction& variable) {
    const auto has = [&](spv::Decoration decoration, const char* key) {
      return entry.contains(key) &&
             module.decoration(variable.result(), decoration) == entry[key].get<uint32_t>();
    };
    if (by_name)
      return module.name(variable.result()) == name ||
             module.name(block_of(module, variable)) == name;
    if (entry.value("kind", "") == "push")
      return variable[kVariableStorage] == spirv::word(spv::StorageClass::PushConstant);
    return has(spv::Decoration::DescriptorSet, "set") && has(spv::Decoration::Binding, "binding");
  };
  std::vector<const spirv::Instruction*> found;
  for (uint32_t position = 0; position < module.functions_start(); ++position) {
    if (module[position].op() == spirv::Op::OpVariable && is_it(module[position]))
      found.push_back(&module[position]);
  }
  return found;
}

void match_declarations(Json& listed, Shader& shader, bool by_name) {
  const spirv::Module& module = shader.module();
  for (const char* list : {"resources", "constants"}) {
    for (Json& entry : listed.at(list)) {
      if (entry.value("kind", "") == "specialisation")
        name_specialisation_constants(entry.at("values"), module);
      const std::vector<const spirv::Instruction*> variables = variables_of(module, entry, by_name);
      if (variables.empty()) continue;
      const auto only_reads = [&](const spirv::Instruction* variable) {
        return is_read_only(module, *variable);
      };
      if (entry.contains("writable") && std::ranges::all_of(variables, only_reads))
        entry["writable"] = false;
      const auto has_that_name = [&](const spirv::Instruction* variable) {
        return entry["name"] == module.name(variable->result());
      };
      if (by_name || std::ranges::any_of(variables, has_that_name)) continue;
      for (const spirv::Instruction* variable : variables) {
        if (const std::string name = decompiled_name(shader, variable->result()); !name.empty())
          entry["name"] = name;
      }
    }
  }
}

}  // namespace shaderprobe
