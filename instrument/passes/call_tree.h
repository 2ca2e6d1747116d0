#pragma once

#include "instrument/passes/cost_plan.h"

namespace shaderprobe {

/// Gives each way of calling a function its own counters and timers.
///
/// A function's slots are followed by those of its calls, so a caller finds its callee's by adding
/// a constant to its own base. Drivers inline all calls, which makes every index a constant and
/// every slot a register.
class CallTree {
 public:
  struct Base {
    uint32_t counter = 0;
    uint32_t region = 0;
  };

  CallTree(const Runtime& runtime, const std::vector<FunctionPlan>& plans);

  const ProfileTable& table() const { return table_; }
  Base base_of_entry(spirv::Id function) const { return entry_bases_.at(function); }
  /// Reads the function's base from `variable`, has `probe` use it, and hands each callee its own.
  spirv::Id pass_bases(spirv::Editor& editor, const FunctionPlan& plan, spirv::Id variable,
                       uint32_t Base::*field, const std::function<void(spirv::Id)>& probe) const;
  spirv::Uint callee_base(spirv::Uint own, uint32_t call, uint32_t Base::*field) const;
  /// Whether one of a function's counters is among the table's that were `stepped`, for any caller.
  bool has_run(const FunctionPlan& plan, uint32_t counter, const std::vector<bool>& stepped) const;

 private:
  Base expand(const FunctionPlan& plan, uint32_t parent);
  void add_regions(const FunctionPlan& plan, Base base, uint32_t parent);

  const spirv::Module& module_;
  std::unordered_map<spirv::Id, const FunctionPlan*> plans_;
  /// If the tree is too large, each function has one base, whoever calls it.
  bool flat_ = false;
  uint32_t copies_ = 0;
  ProfileTable table_;
  std::unordered_map<spirv::Id, Base> entry_bases_, flat_bases_;
  /// By position: the callee's base, relative to the caller's unless the tree is flat.
  std::unordered_map<uint32_t, Base> call_bases_;
  std::unordered_map<spirv::Id, std::vector<uint32_t>> counter_bases_;
};

}  // namespace shaderprobe
