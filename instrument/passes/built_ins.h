#pragma once

#include <array>

#include "instrument/spirv/code.h"

namespace shaderprobe {

/// Reads built-in inputs, declaring those that the entry point lacks. So read each only once.
class BuiltIns {
 public:
  BuiltIns(spirv::Code& code, const spirv::EntryPoint& entry)
      : code_(code), editor_(code.editor()), module_(editor_.module()), entry_(entry) {}

  spirv::Bool flag(spv::BuiltIn which) { return {&code_, load(which, editor_.bool_type()).value}; }
  spirv::Uint integer(spv::BuiltIn which) { return as_uint(load(which, editor_.uint_type())); }
  std::array<spirv::Uint, 3> integers(spv::BuiltIn which);
  std::array<spirv::Id, 3> floats(spv::BuiltIn which, uint32_t count);

 private:
  struct Loaded {
    spirv::Id value;
    spirv::Id type;
  };

  Loaded load(spv::BuiltIn which, spirv::Id type);
  spirv::Uint as_uint(Loaded loaded);

  spirv::Code& code_;
  spirv::Editor& editor_;
  const spirv::Module& module_;
  const spirv::EntryPoint& entry_;
};

}  // namespace shaderprobe
