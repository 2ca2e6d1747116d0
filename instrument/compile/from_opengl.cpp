#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>

#include "instrument/compile/front_end.h"
#include "instrument/compile/opengl.h"
#include "instrument/source/files.h"
#include "instrument/source/identifiers.h"
#include "instrument/spirv/editor.h"

namespace shaderprobe {
namespace {

/// The text is shown as one file, so its lines must keep their numbers.
std::string without_line_directives(std::string_view text) {
  std::string plain;
  for (const std::string& line : split_lines(for_glslang(text))) {
    const size_t first = line.find_first_not_of(" \t");
    const std::vector<std::string_view> words = identifiers_in(line);
    const bool renumbers = !words.empty() && line[first] == '#' && words[0] == "line";
    plain += (renumbers ? "// " : "") + line + '\n';
  }
  return plain;
}

/// glslang would fold arithmetic on constants as doubles, where a driver rounds each step to a
/// float, or on ES to a half. So `const` is taken off single floats, vectors and matrices.
std::string with_variable_floats(std::string_view text) {
  std::string plain;
  for (std::string line : split_lines(text)) {
    const std::vector<std::string_view> words = identifiers_in(line);
    const size_t type = words.size() > 3 && words[1].ends_with('p') ? 2 : 1;
    const bool is_float =
        words.size() > type && (words[type] == "float" || words[type].starts_with("vec") ||
                                words[type].starts_with("mat"));
    if (is_float && words[0] == "const" && line.find('=') < line.find('['))
      line.erase(line.find("const"), 5);
    plain += line + '\n';
  }
  return plain;
}

/// SPIR-V needs offsets, which only a driver knows of `shared` and `packed` blocks.
class BlockLayouts : public glslang::TIntermTraverser {
 public:
  explicit BlockLayouts(OpenGlNotes& notes) : notes_(notes) {}

 private:
  void visitSymbol(glslang::TIntermSymbol* node) override { lay_out(node->getWritableType()); }
  bool visitBinary(glslang::TVisit, glslang::TIntermBinary* node) override {
    lay_out(node->getWritableType());
    return true;
  }

  void lay_out(glslang::TType& type) {
    glslang::TQualifier& qualifier = type.getQualifier();
    const glslang::TLayoutPacking packing = qualifier.layoutPacking;
    if (type.getBasicType() != glslang::EbtBlock ||
        (packing != glslang::ElpShared && packing != glslang::ElpPacked)) {
      return;
    }
    notes_.block_layouts[type.getTypeName().c_str()] =
        packing == glslang::ElpShared ? "shared" : "packed";
    qualifier.layoutPacking = glslang::ElpStd140;
  }

  OpenGlNotes& notes_;
};

spirv::Words with_locations(spirv::Words words, std::map<std::string, uint32_t> locations) {
  const spirv::Module module(std::move(words));
  const spirv::EntryPoint& entry = module.entry_points().at(0);
  const auto wanted =
      entry.stage == Stage::Vertex ? spv::StorageClass::Input : spv::StorageClass::Output;
  if (entry.stage == Stage::Fragment) locations.insert({{"gl_FragColor", 0}, {"gl_FragData", 0}});
  spirv::Editor editor(module);
  for (const spirv::Id variable : entry.interface) {
    const auto found = locations.find(module.name(variable));
    if (found != locations.end() && module.definition(variable)[3] == spirv::word(wanted) &&
        !module.decoration(variable, spv::Decoration::Location) &&
        !module.decoration(variable, spv::Decoration::BuiltIn)) {
      editor.decorate(variable, spv::Decoration::Location, {found->second});
    }
  }
  return editor.finish();
}

OpenGlModule compile(const std::vector<GlslSource>& sources, Stage stage, bool is_es,
                     bool keeps_constants) {
  // Under glslang's rules for SPIR-V, old versions and loose uniforms would be errors. Drivers also
  // take much that the specification does not.
  const auto rules = EShMsgRelaxedErrors;
  TBuiltInResource limits = *GetDefaultResources();
  limits.maxDrawBuffers = 8;
  OpenGlModule result;
  std::deque<std::string> texts;
  std::deque<glslang::TShader> shaders;
  glslang::TProgram program;
  for (const GlslSource& source : sources) {
    const std::string plain = without_line_directives(source.text);
    const char* text =
        texts.emplace_back(keeps_constants ? plain : with_variable_floats(plain)).c_str();
    const char* name = source.name.c_str();
    glslang::TShader& shader = shaders.emplace_back(language_of(stage));
    shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
    if (!shader.parse(&limits, is_es ? 100 : 110, false, rules))
      throw CompileError(source.name, diagnostics_in(shader.getInfoLog()));
    program.addShader(&shader);
    result.notes.redeclares_per_vertex |= source.text.find("gl_PerVertex") != std::string::npos;
  }
  if (!program.link(rules))
    throw CompileError(sources.at(0).name, diagnostics_in(program.getInfoLog()));

  glslang::TIntermediate& linked = *program.getIntermediate(language_of(stage));
  linked.setSourceFile(sources[0].name.c_str());
  for (const GlslSource& source : sources) {
    const std::string shown = without_line_directives(source.text);
    if (&source == sources.data()) {
      linked.addSourceText(shown.data(), shown.size());
    } else {
      linked.addIncludeText(source.name.c_str(), shown.data(), shown.size());
    }
  }
  result.notes.version = linked.getVersion();
  BlockLayouts layouts(result.notes);
  linked.getTreeRoot()->traverse(&layouts);
  glslang::SpvVersion target;
  target.spv = glslang::EShTargetSpv_1_0;
  target.openGl = 100;
  linked.setSpv(target);
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  glslang::GlslangToSpv(linked, result.words, &options);
  return result;
}

}  // namespace

OpenGlModule from_opengl(const std::vector<GlslSource>& sources, Stage stage, bool is_es,
                         const std::map<std::string, uint32_t>& locations) {
  OpenGlModule module;
  try {
    module = compile(sources, stage, is_es, false);
  } catch (const CompileError&) {
    // One of them is part of a constant expression, or else this throws again.
    module = compile(sources, stage, is_es, true);
  }
  module.words = with_locations(std::move(module.words), locations);
  return module;
}

}  // namespace shaderprobe
