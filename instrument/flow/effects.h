#pragma once

#include <map>
#include <set>

#include "instrument/flow/spans.h"

namespace shaderprobe {

/// Stands for all memory that no variable names, such as what an address points to.
inline constexpr spirv::Id kUnnamedMemory = 0;

/// The variable or parameter that a pointer, an image or a sampler comes from, or kUnnamedMemory.
/// Of resources that may be the same memory, it is the first.
spirv::Id memory_of(const spirv::Module& module, spirv::Id pointer);

/// Whether the instruction only names memory: a chain of accesses, or an image or a sampler.
bool names_memory(const spirv::Module& module, const spirv::Instruction& in);

/// Whether no other invocation can see that memory.
bool is_own_memory(const spirv::Module& module, spirv::Id memory, Stage stage);

/// The pointer or image that one instruction reads from, and the one that it writes to. 0 for none.
struct Access {
  spirv::Id read = 0;
  spirv::Id written = 0;
};
Access access_of(const spirv::Module& module, const spirv::Instruction& in);

/// What some code, with all that it calls, does beyond giving results.
struct Effects {
  /// By memory_of, without the local variables of the functions that it calls.
  std::set<spirv::Id> reads, writes;
  bool has_unknown_instruction = false;
};

class EffectFinder {
 public:
  explicit EffectFinder(const spirv::Module& module) : module_(module) {}
  Effects of(CodeSpan span);

 private:
  void add_call(Effects& effects, uint32_t call);

  const spirv::Module& module_;
  std::map<spirv::Id, Effects> functions_;
};

/// The results of a span that code outside it uses, with those that they need in order to be
/// computed again, if they name memory. In the order of their definitions.
std::vector<spirv::Id> results_of(const spirv::Module& module, CodeSpan span);

/// The number of 32-bit words in a type made of plain numbers and booleans, at most `limit`. Else
/// 0.
uint32_t plain_words(const spirv::Module& module, spirv::Id type, uint32_t limit);

}  // namespace shaderprobe
