#include "instrument/passes/selection.h"

#include "instrument/error.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

NumberClass class_of(const Type& scalar) {
  if (scalar.kind == TypeKind::Float) {
    return scalar.bits == 64 ? NumberClass::Double : NumberClass::Float;
  }
  return scalar.kind == TypeKind::Int ? NumberClass::Signed : NumberClass::Unsigned;
}

/// The counterpart of rank_of() in condition.cpp. A float is in the high word.
std::array<Uint, 2> rank(NumberClass number_class, Uint low, Uint high) {
  constexpr uint32_t kSign = 0x80000000;
  if (number_class == NumberClass::Unsigned) return {low, high};
  if (number_class == NumberClass::Signed) return {low, high ^ kSign};
  const Uint negative = high.arithmetic(Op::OpShiftRightArithmetic, 31U);
  return {number_class == NumberClass::Double ? low ^ negative : low, high ^ (negative | kSign)};
}

Bool at_most(const std::array<Uint, 2>& a, const std::array<Uint, 2>& b) {
  return (a[1] < b[1]) | (a[1].is(b[1]) & (a[0] <= b[0]));
}

}  // namespace

ConditionProbes::ConditionProbes(Runtime& runtime, const LValues& lvalues)
    : runtime_(runtime), lvalues_(lvalues), watched_(split_path(runtime.options.watched)) {
  if (runtime.options.watched.empty()) return;
  const auto test_all = [&](uint32_t at, const std::vector<Write>& writes) {
    Code code(runtime.editor, at);
    for (const Write& write : writes) test(code, write);
  };
  for (const spirv::Function* function : runtime.functions) {
    for (const spirv::Block& block : function->blocks) {
      for (uint32_t position = block.first; position < block.tail; ++position) {
        test_all(after(block, position), lvalues.writes_of(position));
      }
    }
    for (const uint32_t call : function->calls) test_all(call, lvalues.arguments(call));
  }
}

void ConditionProbes::test_inputs(Code& code, const Runtime::Entry& entry) {
  if (runtime_.options.watched.empty()) return;
  for (const Write& input : lvalues_.interface(entry, spv::StorageClass::Input)) test(code, input);
}

void ConditionProbes::check_found() const {
  if (found_ || runtime_.options.watched.empty()) return;
  throw InputError("the shader has no input or written variable called " +
                   runtime_.options.watched + "; a trace of any invocation shows its names");
}

void ConditionProbes::test(Code& code, const Write& write) {
  const std::vector<std::string> written = split_path(write.lvalue.name);
  if (written[0] != watched_[0]) return;
  const TypeId type = runtime_.values.type(write.lvalue.type);
  if (type == kNone) return;
  // The write and the watched part overlap if their paths agree as far as both go.
  Bool overlaps = code.truth(true);
  size_t next_index = 0;
  for (size_t step = 1; step < std::min(written.size(), watched_.size()); ++step) {
    const std::optional<uint32_t> wanted = path_index(watched_[step]);
    if (written[step].empty() && wanted && next_index < write.lvalue.indices.size()) {
      overlaps =
          overlaps & runtime_.values.index(code, write.lvalue.indices[next_index++]).is(*wanted);
    } else if (written[step] != watched_[step] &&
               (!wanted || wanted != path_index(written[step]))) {
      return;
    }
  }
  const std::optional<Part> part =
      find_part(runtime_.values.types(), type, watched_, written.size());
  if (!part) return;
  found_ = true;
  spirv::Words words;
  runtime_.values.flatten(code, lvalues_.value_of(code, write), write.lvalue.type, words);
  const Uint applies = code.select(overlaps, 1U, 0U);
  for_each_scalar(runtime_.values.types(), *part, [&](Part scalar) {
    const Type& layout = runtime_.values.types()[scalar.type];
    const Uint first{&code, words[scalar.offset]};
    spirv::Words halves = {first.id, code.number(0).id};
    if (layout.words == 2) {
      halves[1] = words[scalar.offset + 1];
    } else if (layout.kind == TypeKind::Float) {
      std::swap(halves[0], halves[1]);
    } else if (layout.kind == TypeKind::Int) {
      halves[1] = first.arithmetic(Op::OpShiftRightArithmetic, 31U).id;
    }
    code.call(tester(class_of(layout)), {halves[0], halves[1], applies.id});
  });
}

Id ConditionProbes::tester(NumberClass number_class) {
  Id& function = testers_[static_cast<size_t>(number_class)];
  if (function != 0) return function;
  const uint32_t range = HEADER_FIELD(ranges) + spirv::word(number_class) * sizeof(RankRange) / 4;
  return function =
             define_function(runtime_.editor, 3, [&](Code& code, const std::vector<Uint>& in) {
               const auto field = [&](uint32_t word) {
                 return runtime_.header(code, range + word);
               };
               const std::array<Uint, 2> value = rank(number_class, in[0], in[1]);
               const Bool inside =
                   at_most({field(0), field(1)}, value) & at_most(value, {field(2), field(3)});
               runtime_.set_matched((inside != field(4).is_not(0U)) & in[2].is_not(0U));
             });
}

Bool switch_argument(Runtime& runtime, Code& code, uint32_t call) {
  Id argument = runtime.module[call][kCallFirstArgument];
  Id type = runtime.module.type_of(argument);
  if (const Id pointee = runtime.module.pointee(type)) {
    argument = code.value(Op::OpLoad, type = pointee, {argument});
  }
  if (runtime.module.definition(type).op() != Op::OpTypeBool) {
    throw InputError(runtime.name_of(runtime.module.callee(call)) + " must take one bool");
  }
  return {&code, argument};
}

void ConditionProbes::follow_profiling_switch() {
  if (!runtime_.options.marked) return;
  bool found = false;
  for (const spirv::Function* function : runtime_.functions) {
    for (const uint32_t call : function->calls) {
      const spirv::Function& callee = runtime_.module.callee(call);
      if (!runtime_.is_switch(callee) || runtime_.name_of(callee) != "dbg_EnableProfiling")
        continue;
      Code code(runtime_.editor, call);
      runtime_.set_matched(switch_argument(runtime_, code, call));
      found = true;
    }
  }
  if (!found) {
    throw InputError(
        "the shader never calls dbg_EnableProfiling(bool); an optimiser may have removed it");
  }
}

}  // namespace shaderprobe
