#include "instrument/compile/opengl_module.h"

#include <algorithm>
#include "instrument/compile/front_end.h"
#include "instrument/compile/glsl_tokens.h"
#include "instrument/spirv/code.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe {
namespace {

/// The module's lines are those of the text as it stands.
std::string without_line_directives(const std::string& text) {
  std::vector<GlslToken> tokens = split_glsl(for_glslang(text));
  for (GlslToken& token : tokens) {
    if (token.directive == "line") token.text.clear();
  }
  return join_glsl(tokens);
}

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

  /// A driver works out a constant in full precision, from the full values of other constants, and
  /// rounds it only where other code uses it. So each is worked out anew, with no precision.
  void keep_precision(const std::set<std::string>& constants) {
    std::map<spirv::Id, std::vector<uint32_t>> stores;
    for (uint32_t position = 0; position < module_.size(); ++position) {
      if (module_[position].op() == spv::Op::OpStore)
        stores[root_of(module_, module_[position][1])].push_back(position);
    }
    // Ids rise with the source, and a constant is declared before it is used.
    for (const auto& [variable, positions] : stores) {
      if (positions.size() != 1 || !constants.contains(module_.name(variable))) continue;
      const spirv::Id value = module_[positions[0]][2];
      if (!is_constant(value)) continue;
      initializers_[variable] = value;
      if (!module_.decoration(variable, spv::Decoration::RelaxedPrecision)) continue;
      spirv::Code code(editor_, editor_.before(positions[0]));
      std::map<spirv::Id, spirv::Id> copies;
      editor_.replace(positions[0], spv::Op::OpStore, {variable, exact_copy(value, code, copies)});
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
        const std::string text = without_line_directives(sources[done].text);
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

  static bool is_literal(spv::Op op) {
    return op >= spv::Op::OpConstantTrue && op <= spv::Op::OpConstantNull;
  }

  /// The words of an operation that are values.
  static std::pair<size_t, size_t> operand_range(const spirv::Instruction& in) {
    if (in.op() == spv::Op::OpCompositeExtract) return {3, 4};
    if (in.op() == spv::Op::OpVectorShuffle) return {3, 5};
    return {in.op() == spv::Op::OpExtInst ? 5 : 3, in.size()};
  }

  /// Whether `value`, or what it points to, comes from nothing but literals and constants.
  bool is_constant(spirv::Id value) const {
    const spirv::Instruction& in = module_.definition(value);
    const spv::Op op = in.op();
    if (is_literal(op)) return true;
    if (op == spv::Op::OpVariable) return initializers_.contains(value);
    if (op == spv::Op::OpFunctionCall || op == spv::Op::OpFunctionParameter || op == spv::Op::OpPhi)
      return false;
    if (op == spv::Op::OpAccessChain) {
      return is_constant(in[3]) && std::ranges::all_of(in.from(4), [&](spirv::Id index) {
               return module_.definition(index).op() == spv::Op::OpConstant;
             });
    }
    const auto [first, end] = operand_range(in);
    return std::ranges::all_of(in.from(first).first(end - first),
                               [&](spirv::Id part) { return is_constant(part); });
  }

  spirv::Id exact_copy(spirv::Id value, spirv::Code& code, std::map<spirv::Id, spirv::Id>& copies) {
    const spirv::Instruction& in = module_.definition(value);
    if (is_literal(in.op())) return value;
    if (copies.contains(value)) return copies[value];
    if (in.op() == spv::Op::OpLoad) return exact_copy(in[3], code, copies);
    if (in.op() == spv::Op::OpVariable) return exact_copy(initializers_.at(value), code, copies);
    spirv::Words operands(in.from(3).begin(), in.from(3).end());
    if (in.op() == spv::Op::OpAccessChain) {
      operands[0] = exact_copy(operands[0], code, copies);
      for (size_t i = 1; i < operands.size(); ++i) operands[i] = module_.definition(operands[i])[3];
      return code.value(spv::Op::OpCompositeExtract, module_.pointee(in.type()), operands);
    }
    const auto [first, end] = operand_range(in);
    for (size_t word = first; word < end; ++word)
      operands[word - 3] = exact_copy(in[word], code, copies);
    return copies[value] = code.value(in.op(), in.type(), operands);
  }

  const spirv::Module& module_;
  const spirv::EntryPoint& entry_;
  spirv::Editor editor_;
  /// The value that each variable has which was a constant in the source.
  std::map<spirv::Id, spirv::Id> initializers_;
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
