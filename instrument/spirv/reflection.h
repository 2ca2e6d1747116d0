#pragma once

#include <array>
#include <map>
#include <set>

#include "instrument/spirv/module.h"

namespace shaderprobe::spirv {

/// What an entry point, with all that it calls, does.
struct Behaviour {
  bool discards = false;
  bool writes_depth = false;  ///< Or the stencil reference.
  bool writes_sample_mask = false;
  bool has_side_effects = false;  ///< It writes to buffers or images.
  bool writes_by_address = false;
  bool declares_early_tests = false;
  bool runs_per_sample = false;
  bool has_loops = false;
  /// Its instructions once all calls are inlined, as drivers do, without debug info.
  uint64_t inlined_size = 0;
  /// Its results depend on which lanes run together, beyond the quads that derivatives use.
  bool shares_between_lanes = false;
  /// The built-in inputs and outputs that it touches.
  std::set<spv::BuiltIn> built_ins;
  /// The built-in outputs that it declares.
  std::set<spv::BuiltIn> built_in_outputs;
  /// Global variables that it touches, each with the first indices that it uses: Module::kWhole
  /// for the variable itself or an index that is no constant.
  std::map<Id, std::set<uint32_t>> variables;
};

Behaviour behaviour_of(const Module& module, const EntryPoint& entry);

/// Pipeline values of specialisation constants, by SpecId.
using Specialisation = std::map<uint32_t, uint64_t>;

/// Nothing if the size is an expression that we cannot evaluate.
std::optional<std::array<uint32_t, 3>> workgroup_size(const Module& module, const EntryPoint& entry,
                                                      const Specialisation& values);

bool is_access_chain(Op op);
/// Its words 3 and 4 are the type that it indexes and its base, and the indices follow.
bool is_untyped_chain(Op op);

/// The variable, parameter or other value that a chain of accesses starts from.
Id root_of(const Module& module, Id pointer);

spv::StorageClass storage_of(const Module& module, Id pointer);

/// False for samplers and the like. OpenGL keeps its loose uniforms among those.
bool holds_numbers(const Module& module, Id type);

bool is_atomic(Op op);
/// The word of an atomic instruction that holds its pointer.
uint32_t atomic_pointer(const Instruction& atomic);

}  // namespace shaderprobe::spirv
