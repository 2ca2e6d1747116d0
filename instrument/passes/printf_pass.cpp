#include "instrument/passes/printf_pass.h"

#include <algorithm>

#include "instrument/error.h"
#include "instrument/passes/lines.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/variable_mirrors.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A function may have 255 parameters.
constexpr uint32_t kMaxValueWords = 250;

bool is_printf(const spirv::Module& module, const Instruction& in) {
  return module.instruction_set(in) == "NonSemantic.DebugPrintf" && in[kExtNumber] == 1;
}

class PrintfPass {
 public:
  explicit PrintfPass(Runtime& runtime)
      : runtime_(runtime),
        module_(runtime.module),
        lvalues_(runtime),
        condition_(runtime, lvalues_),
        mirrors_(runtime, lvalues_) {
    for (Id* word : {&count_, &words_, &first_})
      *word = runtime.editor.private_variable(runtime.editor.uint_type());
    condition_.follow_profiling_switch();
  }

  PrintfModule run(const std::optional<LogPoint>& point) {
    point ? add_log_point(*point) : add_calls();
    const Id finish = runtime_.define_finish([&](Code& code) { end(code); });
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
      code.store(first_, kNone);
      condition_.test_inputs(code, entry);
      mirrors_.read_inputs(code, entry);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    condition_.check_found();
    table_.source = runtime_.source.source;
    table_.types = runtime_.values.types();
    table_.warnings = mirrors_.warnings;
    return {runtime_.editor.finish(), std::move(table_)};
  }

 private:
  void add_calls() {
    for (const spirv::Function* function : runtime_.functions) {
      for (uint32_t position = function->first; position < function->last; ++position) {
        if (is_printf(module_, module_[position])) add_call(position);
      }
    }
  }

  void add_call(uint32_t position) {
    const Instruction& in = module_[position];
    MessageSite site{runtime_.source.places[position].location,
                     module_.definition(in[kExtFirstArgument]).string_at(2)};
    Code code(runtime_.editor, position);
    spirv::Words values;
    for (const Id operand : in.from(6)) {
      MessageSite::Argument& argument = site.arguments.emplace_back();
      const Instruction& made = module_.definition(operand);
      if (made.op() == Op::OpString) argument.text = made.string_at(2);
      const uint32_t words = made.type() == 0 ? 0 : runtime_.values.words(made.type());
      if (words == 0 || values.size() + words > kMaxValueWords) continue;
      argument.type = runtime_.values.type(made.type());
      runtime_.values.flatten(code, lvalues_.observed(operand), made.type(), values);
    }
    site.words = static_cast<uint32_t>(values.size());
    table_.sites.push_back(std::move(site));
    write(code.truth(true), values);
  }

  void add_log_point(const LogPoint& point) {
    MessageSite& site = table_.sites.emplace_back(MessageSite{find_line(runtime_, point.line)});
    std::vector<VariableMirror> mirrors;
    for (const std::string& name : point.variables) {
      const VariableMirror& mirror = mirrors.emplace_back(mirrors_.add(name, site.location));
      site.arguments.push_back({mirror.type, name});
      site.words += 1 + mirror.words.size();
    }
    if (site.words > kMaxValueWords)
      throw InputError("those variables are too large for one message");
    probe_after_line(runtime_, site.location, [&](spirv::Bool ran) {
      spirv::Words values;
      for (const VariableMirror& mirror : mirrors) spirv::extend(values, mirror.load(*ran.code));
      write(ran, values);
    });
  }

  /// A message of the last site.
  void write(spirv::Bool wanted, const spirv::Words& values) {
    const auto site = static_cast<uint32_t>(table_.sites.size() - 1);
    spirv::Words arguments = {wanted.code->select(wanted, kMessageMark | site, 0U).id};
    spirv::extend(arguments, values);
    Id& writer = writers_[values.size()];
    if (writer == 0) {
      writer = define_function(
          runtime_.editor, arguments.size(), [&](Code& code, const std::vector<Uint>& in) {
            code.when(in[0].is_not(0U) & runtime_.in_box(code), [&] { append(code, in); });
          });
    }
    wanted.code->call(writer, arguments);
  }

  /// `in` is the marked site and the values.
  void append(Code& code, const std::vector<Uint>& in) {
    RecordBuffer& buffer = runtime_.buffer;
    const auto size = static_cast<uint32_t>(kMessageHeaderWords + in.size() - 1);
    code.add_to(count_, 1U);
    code.add_to(words_, size);
    const Uint cursor = runtime_.header(code, HEADER_FIELD(data));
    const Uint capacity = runtime_.header(code, PART_FIELD(PrintfPart, capacity));
    // A full buffer's cursor stops, so that it cannot wrap around.
    code.when(buffer.atomic(Op::OpAtomicIAdd, cursor, 0U) <= capacity, [&] {
      const Uint at = buffer.atomic(Op::OpAtomicIAdd, cursor, size);
      code.when(at + size <= capacity, [&] {
        const Uint known = code.load_uint(first_);
        const Uint first = code.select(known.is(kNone), at, known);
        code.store(first_, first);
        spirv::Words rest = {runtime_.header(code, PART_FIELD(PrintfPart, tag)).id, first.id,
                             code.number(runtime_.needs_match() ? 0 : 1).id};
        for (const Uint word : runtime_.key(code).words()) rest.push_back(word.id);
        for (size_t i = 1; i < in.size(); ++i) rest.push_back(in[i].id);
        const Uint start = cursor + kMessageCursorWords + at;
        buffer.store_all(start + 1U, rest);
        buffer.store(start, in[0]);
      });
    });
  }

  void end(Code& code) {
    RecordBuffer& buffer = runtime_.buffer;
    buffer.add_wide(runtime_.header_index(code, PART_FIELD(PrintfPart, needed_words)),
                    code.load_uint(words_));
    code.when(runtime_.matched(code), [&] {
      buffer.add_wide(runtime_.header_index(code, PART_FIELD(PrintfPart, messages)),
                      code.load_uint(count_));
      code.when(runtime_.header(code, PART_FIELD(PrintfPart, notes_match)).is_not(0U), [&] {
        buffer.store(runtime_.header_index(code, PART_FIELD(PrintfPart, matched)), 1U);
      });
      if (!runtime_.needs_match()) return;
      const Uint first = code.load_uint(first_);
      constexpr uint32_t kFlag = kMessageCursorWords + offsetof(MessageHeader, matched) / 4;
      code.when(first.is_not(kNone), [&] {
        buffer.store(runtime_.header(code, HEADER_FIELD(data)) + first + kFlag, 1U);
      });
    });
  }

  Runtime& runtime_;
  const spirv::Module& module_;
  LValues lvalues_;
  ConditionProbes condition_;
  VariableMirrors mirrors_;
  MessageTable table_;
  Id count_, words_, first_;
  std::map<size_t, Id> writers_;
};

}  // namespace

WordRange used_by_messages(const StageHeader& header, const RecordReader& read) {
  const auto cursor = read({{header.data, 1}}).get<uint32_t>(header.data);
  return {header.data, kMessageCursorWords + std::min(cursor, header.part<PrintfPart>().capacity)};
}

std::span<const uint32_t> message_words(const StageHeader& header, const Records& records) {
  const auto cursor = records.get<uint32_t>(header.data);
  return records.at(header.data + kMessageCursorWords,
                    std::min(cursor, header.part<PrintfPart>().capacity));
}

bool has_printf(const spirv::Module& module) {
  return std::ranges::any_of(module.instructions(),
                             [&](const Instruction& in) { return is_printf(module, in); });
}

PrintfModule instrument_printf(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe, const std::optional<LogPoint>& point) {
  Runtime runtime(module, source, probe);
  return PrintfPass(runtime).run(point);
}

}  // namespace shaderprobe
