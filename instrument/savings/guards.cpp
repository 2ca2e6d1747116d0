#include "instrument/savings/guards.h"

#include <algorithm>
#include <utility>

#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using Renaming = std::map<Id, Id>;

/// Gives new ids the decorations of old ones, such as NonUniform and RelaxedPrecision.
class Decorations {
 public:
  explicit Decorations(spirv::Editor& editor) : editor_(editor) {
    const Module& module = editor.module();
    for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
      if (module[position].op() == Op::OpDecorate)
        positions_.emplace(module[position][kDecorationTarget], position);
    }
  }

  Id new_id_like(Id old) {
    const Id id = editor_.new_id();
    for (auto [at, end] = positions_.equal_range(old); at != end; ++at) {
      const Instruction& in = editor_.module()[at->second];
      const std::span<const uint32_t> rest = in.from(kDecorationValue);
      editor_.decorate(id, static_cast<spv::Decoration>(in[kDecorationKind]),
                       {rest.begin(), rest.end()});
    }
    return id;
  }

  /// Removes those that only arithmetic may have.
  void fit_to_phi(Id id) {
    for (auto [at, end] = positions_.equal_range(id); at != end; ++at) {
      const uint32_t kind = editor_.module()[at->second][kDecorationKind];
      if (kind != word(spv::Decoration::RelaxedPrecision) &&
          kind != word(spv::Decoration::NonUniform))
        editor_.remove(at->second);
    }
  }

 private:
  spirv::Editor& editor_;
  std::multimap<Id, uint32_t> positions_;
};

spirv::Words with_new_ids(const Module& module, const Instruction& in, const Renaming& ids) {
  spirv::Words words(in.from(0).begin(), in.from(0).end());
  std::vector<uint32_t> places = id_operands(module, in).words;
  if (in.result() != 0) places.push_back(in.type() != 0 ? 2 : 1);
  for (const uint32_t at : places) {
    if (const auto found = ids.find(in[at]); found != ids.end()) words[at] = found->second;
  }
  return words;
}

class Guards {
 public:
  Guards(spirv::Editor& editor, const ExperimentVariables& variables, Stage stage, uint32_t number)
      : editor_(editor),
        module_(editor.module()),
        decorations_(editor),
        stand_ins_(editor, variables, stage),
        chosen_(variables.chosen),
        number_(number) {}

  /// The span's results get new ids, and phis behind it take over the old ones. So the code that
  /// uses them stays as it is.
  void skip(CodeSpan span) {
    const std::vector<Id> results = results_of(module_, span);
    const Id skipped = editor_.new_id();
    const Id run = editor_.new_id();
    const Id merge = editor_.new_id();
    Code before(editor_, span.begin);
    branch(number_ == 0 ? before.truth(true) : is_chosen(before), skipped, run, merge);
    const std::map<Id, Id> stand_ins = stand_ins_.replace(before, span, results);
    before.statement(Op::OpBranch, {merge});
    before.statement(Op::OpLabel, {run});
    last_piece(span.begin) = run;

    Renaming inner;
    for (const Id result : results) inner[result] = decorations_.new_id_like(result);
    for (uint32_t position = span.begin; position < span.end; ++position)
      editor_.instead_of(position) = with_new_ids(module_, module_[position], inner);

    Code after(editor_, span.end);
    after.statement(Op::OpBranch, {merge});
    after.statement(Op::OpLabel, {merge});
    const Id ran = std::exchange(last_piece(span.end), merge);
    for (const auto& [result, stand_in] : stand_ins) {
      after.statement(Op::OpPhi,
                      {module_.type_of(result), result, stand_in, skipped, inner[result], ran});
      decorations_.fit_to_phi(result);
    }
    for (const Id result : results) {
      if (!stand_ins.contains(result))
        spirv::extend(editor_.before(span.end), module_.definition(result).from(0));
    }
  }

  /// The copy runs first, and all that it changes is put back or written again.
  void run_twice(CodeSpan span) {
    const Id copy = editor_.new_id();
    const Id merge = editor_.new_id();
    Code code(editor_, span.begin);
    // Always a real branch, or the compiler might interleave the two copies.
    branch(is_chosen(code), copy, merge, merge);
    Renaming ids = {{label_at(span.begin), copy}};
    const StandIns::Saved saved = stand_ins_.begin_copy(code, span, ids);
    for (uint32_t position = span.begin; position < span.end; ++position) {
      if (const Id id = module_[position].result()) ids[id] = decorations_.new_id_like(id);
    }
    for (uint32_t position = span.begin; position < span.end; ++position) {
      const Instruction& in = module_[position];
      const bool loads_input = in.op() == Op::OpLoad &&
                               spirv::storage_of(module_, in[kLoadPointer]) == StorageClass::Input;
      spirv::Words words = with_new_ids(module_, in, ids);
      if (loads_input) words[2] = editor_.new_id();
      spirv::extend(editor_.before(span.begin), words);
      if (!loads_input) continue;
      code.statement(Op::OpCopyObject,
                     {in.type(), ids[in.result()], stand_ins_.disguise(code, words[2], in.type())});
    }
    stand_ins_.end_copy(code, span, ids, saved);
    code.statement(Op::OpBranch, {merge});
    code.statement(Op::OpLabel, {merge});
    last_piece(span.begin) = merge;
  }

  /// A phi names the block that branches to it, which is now the last piece of the old one.
  void mend_phis() {
    for (uint32_t position = module_.functions_start(); position < module_.size(); ++position) {
      if (module_[position].op() != Op::OpPhi) continue;
      spirv::Words& words = editor_.instead_of(position);
      if (words.empty()) spirv::extend(words, module_[position].from(0));
      for (size_t at = kSecondOperand; at < words.size(); at += 2) {
        if (const auto piece = last_pieces_.find(words[at]); piece != last_pieces_.end())
          words[at] = piece->second;
      }
    }
  }

 private:
  Id label_at(uint32_t position) const {
    const Function& function = function_at(module_, position);
    return function.blocks[block_at(function, position)].label;
  }

  Id& last_piece(uint32_t position) {
    return last_pieces_.try_emplace(label_at(position), label_at(position)).first->second;
  }

  Bool is_chosen(Code& code) const { return code.load_uint(chosen_).is(number_); }

  /// Leaves the code in the block `yes`.
  static void branch(Bool condition, Id yes, Id no, Id merge) {
    Code& code = *condition.code;
    // A flattened branch would run the skipped code all the same.
    code.statement(Op::OpSelectionMerge, {merge, word(spv::SelectionControlMask::DontFlatten)});
    code.statement(Op::OpBranchConditional, {condition.id, yes, no});
    code.statement(Op::OpLabel, {yes});
  }

  spirv::Editor& editor_;
  const Module& module_;
  Decorations decorations_;
  StandIns stand_ins_;
  Id chosen_;
  uint32_t number_;
  Renaming last_pieces_;
};

/// An OpSampledImage must lie in the block that uses it, so each use gets one right in front.
void repeat_sampled_images(spirv::Editor& editor, Decorations& decorations, uint32_t position) {
  const Module& module = editor.module();
  const Instruction& in = module[position];
  if (in.type() == 0 || module.definition(in[kReadImage]).op() != Op::OpSampledImage) return;
  if (!spirv::reads_image(in.op()) && in.op() != Op::OpImage && in.op() != Op::OpImageQueryLod)
    return;
  const Renaming own = {{in[kReadImage], decorations.new_id_like(in[kReadImage])}};
  spirv::Words& words = editor.instead_of(position);
  words = with_new_ids(module, module.definition(in[kReadImage]), own);
  spirv::extend(words, with_new_ids(module, in, own));
}

/// Stand-ins read variables that the shader may not have written yet. A compiler may take whatever
/// an undefined value is mixed into for undefined too.
void start_as_zero(spirv::Editor& editor, uint32_t position) {
  const Instruction& in = editor.module()[position];
  const Id type = editor.module().pointee(in.type());
  const auto storage = static_cast<StorageClass>(in[kVariableStorage]);
  if (in.size() > kVariableStorage + 1 ||
      plain_words(editor.module(), type, kMaxDisguisedWords) == 0 ||
      (storage != StorageClass::Function && storage != StorageClass::Private))
    return;
  // A global's initialiser must come before it.
  const Id null = storage == StorageClass::Private
                      ? Code(editor, position).value(Op::OpConstantNull, type)
                      : editor.global(Op::OpConstantNull, type);
  editor.replace(position, Op::OpVariable, {in.type(), in.result(), word(storage), null});
}

}  // namespace

void guard_spans(spirv::Editor& editor, const ExperimentVariables& variables, Stage stage,
                 const Experiment& experiment, uint32_t number) {
  Guards guards(editor, variables, stage, number);
  for (const CodeSpan& span : experiment.spans)
    experiment.method == SavingMethod::Skipped ? guards.skip(span) : guards.run_twice(span);
  guards.mend_phis();
}

void prepare_for_guards(spirv::Editor& editor) {
  const Module& module = editor.module();
  Decorations decorations(editor);
  for (uint32_t position = 0, start = module.functions_start(); position < module.size();
       ++position) {
    if (module[position].op() == Op::OpVariable) start_as_zero(editor, position);
    if (position < start) continue;
    // Debug instructions name values and have places that they must keep.
    if (module.is_debug(module[position])) editor.remove(position);
    repeat_sampled_images(editor, decorations, position);
  }
}

}  // namespace shaderprobe
