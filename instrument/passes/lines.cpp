#include "instrument/passes/lines.h"
#include "instrument/spirv/vocabulary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace shaderprobe {
namespace {

bool has_tail(std::string_view path, std::string_view tail) {
  if (!path.ends_with(tail)) return false;
  path.remove_suffix(tail.size());
  return path.empty() || path.ends_with('/') || path.ends_with('\\');
}

class LineEnds {
 public:
  LineEnds(Runtime& runtime, const spirv::Function& function, Location line)
      : runtime_(runtime), map_(runtime.source), function_(function), line_(line) {
    for (uint32_t position = function.first; position < function.last; ++position) {
      if (is_on_line(position)) frames_.insert(frame_of(map_.scopes, map_.places[position].scope));
    }
  }

  void insert(const std::function<void(spirv::Bool)>& probe) {
    if (frames_.empty()) return;
    const spirv::Id pending = runtime_.editor.private_variable(runtime_.editor.bool_type());
    const std::vector<bool> may_be_pending = at_block_starts();
    for (size_t index = 0; index < function_.blocks.size(); ++index) {
      const Block& block = function_.blocks[index];
      walk(block, may_be_pending[index], [&](uint32_t position, bool begins) {
        Code code(runtime_.editor, std::clamp(position, block.body, block.tail));
        if (!begins) probe(code.load_bool(pending));
        code.store(pending, code.truth(begins));
      });
    }
  }

 private:
  bool is_on_line(uint32_t position) const {
    return map_.places[position].runs_line && map_.places[position].location == line_;
  }

  bool is_in_inlined_call(uint32_t position) const {
    uint32_t scope = map_.scopes[frame_of(map_.scopes, map_.places[position].scope)].parent;
    while (scope != kNone && !frames_.contains(scope)) scope = map_.scopes[scope].parent;
    return scope != kNone;
  }

  /// Tells `visit` where the line begins and where it may end. Returns whether it may be
  /// unfinished.
  bool walk(const Block& block, bool pending,
            const std::function<void(uint32_t, bool)>& visit) const {
    bool begun_here = false;
    for (uint32_t position = block.first; position <= block.terminator; ++position) {
      const spirv::Op op = runtime_.module[position].op();
      const bool on_line = is_on_line(position);
      if (on_line && !std::exchange(begun_here, true)) visit(position, true);
      pending |= on_line;
      const bool leaves =
          spirv::is_return(op) || spirv::ends_invocation(op) ||
          (!on_line && map_.places[position].runs_line && !is_in_inlined_call(position));
      if (!pending || !leaves) continue;
      visit(position, false);
      pending = begun_here = false;
    }
    return pending;
  }

  std::vector<bool> at_block_starts() const {
    std::vector<bool> pending(function_.blocks.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (size_t index = 0; index < pending.size(); ++index) {
        const Block& block = function_.blocks[index];
        if (!walk(block, pending[index], [](uint32_t, bool) {})) continue;
        for (const uint32_t next : block.successors) {
          changed |= !pending[next];
          pending[next] = true;
        }
      }
    }
    return pending;
  }

  Runtime& runtime_;
  const SourceMap& map_;
  const spirv::Function& function_;
  Location line_;
  std::set<uint32_t> frames_;
};

}  // namespace

uint32_t find_file(const SourceMap& map, const spirv::Function& entry, const std::string& name) {
  if (name.empty()) return map.scope_of(entry).location.file;
  std::vector<std::string_view> all;
  std::vector<uint32_t> fitting;
  for (const SourceFile& file : map.source.files) {
    if (file.name == name) return static_cast<uint32_t>(all.size());
    if (has_tail(file.name, name) || has_tail(name, file.name))
      fitting.push_back(static_cast<uint32_t>(all.size()));
    all.emplace_back(file.name);
  }
  if (fitting.size() == 1) return fitting[0];
  throw MissingFile(fmt::format("the shader has {} file called {}; it has {}",
                                fitting.empty() ? "no" : "more than one", name,
                                fmt::join(all, ", ")));
}

Location find_line(const Runtime& runtime, const LineName& wanted) {
  const spirv::Function& entry = *runtime.module.function(runtime.entries[0].point.function);
  const Location line{find_file(runtime.source, entry, wanted.file), wanted.line};
  uint32_t before = 0;
  uint32_t after = kNone;
  for (const spirv::Function* function : runtime.functions) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      const SourceMap::Place& place = runtime.source.places[position];
      if (!place.runs_line || place.location.file != line.file) continue;
      if (place.location == line) return line;
      if (place.location < line) before = std::max(before, place.location.line);
      if (place.location > line) after = std::min(after, place.location.line);
    }
  }
  std::vector<uint32_t> nearest = {before, after};
  std::erase_if(nearest, [](uint32_t number) { return number == 0 || number == kNone; });
  throw InputError(fmt::format("no code runs on line {} of {}{}{}", line.line,
                               runtime.source.source.file_name(line),
                               nearest.empty() ? "" : "; try ", fmt::join(nearest, " or ")));
}

void probe_after_line(Runtime& runtime, Location line,
                      const std::function<void(spirv::Bool)>& probe) {
  for (const spirv::Function* function : runtime.functions)
    LineEnds(runtime, *function, line).insert(probe);
}

}  // namespace shaderprobe
