#include "instrument/source/glsl_writer.h"
#include "instrument/source/front_end_noise.h"

#include <fmt/format.h>

#include <charconv>
#include <spirv_cross/spirv_glsl.hpp>

namespace shaderprobe {
namespace {

/// SPIRV-Cross renames variables such as Zink's `gl_FragData[0]`, so that its text compiles. One
/// underscore does that too, and is easier to read.
void shorten_reserved_names(std::string& text) {
  constexpr std::string_view kPrefix = "_RESERVED_IDENTIFIER_FIXUP_gl_";
  for (size_t at = 0; (at = text.find(kPrefix, at)) != std::string::npos;) {
    text.replace(at, kPrefix.size(), "_gl_");
  }
}

/// SPIRV-Cross writes every digit of a float: 0.424 as 0.4239999949932098388671875.
std::string with_short_floats(std::string_view text) {
  constexpr size_t kLongest = 11;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    size_t end = at;
    while (end < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '.' ||
            text[end] == '_' || (end > at && text[end] == '-' && text[end - 1] == 'e'))) {
      ++end;
    }
    std::string word(text.substr(at, std::max<size_t>(end - at, 1)));
    at += word.size();
    float number = 0;
    // A suffix, as a double has, stops the parse short.
    if (word.size() > kLongest && word.find('.') != std::string::npos &&
        std::from_chars(word.data(), word.data() + word.size(), number).ptr ==
            word.data() + word.size()) {
      word = fmt::format("{}", number);
      if (word.find_first_of(".e") == std::string::npos) word += ".0";
    }
    result += word;
  }
  return result;
}

/// Follows the statements of each instruction.
constexpr char kInstructionEnd = '\x03';

/// Takes those ends out of the text, and returns the marks that have several statements.
std::vector<uint32_t> take_ends(std::string& text) {
  std::vector<uint32_t> spread;
  uint32_t mark = 0, lines = 0;
  for (const char& letter : text) {
    if (letter == kMarkStart) {
      mark = std::strtoul(&letter + 1, nullptr, 10);
      lines = 0;
    }
    if (letter == '\n') ++lines;
    if (letter == kInstructionEnd && lines > 1) spread.push_back(mark);
  }
  std::erase(text, kInstructionEnd);
  return spread;
}

class MarkingCompiler : public spirv_cross::CompilerGLSL {
 public:
  using CompilerGLSL::CompilerGLSL;

  Glsl write(const GlslRequest& request) {
    set_entry_point(request.entry, static_cast<spv::ExecutionModel>(request.execution_model));
    options.version = 460;
    options.es = false;
    options.vulkan_semantics = true;
    forced_temporaries.insert(request.separate.begin(), request.separate.end());
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([this](uint32_t id, const auto&) {
      if (const std::string name = plain_name(get_name(id)); name != get_name(id))
        set_name(id, name);
    });
    Glsl glsl{with_short_floats(compile())};
    fold_matrices(glsl.text);
    for (const uint32_t id : request.named) {
      const auto reused = updated_in_place_.find(id);
      glsl.names[id] = reused == updated_in_place_.end() ? to_name(id) : reused->second;
      shorten_reserved_names(glsl.names[id]);
      if (forwarded_temporaries.contains(id)) glsl.inlined.push_back(id);
    }
    shorten_reserved_names(glsl.text);
    glsl.spread = take_ends(glsl.text);
    return glsl;
  }

 private:
  /// Each of the compiler's passes starts here, and only the last one counts.
  void emit_header() override {
    updated_in_place_.clear();
    CompilerGLSL::emit_header();
  }

  void emit_instruction(const spirv_cross::Instruction& instruction) override {
    const uint32_t* operands = stream(instruction);
    if (instruction.op == spv::OpLine) {
      // Straight to the buffer: `#line` directives are dropped in the headers of for loops, and a
      // statement there would stop the loop from being written as one.
      buffer << kMarkStart << operands[1] << kMarkEnd;
      return;
    }
    CompilerGLSL::emit_instruction(instruction);
    buffer << kInstructionEnd;
    if (instruction.op != spv::OpCompositeInsert) return;
    // `_7.x = 1.0;` makes a new result that lives on under the old name.
    if (const auto* result = maybe_get<spirv_cross::SPIRExpression>(operands[1])) {
      updated_in_place_[operands[1]] = result->expression;
    }
  }

  std::unordered_map<uint32_t, std::string> updated_in_place_;
};

}  // namespace

Glsl write_glsl(GlslRequest request) {
  try {
    return MarkingCompiler(std::move(request.words)).write(request);
  } catch (const std::exception& error) {
    throw DecompileError(error.what());
  }
}

}  // namespace shaderprobe
