#include "instrument/source/decompile.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "instrument/source/files.h"
#include "instrument/source/glsl_writer.h"
#include "instrument/source/identifiers.h"
#include "instrument/source/moved_values.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// New statements can change how SPIRV-Cross writes a loop, and so move other values.
constexpr int kMaxRounds = 4;

bool deserves_a_line(Op op) {
  return op == Op::OpFunctionCall || (op >= Op::OpImageSampleImplicitLod && op <= Op::OpImageRead);
}

/// A copy of the module in which an OpLine gives each instruction's position.
GlslRequest prepare(const Module& module, const spirv::EntryPoint& entry) {
  GlslRequest request{{module.words().begin(), module.words().begin() + 5},
                      entry.name,
                      module[entry.position][kEntryModel]};
  std::vector<bool> marked(module.size());
  for (const spirv::Function& function : module.functions()) {
    for (const spirv::Block& block : function.blocks) {
      for (uint32_t position = block.body; position < block.tail; ++position) {
        marked[position] = is_executed(module, module[position]);
      }
      marked[block.tail] = module[block.terminator].op() != Op::OpBranch;
    }
  }
  for (uint32_t position = 0; position < module.size(); ++position) {
    const Instruction& in = module[position];
    if (module.is_debug(in) || in.op() == Op::OpSource || in.op() == Op::OpSourceContinued)
      continue;
    if (marked[position]) spirv::append(request.words, Op::OpLine, {0, position, 0});
    spirv::extend(request.words, in.from(0));
    if (deserves_a_line(in.op())) request.separate.push_back(in.result());
    if (in.type() != 0) request.named.push_back(in.result());
  }
  return request;
}

bool is_statement(std::string_view line) {
  const std::vector<std::string_view> words = identifiers_in(line);
  return !words.empty() && words != std::vector<std::string_view>{"else"};
}

/// As in `vec2 _7;`.
bool only_declares(std::string_view line) {
  const std::vector<std::string_view> words = identifiers_in(line);
  return line.ends_with(';') && line.find_first_of("=(+-") == std::string_view::npos &&
         words.size() > 1 && words[0] != "return";
}

/// Takes the marks out of line `number` and gives it to the instructions that they name. Those on
/// a declaration wait in `positions` for the next statement.
void take_marks(SourceMap& map, const Module& module, std::string& line, uint32_t number,
                std::vector<uint32_t>& positions) {
  for (size_t start = 0; (start = line.find(kMarkStart)) != std::string::npos;) {
    positions.push_back(std::strtoul(&line[start + 1], nullptr, 10));
    line.erase(start, std::max(line.find(kMarkEnd, start), start) - start + 1);
  }
  if (only_declares(line)) return;
  for (uint32_t position : std::exchange(positions, {})) {
    if (position >= module.size()) continue;
    if (!is_statement(line) && module[position].op() != Op::OpReturn) continue;
    // The mark of a branch stands before its merge instruction.
    if (module[position].op() == Op::OpSelectionMerge || module[position].op() == Op::OpLoopMerge) {
      do {
        ++position;
      } while (module.is_debug(module[position]));
    }
    Location& location = map.places[position].location;
    if (!location.known()) location = {0, number};
  }
}

void name_functions(SourceMap& map, const Module& module, const Glsl& glsl,
                    const spirv::EntryPoint& entry) {
  const std::vector<std::string>& lines = map.source.files[0].lines;
  std::unordered_map<std::string_view, uint32_t> signatures;
  for (uint32_t index = 0; index + 1 < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (lines[index + 1] != "{" || !line.ends_with(')')) continue;
    const auto words = identifiers_in(line.substr(0, line.find('(')));
    if (!words.empty()) signatures[words.back()] = index + 1;
  }
  for (const spirv::Function& function : module.functions()) {
    Scope& scope = map.scopes[map.function_scopes.at(function.id)];
    const std::string name = function.id == entry.function ? "main" : glsl.names.at(function.id);
    if (scope.name.starts_with('%')) scope.name = name;
    if (const auto found = signatures.find(name); found != signatures.end()) {
      scope.location = {0, found->second};
    }
  }
}

void name_values(SourceMap& map, const Module& module, const Glsl& glsl) {
  std::unordered_map<std::string_view, std::vector<uint32_t>> words;
  uint32_t number = 0;
  for (const std::string& line : map.source.files[0].lines) {
    ++number;
    for (const std::string_view word : identifiers_in(line)) words[word].push_back(number);
  }
  const auto name = [&](uint32_t first, uint32_t last, uint32_t scope) {
    for (uint32_t position = first; position < last; ++position) {
      const auto found = glsl.names.find(module[position].result());
      if (found == glsl.names.end() || !words.contains(found->second)) continue;
      map.declarations[found->first] = {found->second, scope};
      if (module[position].op() != Op::OpPhi) continue;
      // A phi is assigned in several places, so it goes where its function declares it.
      const std::vector<uint32_t>& uses = words[found->second];
      const auto declared = std::ranges::lower_bound(uses, map.scopes[scope].location.line);
      if (declared != uses.end()) map.places[position].location = {0, *declared};
    }
  };
  name(0, module.functions_start(), kNone);
  for (const spirv::Function& function : module.functions()) {
    name(function.first + 1, function.last, map.function_scopes.at(function.id));
  }
}

}  // namespace

bool decompile(SourceMap& map, const Module& module, const spirv::EntryPoint& entry,
               const GlslWriter& write) {
  GlslRequest request = prepare(module, entry);
  Glsl glsl;
  std::vector<std::string> lines;
  for (int round = 0; round < kMaxRounds; ++round) {
    try {
      glsl = write(request);
    } catch (const DecompileError& error) {
      map.places.assign(module.size(), {});
      map.warnings.push_back(
          std::string("the shader cannot be decompiled, so its disassembly is shown: ") +
          error.what());
      return false;
    }
    map.places.assign(module.size(), {});
    lines = split_lines(glsl.text);
    std::vector<uint32_t> waiting;
    for (uint32_t index = 0; index < lines.size(); ++index)
      take_marks(map, module, lines[index], index + 1, waiting);

    std::set<spirv::Id> separate(request.separate.begin(), request.separate.end());
    const size_t before = separate.size();
    for (const spirv::Id id : moved_values(module, map, glsl)) separate.insert(id);
    if (separate.size() == before) break;
    request.separate.assign(separate.begin(), separate.end());
  }
  map.source = {SourceOrigin::Decompiled,
                {{"decompiled-" + std::string(name_of(entry.stage)) + ".glsl", std::move(lines)}}};
  name_functions(map, module, glsl, entry);
  name_values(map, module, glsl);
  return true;
}

}  // namespace shaderprobe
