#include "instrument/passes/trace_pass.h"

#include <algorithm>

#include "instrument/error.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/trace_operations.h"
#include "instrument/source/disassemble.h"
#include "instrument/source/statements.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

class TracePass {
 public:
  TracePass(Runtime& runtime, const TraceOptions& options)
      : runtime_(runtime),
        module_(runtime.module),
        source_(runtime.source),
        options_(options),
        lvalues_(runtime),
        condition_(runtime, lvalues_),
        filter_(runtime, options.arms),
        stream_(runtime, filter_, options.packs),
        recorder_(runtime, lvalues_, stream_, options.packs),
        operations_(module_, lvalues_, recorder_, options.detail) {}

  TraceModule run() {
    note_interfaces();
    for (const Function* function : runtime_.functions) {
      for (const Block& block : function->blocks) {
        // The site table is the same whichever blocks are probed.
        stream_.set_muted(!filter_.probes(block));
        if (options_.detail > Detail::Inputs) trace_block(*function, block);
      }
    }
    stream_.set_muted(false);
    if (options_.detail == Detail::Inputs) runtime_.finish_at_early_ends(stream_.finish());
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      wrap(code, entry, key);
    });
    condition_.check_found();
    if (runtime_.options.marked && !has_enable_call_) {
      throw InputError(
          "the shader never calls dbg_EnableTraceRecording(bool); an optimiser may have removed "
          "it");
    }
    return {runtime_.editor.finish(), recorder_.finish(), filter_.words()};
  }

 private:
  void note_interfaces() {
    for (const Runtime::Entry& entry : runtime_.entries) {
      for (const Write& input : lvalues_.interface(entry, StorageClass::Input)) {
        operations_.note_recorded_input(input.lvalue.root);
      }
      if (entry.point.stage != Stage::Geometry && entry.point.stage != Stage::AnyHit) continue;
      for (const Function* function : module_.reachable_from({entry.point.function})) {
        early_outputs_.emplace(function->id, &entry);
      }
    }
  }

  void wrap(Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
    const bool is_fragment = entry.point.stage == Stage::Fragment;
    const Bool inside = runtime_.in_box(code);
    const auto traced = [&] { run_traced(code, entry, key); };
    // Pixels far from the selection run a copy of the shader that the driver strips of its probes.
    // This is worth the longer compile only for small shaders that run long.
    if (is_fragment && entry.behaviour.has_loops && !entry.behaviour.shares_between_lanes &&
        options_.detail > Detail::Inputs && !is_large(entry.behaviour)) {
      code.when(patch_touches_box(code, key), traced, [&] {
        stream_.disable(code);
        Runtime::call_original(code, entry);
      });
    } else {
      traced();
    }
    if (is_fragment && options_.isolate) code.kill_if(!inside);
  }

  Bool patch_touches_box(Code& code, const InvocationKey& key) {
    Bool touches = code.truth(true);
    for (uint32_t axis = 0; axis < 2; ++axis) {
      Uint low = runtime_.header(code, HEADER_FIELD(box) + axis);
      Uint high = runtime_.header(code, HEADER_FIELD(box) + kKeyWords + axis);
      // Patches keep the rasteriser's own rows, so that each quad stays in one.
      if (axis == 1 && runtime_.options.may_flip_rows) {
        const Uint rows = runtime_.header(code, HEADER_FIELD(flipped_rows));
        const Bool is_flipped = rows.is_not(0U);
        const Uint first = code.select(high < rows, rows - 1U - high, 0U);
        high = code.select(is_flipped, rows - 1U - low, high);
        low = code.select(is_flipped, first, low);
      }
      touches = touches & ((low >> kPatchBits) <= key.patch[axis]) &
                (key.patch[axis] <= (high >> kPatchBits));
    }
    return touches;
  }

  void run_traced(Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
    const bool has_steps = options_.detail > Detail::Inputs;
    stream_.begin(code, key);
    condition_.test_inputs(code, entry);
    recorder_.move_to(code, kNone);
    force_recording(code);
    add_interface(code, entry, StepKind::Input);
    if (has_steps) add_initialised(code, entry);
    if (has_steps) add_enter(*module_.function(entry.point.function));
    recorder_.end_block(code);
    if (runtime_.options.marked) stream_.set_enabled(code.truth(false));

    Runtime::call_original(code, entry);

    force_recording(code);
    if (has_steps && entry.point.stage != Stage::Geometry) {
      add_interface(code, entry, StepKind::Output);
    }
    recorder_.end_block(code);
    code.call(stream_.finish());
  }

  void add_initialised(Code& code, const Runtime::Entry& entry) {
    for (const Write& write : lvalues_.initialised(entry)) {
      // Constant tables would swamp the trace.
      if (wants(write) && recorder_.is_tracked(write.lvalue)) {
        recorder_.add_write(code, StepKind::Value, write);
      }
    }
  }

  void add_interface(Code& code, const Runtime::Entry& entry, StepKind kind) {
    const StorageClass storage =
        kind == StepKind::Input ? StorageClass::Input : StorageClass::Output;
    for (const Write& write : lvalues_.interface(entry, storage)) {
      if (Site* site = recorder_.add_write(code, kind, write))
        describe_interface(*site, module_, write.lvalue);
    }
  }

  void add_enter(const Function& function) {
    Site& site = recorder_.add(StepKind::Enter, runtime_.name_of(function));
    site.scope = source_.function_scopes.at(function.id);
    site.location = source_.scopes[site.scope].location;
  }

  void force_recording(Code& code) {
    if (!runtime_.options.marked) return;
    stream_.set_enabled(code.truth(true));
    stream_.set_paused(code.truth(false));
  }

  void trace_block(const Function& function, const Block& block) {
    Location line;
    for (uint32_t position = block.first + 1; position <= block.terminator; ++position) {
      const Instruction& in = module_[position];
      const SourceMap::Place& place = source_.places[position];
      if (source_.losses.contains(position)) trace_loss(block, position);
      if (module_.is_debug(in) && !source_.bindings.contains(position)) continue;
      Code before(runtime_.editor, std::clamp(position, block.body, block.tail));
      recorder_.move_to(before, position);
      // A DebugValue of a constant may be all that an optimiser has left of a line.
      if ((place.runs_line || is_bound_constant(position)) && place.location != line) {
        // The decoder joins a line across blocks only where it starts a record, so phis go first.
        if (!line.known()) recorder_.flush(before);
        recorder_.add(StepKind::Line);
        line = place.location;
      }
      note_uses(position);
      trace_before(before, function, position);
      if (position >= block.tail) continue;
      Code later(runtime_.editor, after(block, position));
      trace_after(later, position);
    }
    Code tail(runtime_.editor, block.tail);
    recorder_.end_block(tail);
  }

  /// Otherwise the variable would go on showing its old value. Compilers also say this of every
  /// variable as its function starts, where there is no old value.
  void trace_loss(const Block& block, uint32_t position) {
    const Binding& loss = source_.losses.at(position);
    const LValue lvalue{.variable = loss.variable, .variable_type = module_.type_of(loss.value)};
    if (options_.detail < Detail::Variables || !recorder_.knows(lvalue)) return;
    Code code(runtime_.editor, std::clamp(position, block.body, block.tail));
    recorder_.move_to(code, position);
    recorder_.add_loss(lvalue);
  }

  bool is_bound_constant(uint32_t position) const {
    const auto bound = source_.bindings.find(position);
    return bound != source_.bindings.end() && source_.places[position].has_own_line &&
           module_.constant(bound->second.value);
  }

  /// What the statement reads with no load: parameters that are passed by value, and the plain
  /// results that decompiled or disassembled code names.
  void note_uses(uint32_t position) {
    const Instruction& in = module_[position];
    if (options_.detail < Detail::Variables || in.op() == Op::OpPhi) return;
    for (const Id operand : in.from(in.type() != 0 ? 3 : 1)) {
      std::optional<LValue> lvalue = lvalues_.value_parameter(operand);
      const Declaration* shown = lvalues_.shown_result(operand);
      if (shown != nullptr && source_.source.origin > SourceOrigin::Lines)
        lvalue = {.variable = *shown, .variable_type = module_.type_of(operand)};
      // The word may be a literal that only looks like the id.
      if (lvalue && statement_mentions(source_.source, source_.places[position].location,
                                       lvalue->variable.name)) {
        recorder_.use(*lvalue);
      }
    }
  }

  void trace_before(Code& code, const Function& function, uint32_t position) {
    const Instruction& in = module_[position];
    const Op op = in.op();
    if (options_.detail >= Detail::Variables) operations_.trace_launch(code, in);
    if (op == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr) {
      trace_call(code, position);
    } else if (op == Op::OpBranchConditional || (op == Op::OpSwitch && in.size() > 3)) {
      recorder_.add(StepKind::Branch, op == Op::OpSwitch ? "switch" : "condition");
      const Id type = module_.type_of(in[kBranchCondition]);
      if (type != 0) recorder_.add_value(code, in[kBranchCondition], type);
    } else if (spirv::is_return(op)) {
      trace_return(code, function, position);
    } else if (spirv::ends_invocation(op)) {
      if (!spirv::is_discard(op)) add_early_outputs(code, function);
      trace_end(code, op);
    } else if (op == Op::OpEmitVertex || op == Op::OpEmitStreamVertex) {
      add_early_outputs(code, function);
      recorder_.add(StepKind::Emit, "vertex");
    } else if (op == Op::OpEndPrimitive || op == Op::OpEndStreamPrimitive) {
      recorder_.add(StepKind::Emit, "primitive");
    } else if (op == Op::OpReportIntersectionKHR || spirv::payload_operand(op) != 0) {
      // A report does not return if the any-hit shader ends the ray.
      recorder_.flush(code);
      if (op == Op::OpReportIntersectionKHR) code.call(stream_.save_progress());
    }
  }

  void add_early_outputs(Code& code, const Function& function) {
    if (early_outputs_.count(function.id) == 1)
      add_interface(code, *early_outputs_.find(function.id)->second, StepKind::Output);
  }

  void trace_return(Code& code, const Function& function, uint32_t position) {
    const Instruction& in = module_[position];
    const uint32_t scope = source_.function_scopes.at(function.id);
    recorder_.move_to(code, position, scope);
    recorder_.add(StepKind::Exit, runtime_.name_of(function)).scope = scope;
    if (in.op() == Op::OpReturnValue && options_.detail >= Detail::Variables) {
      recorder_.add_value(code, lvalues_.observed(in[kReturnedValue]),
                          module_[function.first].type());
    }
  }

  void trace_end(Code& code, Op op) {
    if (runtime_.options.marked) recorder_.flush(code);
    force_recording(code);
    if (spirv::is_discard(op)) {
      recorder_.add(StepKind::Discard, op == Op::OpDemoteToHelperInvocation ? "demote" : "discard");
    } else {
      recorder_.add(StepKind::End, opcode_name(op));
    }
    recorder_.flush(code);
    code.call(stream_.finish());
  }

  /// The caller records the callee's start, as only it knows which arguments hold a value.
  void trace_call(Code& code, uint32_t call) {
    const Function& callee = module_.callee(call);
    if (runtime_.is_switch(callee)) return trace_switch(code, call);
    add_enter(callee);
    for (const Write& argument : lvalues_.arguments(call)) {
      if (options_.detail < Detail::Variables) break;
      if (Site* site = recorder_.add_write(code, StepKind::Value, argument)) {
        site->is_argument = true;
        site->scope = source_.function_scopes.at(callee.id);
        site->location = source_.scopes[site->scope].location;
      }
    }
    recorder_.flush(code);
  }

  void trace_switch(Code& code, uint32_t call) {
    const std::string& name = runtime_.name_of(module_.callee(call));
    if (!runtime_.options.marked || name == "dbg_EnableProfiling") return;
    recorder_.flush(code);
    const Bool argument = switch_argument(runtime_, code, call);
    const Bool was_on = stream_.switched_on(code);
    if (name == "dbg_PauseTraceRecording") {
      stream_.set_paused(argument);
    } else {
      has_enable_call_ = true;
      stream_.set_enabled(argument);
      runtime_.set_matched(argument);
    }
    recorder_.add(StepKind::Resume);
    stream_.write_if(stream_.switched_on(code) & !was_on, recorder_.take_tag());
  }

  /// Writes to outputs are always recorded: they tell which parts of the outputs are set.
  bool wants(const Write& write) const {
    return options_.detail >= Detail::Variables || write.lvalue.storage == StorageClass::Output;
  }

  void trace_after(Code& code, uint32_t position) {
    const Instruction& in = module_[position];
    if (options_.detail >= Detail::Variables) operations_.trace(code, in);
    for (const Write& write : lvalues_.writes_of(position)) {
      if (!wants(write)) continue;
      const bool is_local = lvalues_.is_local(write.lvalue);
      const bool is_output = write.lvalue.storage == StorageClass::Output;
      const StepKind kind = is_local    ? StepKind::Value
                            : is_output ? StepKind::Output
                                        : StepKind::Store;
      Site* site = recorder_.add_write(code, kind, write);
      if (site != nullptr && kind == StepKind::Output)
        describe_interface(*site, module_, write.lvalue);
    }
  }

  Runtime& runtime_;
  const spirv::Module& module_;
  const SourceMap& source_;
  const TraceOptions& options_;
  LValues lvalues_;
  ConditionProbes condition_;
  BlockFilter filter_;
  TraceStream stream_;
  TraceRecorder recorder_;
  OperationTracer operations_;
  /// By function, the entries whose outputs may leave before they return.
  std::multimap<Id, const Runtime::Entry*> early_outputs_;
  bool has_enable_call_ = false;
};

}  // namespace

TraceModule instrument_trace(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const TraceOptions& options) {
  Runtime runtime(module, source, probe);
  return TracePass(runtime, options).run();
}

}  // namespace shaderprobe
