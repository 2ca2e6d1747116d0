#include "instrument/compile/opengl_module.h"

#include <algorithm>
#include "instrument/compile/front_end.h"
#include "instrument/spirv/code.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe {
namespace {

class ModuleFinisher {
 public:
  explicit ModuleFinisher(const spirv::Module& module)
      : module_(module), entry_(module.entry_points().at(0)), editor_(module) {}

  void add_locations(std::map<std::string, uint32_t> locations) {
    const auto wanted =
        entry_.stage == Stage::Vertex ? spv::StorageClass::Input : spv::StorageClass::Output;
    if (entry_.stage == Stage::Fragment)
      locations.insert({{"gl_FragColor", 0}, {"gl_FragData", 0}});
    for (const spirv::Id variable : entry_.interface) {
      const auto found = locations.find(module_.name(variable));
      if (found != locations.end() && storage_of(module_, variable) == wanted &&
          !module_.decoration(variable, spv::Decoration::Location) &&
          !module_.decoration(variable, spv::Decoration::BuiltIn)) {
        editor_.decorate(variable, spv::Decoration::Location, {found->second});
      }
    }
  }

  /// Written to itself, an `inout` output has a value for traces to show.
  void write_fetched(const std::set<std::string>& outputs) {
    spirv::Code code(editor_, module_.function(entry_.function)->blocks[0].body);
    for (const spirv::Id variable : entry_.interface) {
      const std::string name = module_.name(variable);
      if (!outputs.contains(name) || name.starts_with("gl_")) continue;
      const spirv::Id type = module_.pointee(module_.type_of(variable));
      code.statement(spv::Op::OpStore, {variable, code.value(spv::Op::OpLoad, type, {variable})});
    }
  }

  /// A driver works out a constant in full precision, and rounds it only where it is used.
  void keep_precision(const std::set<std::string>& constants) {
    std::set<spirv::Id> exact;
    std::map<spirv::Id, std::vector<spirv::Id>> written;
    for (const spirv::Instruction& in : module_.instructions()) {
      if (in.op() == spv::Op::OpStore) written[root_of(module_, in[1])].push_back(in[2]);
    }
    for (const auto& [variable, values] : written) {
      if (values.size() != 1 || !constants.contains(module_.name(variable))) continue;
      std::set<spirv::Id> parts = {variable};
      if (is_made_of(values[0], constants, parts)) exact.merge(parts);
    }
    for (uint32_t position = 0; position < module_.size(); ++position) {
      const spirv::Instruction& in = module_[position];
      if (in.op() == spv::Op::OpDecorate && exact.contains(in[1]) &&
          in[2] == spirv::word(spv::Decoration::RelaxedPrecision)) {
        editor_.remove(position);
      }
    }
  }

  /// glslang embeds the text that it was given, and only that of the first shader object.
  void embed(const std::vector<GlslSource>& sources) {
    constexpr size_t kBytesInAnInstruction = 200'000;
    for (uint32_t position = 0, done = 0; position < module_.size(); ++position) {
      const spirv::Instruction& in = module_[position];
      if (in.op() != spv::Op::OpSource && in.op() != spv::Op::OpSourceContinued) continue;
      editor_.remove(position);
      for (; done < sources.size(); ++done) {
        const spirv::Id file = string_id(sources[done].name);
        const std::string text = for_glslang(sources[done].text);
        for (size_t at = 0; file != 0 && at < text.size(); at += kBytesInAnInstruction) {
          spirv::Words operands = at == 0 ? spirv::Words{in[1], in[2], file} : spirv::Words();
          spirv::extend(operands, spirv::string_words(text.substr(at, kBytesInAnInstruction)));
          spirv::append(editor_.before(position),
                        at == 0 ? spv::Op::OpSource : spv::Op::OpSourceContinued, operands);
        }
      }
    }
  }

  spirv::Words finish() const { return editor_.finish(); }

 private:
  spirv::Id string_id(const std::string& text) const {
    for (const spirv::Instruction& in : module_.instructions()) {
      if (in.op() == spv::Op::OpString && in.string_at(2) == text) return in.result();
    }
    return 0;
  }

  /// Whether `value` comes from nothing but constants. Adds the results that it is made of.
  bool is_made_of(spirv::Id value, const std::set<std::string>& constants,
                  std::set<spirv::Id>& parts) const {
    const spirv::Instruction& in = module_.definition(value);
    const spv::Op op = in.op();
    if (op >= spv::Op::OpConstantTrue && op <= spv::Op::OpConstantNull) return true;
    if (op == spv::Op::OpFunctionCall || op == spv::Op::OpFunctionParameter || op == spv::Op::OpPhi)
      return false;
    if (!parts.insert(value).second) return true;
    if (op == spv::Op::OpLoad) return constants.contains(module_.name(root_of(module_, in[3])));
    std::span<const uint32_t> operands = in.from(op == spv::Op::OpExtInst ? 5 : 3);
    if (op == spv::Op::OpCompositeExtract) operands = operands.first(1);
    if (op == spv::Op::OpVectorShuffle) operands = operands.first(2);
    return std::ranges::all_of(operands,
                               [&](spirv::Id part) { return is_made_of(part, constants, parts); });
  }

  const spirv::Module& module_;
  const spirv::EntryPoint& entry_;
  spirv::Editor editor_;
};

}  // namespace

std::vector<OpenBlock> blocks_without_offsets(const spirv::Module& module) {
  std::vector<OpenBlock> blocks;
  for (const spirv::Instruction& in : module.instructions()) {
    const bool is_shared = in[2] == spirv::word(spv::Decoration::GLSLShared);
    if (in.op() == spv::Op::OpDecorate &&
        (is_shared || in[2] == spirv::word(spv::Decoration::GLSLPacked))) {
      blocks.push_back({module.name(in[1]), is_shared ? "shared" : "packed",
                        module.decoration(in[1], spv::Decoration::BufferBlock).has_value()});
    }
  }
  return blocks;
}

spirv::Words finish_opengl_module(const spirv::Module& module, const OpenGlStage& stage,
                                  const OpenGlNotes& notes,
                                  const std::set<std::string>& constants) {
  ModuleFinisher finisher(module);
  finisher.add_locations(stage.locations);
  finisher.write_fetched(notes.fetched_outputs);
  finisher.keep_precision(constants);
  finisher.embed(stage.sources);
  return finisher.finish();
}

}  // namespace shaderprobe
