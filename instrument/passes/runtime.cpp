#include "instrument/passes/runtime.h"

#include "instrument/error.h"

#include "instrument/passes/loop_cap.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

std::vector<const spirv::EntryPoint*> chosen_entry_points(const spirv::Module& module,
                                                          const ProbeOptions& options) {
  if (module.entry_points().empty()) throw InputError("the module has no shader entry point");
  std::vector<const spirv::EntryPoint*> chosen;
  std::string all;
  for (const spirv::EntryPoint& entry : module.entry_points()) {
    if (options.entry.value_or(entry.name) == entry.name &&
        options.stage.value_or(entry.stage) == entry.stage) {
      chosen.push_back(&entry);
    }
    all += (all.empty() ? "" : ", ") + entry.name + " (" + std::string(name_of(entry.stage)) + ")";
  }
  if (chosen.empty()) {
    throw InputError("the module has no such entry point" +
                     (options.entry ? " as " + *options.entry : "") + "; it has " + all);
  }
  return chosen;
}

bool is_large(const spirv::Behaviour& behaviour) {
  constexpr uint64_t kLargeSize = 1500;
  return behaviour.inlined_size >= kLargeSize;
}

bool Runtime::has_large_entry() const {
  return std::ranges::any_of(entries, is_large, &Entry::behaviour);
}

Runtime::Runtime(const spirv::Module& module, const SourceMap& source, const ProbeOptions& options)
    : module(module),
      source(source),
      options(options),
      editor(module),
      buffer(editor, options),
      values(editor, source.is_hlsl),
      header_offset_(editor.private_variable(editor.uint_type())),
      armed_(editor.private_variable(editor.bool_type())),
      matched_(editor.private_variable(editor.bool_type())) {
  for (Id& word : key_) word = editor.private_variable(editor.uint_type());
  std::vector<Id> roots;
  for (const spirv::EntryPoint* entry : chosen_entry_points(module, options)) {
    entries.push_back({*entry, behaviour_of(module, *entry)});
    roots.push_back(entry->function);
  }
  functions = module.reachable_from(roots);
  std::erase_if(functions, [&](const spirv::Function* function) { return is_switch(*function); });
}

bool Runtime::is_switch(const spirv::Function& function) const {
  const std::string& name = name_of(function);
  return function.parameters.size() == 1 &&
         (name == "dbg_EnableTraceRecording" || name == "dbg_PauseTraceRecording" ||
          name == "dbg_EnableProfiling");
}

Uint Runtime::header_index(Code& code, uint32_t field) {
  const Uint index = code.load_uint(header_offset_) + field;
  return options.driver_sizes_arrays ? index + header(code, HEADER_FIELD(zero)) : index;
}

Uint Runtime::header(Code& code, uint32_t field) {
  return buffer.load(code.load_uint(header_offset_) + field);
}

Uint Runtime::hidden_zero(Code& code) {
  if (zero_ == 0) zero_ = editor.private_variable(editor.uint_type());
  return code.load_uint(zero_);
}

KeyOf<Uint> Runtime::key(Code& code) {
  const auto at = [&](size_t word) { return code.load_uint(key_[word]); };
  return {at(0), at(1), at(2), at(3), at(4)};
}

Bool Runtime::in_box(Code& code) {
  Bool inside = armed(code);
  uint32_t field = HEADER_FIELD(box);
  for (const Uint word : key(code).words()) {
    inside = inside & (header(code, field) <= word) & (word <= header(code, field + kKeyWords));
    ++field;
  }
  return inside;
}

Bool Runtime::matched(Code& code) {
  return needs_match() ? code.load_bool(matched_) : code.truth(true);
}

void Runtime::set_matched(Bool now) {
  now.code->store(matched_, now.code->load_bool(matched_) | now);
}

/// Helper lanes need no test: their stores and atomics have no effect.
void Runtime::find_header(Code& code, Stage stage) {
  if (!options.table_entry) {
    code.store(header_offset_, header_offset(stage));
    return code.store(armed_, code.truth(true));
  }
  const Uint table = buffer.load(code.number(HEADER_FIELD(table)));
  const Bool has_table = table.is_not(0U);
  code.store(header_offset_,
             code.select(has_table, table + *options.table_entry * kHeaderWords, 0U));
  code.store(armed_, has_table);
}

/// The rate has the logarithm of the fragment's height in two bits, and then that of its width.
void Runtime::choose_pixel(Code& code, InvocationKey& found) {
  const auto choose = [&](Uint& centre, Uint size_bits, uint32_t field) {
    const Uint first = centre >> size_bits << size_bits;
    const Uint wanted = header(code, field);
    centre = code.select((wanted >> size_bits).is(centre >> size_bits), wanted, first);
  };
  choose(found.key.x, *found.shading_rate >> 2U & 3U, HEADER_FIELD(box));
  choose(found.key.y, *found.shading_rate & 3U, HEADER_FIELD(box) + 1);
}

void Runtime::wrap_entries(const Wrapper& body) {
  LoopCapWatch loop_cap(*this);
  for (const Entry& entry : entries) {
    const Id wrapper = define_function(editor, 0, [&](Code& code, const std::vector<Uint>&) {
      InvocationKey found = read_key(code, entry.point, options);
      find_header(code, entry.point.stage);
      if (found.shading_rate) choose_pixel(code, found);
      if (options.may_flip_rows) {
        const Uint rows = header(code, HEADER_FIELD(flipped_rows));
        found.key.y = code.select(rows.is_not(0U), rows - 1U - found.key.y, found.key.y);
      }
      for (size_t i = 0; i < kKeyWords; ++i) code.store(key_[i], found.key.words()[i]);
      if (zero_ != 0) code.store(zero_, header(code, HEADER_FIELD(zero)));
      loop_cap.begin(code);
      body(code, entry, found);
      loop_cap.end(code);
    });
    editor.redirect(entry.point, wrapper);
    if (entry.point.stage == Stage::Fragment && options.early_tests != EarlyTests::AsDeclared) {
      editor.set_mode(entry.point, spv::ExecutionMode::EarlyFragmentTests,
                      options.early_tests == EarlyTests::Force);
    }
  }
}

Id Runtime::define_finish(const std::function<void(Code&)>& body) {
  return define_function(editor, 0, [&](Code& code, const std::vector<Uint>&) {
    code.when(in_box(code), [&] { body(code); });
    disarm(code);
  });
}

void Runtime::finish_at_early_ends(Id finish) {
  for (const spirv::Function* function : functions) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      if (spirv::ends_invocation(module[position].op())) Code(editor, position).call(finish);
    }
  }
}

}  // namespace shaderprobe
