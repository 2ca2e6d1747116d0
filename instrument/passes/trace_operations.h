#pragma once

#include "instrument/passes/trace_pass.h"
#include "instrument/passes/trace_recorder.h"

namespace shaderprobe {

/// Gives the site of an input or an output its location or its built-in.
void describe_interface(Site& site, const spirv::Module& module, const LValue& lvalue);

/// Records loads, texture and image operations, atomics and the results of built-in functions.
class OperationTracer {
 public:
  OperationTracer(const spirv::Module& module, const LValues& lvalues, TraceRecorder& recorder,
                  Detail detail)
      : module_(module), lvalues_(lvalues), recorder_(recorder), detail_(detail) {}

  /// This input is recorded when the invocation starts, so a load from it needs no step.
  void note_recorded_input(spirv::Id variable) { recorded_inputs_.insert(variable); }
  /// `code` runs after the instruction.
  void trace(spirv::Code& code, const spirv::Instruction& in);
  /// What the instruction hands to other stages, if anything. `code` runs before it.
  void trace_launch(spirv::Code& code, const spirv::Instruction& in);

 private:
  LValue resource_of(spirv::Id image) const;
  void trace_atomic(spirv::Code& code, const spirv::Instruction& in, const std::string& name);
  void trace_load(spirv::Code& code, const spirv::Instruction& in);
  void trace_read(spirv::Code& code, spirv::Id pointer, spirv::Id value);

  const spirv::Module& module_;
  const LValues& lvalues_;
  TraceRecorder& recorder_;
  Detail detail_;
  std::unordered_set<spirv::Id> recorded_inputs_;
};

}  // namespace shaderprobe
