#include "instrument/source/disassemble.h"

#include <fmt/format.h>

#include <spirv-tools/libspirv.hpp>

#include "instrument/source/files.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

std::vector<std::string> lines_from_spirv_tools(const Module& module) {
  spirv::Words words(module.words().begin(), module.words().begin() + 5);
  for (const Instruction& in : module.instructions()) {
    // Embedded text would spread one instruction over many lines.
    if (in.op() == Op::OpSource || in.op() == Op::OpSourceContinued) {
      spirv::append(words, Op::OpNop, {});
    } else if (in.op() == Op::OpString &&
               in.string_at(2).find_first_of("\r\n") != std::string::npos) {
      spirv::append(words, Op::OpString, {in[1], 0});
    } else {
      spirv::extend(words, in.from(0));
    }
  }
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer([](auto...) {});
  std::string text;
  tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER);
  return split_lines(text);
}

/// For modules that SPIRV-Tools cannot parse. Without a grammar, operands stay plain numbers.
std::string plain_line(const Instruction& in) {
  std::string line = in.result() != 0 ? fmt::format("%{} = ", in.result()) : "";
  line += "Op" + opcode_name(in.op());
  if (in.type() != 0) line += fmt::format(" %{}", in.type());
  const auto operands = in.from(1 + (in.type() != 0 ? 1 : 0) + (in.result() != 0 ? 1 : 0));
  for (const uint32_t operand : operands.first(std::min<size_t>(operands.size(), 32))) {
    line += fmt::format(" {}", operand);
  }
  return line;
}

}  // namespace

std::string opcode_name(Op op) {
  const std::string name = spvOpcodeString(spirv::word(op));
  return name == "unknown" ? std::to_string(spirv::word(op)) : name;
}

void disassemble(SourceMap& map, const Module& module, bool with_text) {
  std::vector<std::string> lines;
  if (with_text) lines = lines_from_spirv_tools(module);
  if (with_text && lines.size() != module.size()) {
    lines.clear();
    for (const Instruction& in : module.instructions()) lines.push_back(plain_line(in));
  }
  map.source = {SourceOrigin::Disassembly, {{"disassembly.spvasm", std::move(lines)}}};
  for (const spirv::Function& function : module.functions()) {
    for (uint32_t position = function.first; position < function.last; ++position) {
      map.places[position].location = {0, position + 1};
    }
  }
}

}  // namespace shaderprobe
