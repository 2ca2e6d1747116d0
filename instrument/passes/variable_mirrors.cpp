#include "instrument/passes/variable_mirrors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "instrument/error.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

spirv::Words VariableMirror::load(Code& code) const {
  spirv::Words loaded = {code.load_uint(mask).id};
  for (const Id word : words) loaded.push_back(code.load_uint(word).id);
  return loaded;
}

VariableMirrors::VariableMirrors(Runtime& runtime, const LValues& lvalues)
    : runtime_(runtime), lvalues_(lvalues) {
  const auto note = [&](const std::vector<Write>& writes, uint32_t position,
                        const Runtime::Entry* entry) {
    for (const Write& write : writes) {
      if (entry != nullptr || lvalues.is_local(write.lvalue))
        updates_.push_back({write, position, entry});
    }
  };
  for (const Runtime::Entry& entry : runtime.entries) {
    note(lvalues.interface(entry, spv::StorageClass::Input), kNone, &entry);
    note(lvalues.initialised(entry), kNone, &entry);
  }
  for (const spirv::Function* function : runtime.functions) {
    for (const spirv::Block& block : function->blocks) {
      for (uint32_t position = block.first; position < block.tail; ++position)
        note(lvalues.writes_of(position), after(block, position), nullptr);
    }
    for (const uint32_t call : function->calls) note(lvalues.arguments(call), call, nullptr);
  }
}

/// Empty for a global.
std::string VariableMirrors::function_of(const Update& update) const {
  const std::vector<Scope>& scopes = runtime_.source.scopes;
  const uint32_t scope = update.write.lvalue.variable.scope;
  return scope == kNone ? "" : scopes[frame_of(scopes, scope)].name;
}

VariableMirrors::Updates VariableMirrors::named(const std::string& function,
                                                const std::vector<std::string>& path) const {
  Updates found;
  for (const Update& update : updates_) {
    const std::vector<std::string> own = split_path(update.write.lvalue.variable.name);
    if (std::ranges::mismatch(own, path).in1 == own.end() &&
        (function.empty() || function == function_of(update)))
      found.push_back(&update);
  }
  return found;
}

VariableMirrors::Updates VariableMirrors::in_scope(const Updates& all, Location line) {
  const SourceMap& map = runtime_.source;
  std::set<uint32_t> scopes;
  std::set<Id> used;
  uint32_t last_position = 0;
  for (uint32_t position = 0; position < map.places.size(); ++position) {
    if (!map.places[position].runs_line || map.places[position].location != line) continue;
    last_position = position;
    const spirv::Instruction& in = runtime_.module[position];
    if (in.op() == spirv::Op::OpLoad || in.op() == spirv::Op::OpStore)
      used.insert(root_of(runtime_.module, in[in.op() == spirv::Op::OpLoad ? 3 : 1]));
    uint32_t scope = map.places[position].scope;
    const auto is_here = [&](const Update* update) {
      return update->write.lvalue.variable.scope == scope;
    };
    while (scope != kNone && std::ranges::none_of(all, is_here))
      scope = map.scopes[scope].kind == Scope::Kind::Block ? map.scopes[scope].parent : kNone;
    scopes.insert(scope);
  }
  if (scopes.size() > 1) scopes.erase(kNone);
  Updates found = all;
  std::erase_if(found, [&](const Update* update) {
    return !scopes.contains(update->write.lvalue.variable.scope);
  });

  // Without block scopes, a function may have several variables of one name.
  std::set<Id> roots;
  Id chosen = 0;
  for (const Update* update : found) {
    const Id root = update->write.lvalue.root;
    const bool is_new = root != 0 && roots.insert(root).second;
    if (is_new && !used.contains(chosen) &&
        (used.contains(root) || chosen == 0 || update->position <= last_position))
      chosen = root;
  }
  if (roots.size() < 2 || scopes.size() > 1) return found;
  if (!used.contains(chosen)) {
    warnings.push_back(
        fmt::format("several variables are called {}; the one that is first written last before "
                    "line {} is shown",
                    found[0]->write.lvalue.variable.name, line.line));
  }
  std::erase_if(found, [&](const Update* update) { return update->write.lvalue.root != chosen; });
  return found;
}

/// Those of the only function that has the name, or else of the entry point, or else the global's.
VariableMirrors::Updates VariableMirrors::in_one_function(const Updates& all,
                                                          const std::string& name) const {
  std::map<std::string, Updates> by_function;
  for (const Update* update : all) by_function[function_of(*update)].push_back(update);
  if (by_function.size() < 2) return all;
  const spirv::Function& main = *runtime_.module.function(runtime_.entries[0].point.function);
  for (const std::string& function : {runtime_.name_of(main), std::string()}) {
    if (by_function.contains(function)) return by_function[function];
  }
  std::vector<std::string> choices;
  choices.reserve(by_function.size());
  for (const auto& [function, updates] : by_function)
    choices.push_back(fmt::format("{}::{}", function, name));
  throw InputError(
      fmt::format("several functions have a variable {}; name one of {}, or give a line", name,
                  fmt::join(choices, ", ")));
}

/// What a function's variable held in an earlier call is not its value in this one.
void VariableMirrors::forget_at_calls(const Updates& updates, const VariableMirror& mirror) {
  const SourceMap& map = runtime_.source;
  const uint32_t scope = updates[0]->write.lvalue.variable.scope;
  for (const spirv::Function* function : runtime_.functions) {
    for (const uint32_t call : function->calls) {
      const uint32_t callee = map.function_scopes.at(runtime_.module.callee(call).id);
      if (scope != kNone && callee == frame_of(map.scopes, scope))
        Code(runtime_.editor, call).store(mirror.mask, 0U);
    }
  }
}

VariableMirror VariableMirrors::add(const std::string& name, std::optional<Location> line) {
  const size_t colons = name.rfind("::");
  const std::string plain = colons == std::string::npos ? name : name.substr(colons + 2);
  const std::vector<std::string> path = split_path(plain);
  Updates updates = named(colons == std::string::npos ? "" : name.substr(0, colons), path);
  if (updates.empty()) {
    throw InputError("the shader has no input or written variable called " + name +
                     "; a trace of any invocation shows its names");
  }
  updates = line ? in_scope(updates, *line) : in_one_function(updates, plain);
  if (updates.empty())
    throw InputError(fmt::format("{} is not in scope on line {}", name, line->line));
  const LValue& first = updates[0]->write.lvalue;
  const auto differs = [&](const Update* update) {
    return update->write.lvalue.variable_type != first.variable_type;
  };
  if (std::ranges::any_of(updates, differs))
    throw InputError("variables of several types are called " + name +
                     "; give a line that uses the one you mean");

  const TypeId whole = runtime_.values.type(first.variable_type);
  if (whole == kNone)
    throw InputError("the type of " + first.variable.name + " cannot be recorded");
  const TypeTable& types = runtime_.values.types();
  const std::optional<Part> part =
      find_part(types, whole, path, split_path(first.variable.name).size());
  if (!part)
    throw InputError(fmt::format("{} is a {}, so there is no {}", first.variable.name,
                                 types[whole].name, plain));
  if (types[part->type].words > VariableMirror::kMaxWords)
    throw InputError(fmt::format("{} has more than {} words; name a part of it", name,
                                 VariableMirror::kMaxWords));

  const auto variable = [&] {
    return runtime_.editor.private_variable(runtime_.editor.uint_type());
  };
  VariableMirror mirror{part->type, std::vector<Id>(types[part->type].words), variable()};
  std::ranges::generate(mirror.words, variable);
  if (line) forget_at_calls(updates, mirror);
  for (const Update* update : updates) {
    if (update->entry != nullptr) {
      inputs_.push_back({update, mirror, *part});
      continue;
    }
    Code code(runtime_.editor, update->position);
    apply(code, update->write, mirror, *part);
  }
  return mirror;
}

void VariableMirrors::read_inputs(Code& code, const Runtime::Entry& entry) {
  for (const Input& input : inputs_) {
    if (input.update->entry == &entry) apply(code, input.update->write, input.mirror, input.part);
  }
}

void VariableMirrors::apply(Code& code, const Write& write, const VariableMirror& mirror,
                            Part part) {
  if (runtime_.values.type(write.lvalue.type) == kNone) return;
  const auto [written, shift] = lvalues_.extent_of(code, write.lvalue);
  spirv::Words values;
  runtime_.values.flatten(code, lvalues_.value_of(code, write), write.lvalue.type, values);
  Uint mask = code.load_uint(mirror.mask);
  for (uint32_t word = 0; word < mirror.words.size(); ++word) {
    // Which of the values is this word's, before the shift.
    const uint32_t wanted = part.offset + word - written.offset;
    if (!shift && wanted < values.size()) {
      code.store(mirror.words[word], Uint{&code, values[wanted]});
      mask = mask | 1U << word;
    }
    for (uint32_t i = 0; shift && i < values.size(); ++i) {
      const spirv::Bool hits = shift->is(wanted - i);
      code.store(mirror.words[word],
                 code.select(hits, Uint{&code, values[i]}, code.load_uint(mirror.words[word])));
      mask = mask | code.select(hits, 1U << word, 0U);
    }
  }
  code.store(mirror.mask, mask);
}

}  // namespace shaderprobe
