#include "instrument/check/taint_rules.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "instrument/check/reporter.h"
#include "instrument/slice/operations.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using Marks = TaintTracker::Marks;

class MarkRule {
 public:
  MarkRule(Runtime& runtime, Code& code, const Instruction& in, std::vector<Marks> operands)
      : runtime_(runtime),
        module_(runtime.module),
        code_(code),
        in_(in),
        operands_(std::move(operands)),
        count_(count_scalars(module_, in.type())) {}

  Marks run() {
    Marks marks = moved();
    if (marks.size() == count_) return marks;
    marks.clear();
    if (in_.op() == Op::OpSelect) return selected();
    if ((in_.op() == Op::OpLogicalAnd || in_.op() == Op::OpLogicalOr) && count_ == 1)
      return {decided()};
    if (!goes_by_component(module_, in_, count_, sizes()))
      return Marks(count_, TaintTracker::joined(code_, all()));
    // The components of a vector mostly share one word.
    std::map<Marks, Id> known;
    for (uint32_t i = 0; i < count_; ++i) {
      Marks own;
      for (const Marks& operand : operands_) own.push_back(operand[operand.size() == 1 ? 0 : i]);
      if (!known.contains(own)) known[own] = TaintTracker::joined(code_, own);
      marks.push_back(known[own]);
    }
    return marks;
  }

  /// Whether it can make a finite number of one that is not, as `min` does.
  bool may_end_infinity() const {
    return in_.op() == Op::OpFDiv || in_.op() == Op::OpExtInst || is_comparison();
  }

  void end_infinities(Marks& marks, const TaintTracker::Sources& sources) {
    spirv::Words words;
    const bool is_tested = !is_comparison() && runtime_.values.words(in_.type()) == count_;
    if (!is_comparison() && !is_tested) return;
    if (is_tested) runtime_.values.flatten(code_, in_.result(), in_.type(), words);
    for (uint32_t i = 0; i < count_; ++i) {
      if (marks[i] == 0) continue;
      const Uint ended =
          Uint{&code_, marks[i]} & ~(is_tested ? sources.nan | sources.infinite : sources.infinite);
      marks[i] = is_tested ? code_
                                 .select((Uint{&code_, words[i]} & (runtime_.hidden_zero(code_) |
                                                                    0x7FFFFFFFU)) < kInfinityBits,
                                         ended, Uint{&code_, marks[i]})
                                 .id
                           : ended.id;
    }
  }

 private:
  bool is_comparison() const {
    return in_.op() >= Op::OpFOrdEqual && in_.op() <= Op::OpFUnordGreaterThanEqual;
  }
  Uint word_of(Id mark) const { return mark != 0 ? Uint{&code_, mark} : code_.number(0); }

  std::vector<size_t> sizes() const {
    std::vector<size_t> found(operands_.size());
    std::ranges::transform(operands_, found.begin(), &Marks::size);
    return found;
  }

  Marks all() const {
    Marks found;
    for (const Marks& operand : operands_)
      found.insert(found.end(), operand.begin(), operand.end());
    return found;
  }

  Marks moved() const {
    const Marks flat = all();
    Marks marks;
    for (const uint32_t from : moved_scalars(module_, in_, sizes()))
      marks.push_back(from < flat.size() ? flat[from] : 0);
    return marks;
  }

  Marks selected() {
    const Marks& condition = operands_.at(0);
    Marks marks;
    for (uint32_t i = 0; i < count_ && operands_.size() == 3; ++i) {
      Id chosen = operands_[1].at(i);
      if (chosen != operands_[2].at(i)) {
        const Bool takes_first =
            condition.size() == 1 ? Bool{&code_, in_[kFirstOperand]}
                                  : code_.boolean(Op::OpCompositeExtract, {in_[kFirstOperand], i});
        chosen = code_.select(takes_first, word_of(chosen), word_of(operands_[2][i])).id;
      }
      marks.push_back(TaintTracker::joined(
          code_, std::array{chosen, condition.at(condition.size() == 1 ? 0 : i)}));
    }
    return marks;
  }

  /// One side of `a && b` that is false and not marked decides alone. Compilers make this of a
  /// guard.
  Id decided() {
    if (operands_.at(0)[0] == 0 && operands_.at(1)[0] == 0) return 0;
    Bool is_decided = code_.truth(false);
    for (const uint32_t side : {0, 1}) {
      const Bool value{&code_, in_[kFirstOperand + side]};
      is_decided = is_decided | ((in_.op() == Op::OpLogicalOr ? value : !value) &
                                 word_of(operands_.at(side)[0]).is(0U));
    }
    return code_.select(is_decided, 0U, word_of(TaintTracker::joined(code_, all()))).id;
  }

  Runtime& runtime_;
  const Module& module_;
  Code& code_;
  const Instruction& in_;
  std::vector<Marks> operands_;
  uint32_t count_;
};

}  // namespace

Marks marks_of_result(Runtime& runtime, Code& code, const Instruction& in,
                      const TaintTracker::Sources& sources,
                      const std::function<Marks(Id)>& marks_of) {
  if (sources.trusts_tests && (in.op() == Op::OpIsNan || in.op() == Op::OpIsInf)) return {};
  std::vector<Marks> operands;
  for (const uint32_t at : id_operands(runtime.module, in).words) {
    if (Marks marks = marks_of(in[at]); !marks.empty()) operands.push_back(std::move(marks));
  }
  MarkRule rule(runtime, code, in, std::move(operands));
  Marks marks = rule.run();
  if (sources.infinite != 0 && rule.may_end_infinity()) rule.end_infinities(marks, sources);
  return marks;
}

}  // namespace shaderprobe
