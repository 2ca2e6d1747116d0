#pragma once

#include <deque>
#include <map>

#include "instrument/slice/data_flow.h"

namespace shaderprobe {

/// Hands out a trace's steps to a walk that runs the same instructions in the same order.
class RecordedSteps {
 public:
  explicit RecordedSteps(const Invocation& invocation);

  /// The instruction's next step of that kind, or kNone.
  uint32_t take(uint32_t position, StepKind kind);
  /// The same for what a call gives to the parameter of that name.
  uint32_t take_argument(uint32_t call, const std::string& name);
  /// The step with an input's value at the invocation's start, or kNone.
  uint32_t input(const spirv::Module& module, spirv::Id variable) const;
  Step operator[](uint32_t step) const { return steps_[step]; }
  /// In the form of FlowNode::value. Nothing for a part that is not set.
  std::vector<std::optional<double>> scalars(const Value& value) const;

 private:
  const Steps& steps_;
  std::map<std::pair<uint32_t, StepKind>, std::deque<uint32_t>> pending_;
  std::map<std::pair<uint32_t, std::string>, std::deque<uint32_t>> arguments_;
  std::vector<uint32_t> inputs_;
};

}  // namespace shaderprobe
