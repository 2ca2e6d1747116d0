#include "replay/session/read_only.h"

namespace shaderprobe {
namespace {

/// Through the pointer, and any arrays of descriptors.
spirv::Id block_of(const spirv::Module& module, const spirv::Instruction& variable) {
  spirv::Id type = module.pointee(variable.type());
  while (module.definition(type).op() == spirv::Op::OpTypeArray ||
         module.definition(type).op() == spirv::Op::OpTypeRuntimeArray) {
    type = module.definition(type)[2];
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

}  // namespace

void mark_read_only(Json& resources, const spirv::Module& module, bool by_name) {
  for (Json& resource : resources) {
    if (resource.at("writable") != true) continue;
    const std::string whole_name = resource.at("name");
    const std::string name = whole_name.substr(0, whole_name.find('['));
    // Several variables may share a binding.
    size_t declared = 0, read_only = 0;
    for (uint32_t position = 0; position < module.functions_start(); ++position) {
      const spirv::Instruction& in = module[position];
      if (in.op() != spirv::Op::OpVariable) continue;
      const auto has = [&](spv::Decoration decoration, const char* key) {
        return module.decoration(in.result(), decoration) == resource.at(key).get<uint32_t>();
      };
      if (by_name ? module.name(in.result()) != name && module.name(block_of(module, in)) != name
                  : !has(spv::Decoration::DescriptorSet, "set") ||
                        !has(spv::Decoration::Binding, "binding")) {
        continue;
      }
      ++declared;
      read_only += is_read_only(module, in) ? 1 : 0;
    }
    if (declared != 0 && read_only == declared) resource["writable"] = false;
  }
}

}  // namespace shaderprobe
