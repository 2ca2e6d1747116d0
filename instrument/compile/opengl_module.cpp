#include "instrument/compile/opengl_module.h"

#include "instrument/compile/exact_constants.h"
#include "instrument/compile/front_end.h"
#include "instrument/compile/glsl_tokens.h"
#include "instrument/spirv/code.h"
#include "instrument/spirv/operands.h"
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

  void keep_precision(const std::set<std::string>& constants) {
    keep_constants_exact(editor_, constants);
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
          spirv::Words operands = at == 0
                                      ? spirv::Words{in[kSourceLanguage], in[kSourceVersion], file}
                                      : spirv::Words();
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

  const spirv::Module& module_;
  const spirv::EntryPoint& entry_;
  spirv::Editor editor_;
};

}  // namespace

std::vector<OpenBlock> blocks_without_offsets(const spirv::Module& module) {
  std::vector<OpenBlock> blocks;
  for (const spirv::Instruction& in : module.instructions()) {
    const bool is_shared = in[kDecorationKind] == spirv::word(spv::Decoration::GLSLShared);
    if (in.op() == spv::Op::OpDecorate &&
        (is_shared || in[kDecorationKind] == spirv::word(spv::Decoration::GLSLPacked))) {
      blocks.push_back(
          {module.name(in[kDecorationTarget]), is_shared ? "shared" : "packed",
           module.decoration(in[kDecorationTarget], spv::Decoration::BufferBlock).has_value()});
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
