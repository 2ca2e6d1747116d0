#include "instrument/passes/loop_cap.h"

#include <algorithm>
#include <set>
#include "instrument/spirv/operands.h"

namespace shaderprobe {
namespace {

/// The compiler may peel a pass or two off the loop, and those run whatever the cap.
constexpr uint32_t kPasses = 4;

}  // namespace

LoopCapWatch::LoopCapWatch(Runtime& runtime) : runtime_(runtime) {
  const auto has_loops = [](const Runtime::Entry& entry) { return entry.behaviour.has_loops; };
  if (!runtime.options.driver_caps_loops || std::ranges::none_of(runtime.entries, has_loops))
    return;
  spirv::Editor& editor = runtime.editor;
  selected_ = editor.private_variable(editor.bool_type());
  const spirv::Id passes = editor.private_variable(editor.uint_type());
  test_ = define_function(editor, 0, [&](spirv::Code& code, const std::vector<spirv::Uint>&) {
    // A count that the compiler knew would be unrolled.
    const spirv::Uint wanted = runtime.header(code, HEADER_FIELD(zero)) + kPasses;
    code.repeat_while([&] {
      code.add_to(passes, 1U);
      return code.load_uint(passes) < wanted;
    });
    code.when(code.load_bool(selected_) & (code.load_uint(passes) < kPasses), [&] {
      runtime.buffer.atomic(spirv::Op::OpAtomicOr,
                            runtime.header_index(code, HEADER_FIELD(loops_cut)), 1U);
    });
  });
  test_at_early_ends();
}

/// Not inside a loop: lavapipe runs both sides of a branch, so the test would use up a pass each
/// time round.
void LoopCapWatch::test_at_early_ends() {
  const spirv::Module& module = runtime_.module;
  std::set<spirv::Id> called_in_loops;
  const std::vector callers_first(runtime_.functions.rbegin(), runtime_.functions.rend());
  for (const spirv::Function* function : callers_first) {
    uint32_t loop_end = called_in_loops.contains(function->id) ? function->last : 0;
    for (const spirv::Block& block : function->blocks) {
      if (module[block.tail].op() == spirv::Op::OpLoopMerge) {
        const auto merge = function->block_index.find(module[block.tail][kMergeBlock]);
        if (merge != function->block_index.end())
          loop_end = std::max(loop_end, function->blocks[merge->second].first);
      }
      for (uint32_t position = block.body; position <= block.terminator; ++position) {
        const spirv::Instruction& in = module[position];
        if (position >= loop_end && spirv::ends_invocation(in.op()))
          spirv::Code(runtime_.editor, position).call(test_);
        if (position < loop_end && in.op() == spirv::Op::OpFunctionCall)
          called_in_loops.insert(in[kCallee]);
      }
    }
  }
}

void LoopCapWatch::begin(spirv::Code& code) {
  if (test_ != 0) code.store(selected_, runtime_.in_box(code));
}

void LoopCapWatch::end(spirv::Code& code) const {
  if (test_ != 0) code.call(test_);
}

}  // namespace shaderprobe
