#include "instrument/source/source_map.h"

#include <algorithm>

#include "instrument/source/debug_info.h"
#include "instrument/source/decompile.h"
#include "instrument/source/disassemble.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

std::string function_name(const Module& module, const spirv::Function& function) {
  // glslang appends the parameter types, as in `noise(vf2;`.
  const std::string mangled = module.name(function.id);
  if (!mangled.empty()) return mangled.substr(0, mangled.find('('));
  for (const spirv::EntryPoint& entry : module.entry_points()) {
    if (entry.function == function.id) return entry.name;
  }
  return "%" + std::to_string(function.id);
}

SourceMap blank_map(const Module& module) {
  SourceMap map;
  map.places.resize(module.size());
  for (const spirv::Function& function : module.functions()) {
    map.function_scopes[function.id] = static_cast<uint32_t>(map.scopes.size());
    map.scopes.push_back({.name = function_name(module, function)});
  }
  return map;
}

/// For each block, one that must have run before it and is close to it in the source.
std::vector<uint32_t> leading_blocks(const Module& module, const spirv::Function& function) {
  std::vector<uint32_t> leaders(function.blocks.size(), kNone);
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const spirv::Block& block = function.blocks[index];
    if (leaders[index] == kNone && !block.predecessors.empty() && block.predecessors[0] < index) {
      leaders[index] = block.predecessors[0];
    }
    const spirv::Instruction& merge = module[block.tail];
    if (block.tail == block.terminator) continue;
    for (const spirv::Id target :
         {merge[kMergeBlock], merge.op() == Op::OpLoopMerge ? merge[kContinueBlock] : 0}) {
      const auto found = function.block_index.find(target);
      if (found != function.block_index.end() && found->second > index) {
        leaders[found->second] = index;
      }
    }
  }
  return leaders;
}

/// Gives a line and a scope to the instructions that have none. Compilers leave them out where
/// they did not change, or where an optimiser made the instruction.
void fill_gaps(SourceMap& map, const Module& module, const spirv::Function& function) {
  const uint32_t own_scope = map.function_scopes.at(function.id);
  const auto all = std::span(map.places).subspan(function.first, function.last - function.first);
  const auto located = std::ranges::find_if(all, [](auto& at) { return at.location.known(); });
  Location& start = map.scopes[own_scope].location;
  if (!start.known() && located != all.end()) start = located->location;

  const std::vector<uint32_t> leaders = leading_blocks(module, function);
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const spirv::Block& block = function.blocks[index];
    SourceMap::Place last = leaders[index] == kNone
                                ? SourceMap::Place{start, own_scope}
                                : map.places[function.blocks[leaders[index]].terminator];
    bool block_runs_line = false;
    for (uint32_t position = block.first; position <= block.terminator; ++position) {
      SourceMap::Place& place = map.places[position];
      place.has_own_line = place.location.known();
      // Each pass through a loop runs a line, even where the whole loop shares one.
      place.runs_line = (place.location.known() && is_executed(module, module[position])) ||
                        (module[position].op() == Op::OpLoopMerge && !block_runs_line &&
                         map.source.origin <= SourceOrigin::Lines);
      if (!place.location.known()) place.location = last.location;
      if (place.scope == kNone) place.scope = last.scope;
      place.runs_line &= place.location.known();
      block_runs_line |= place.runs_line;
      last = place;
    }
  }
}

bool has_text(const Source& source) {
  return std::ranges::any_of(source.files, [](auto& file) { return !file.lines.empty(); });
}

SourceMap best_map(const Module& module, const SourceOptions& options) {
  SourceMap map = blank_map(module);
  const bool has_lines = read_debug_info(map, module, options.directories);
  if (has_lines && (has_text(map.source) || options.text_for == nullptr)) return map;

  std::vector<std::string> warnings = std::move(map.warnings);
  if (has_lines) {
    warnings.push_back("the shader's lines refer to " + map.source.files[0].name +
                       ", which it does not hold; name its folder with --source-dir");
  }
  map = blank_map(module);
  map.warnings = std::move(warnings);
  if (options.text_for == nullptr ||
      !decompile(map, module, *options.text_for, options.write_glsl)) {
    disassemble(map, module, options.text_for != nullptr);
  }
  return map;
}

}  // namespace

bool is_executed(const Module& module, const spirv::Instruction& instruction) {
  switch (instruction.op()) {
    case Op::OpNop:
    case Op::OpUndef:
    case Op::OpLabel:
    case Op::OpVariable:
    case Op::OpPhi:
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge:
    case Op::OpUnreachable:
      return false;
    default:
      return !module.is_debug(instruction);
  }
}

SourceMap map_source(const Module& module, const SourceOptions& options) {
  SourceMap map = best_map(module, options);
  for (const spirv::Function& function : module.functions()) fill_gaps(map, module, function);
  return map;
}

}  // namespace shaderprobe
