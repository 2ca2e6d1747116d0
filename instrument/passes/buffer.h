#pragma once

#include "instrument/passes/options.h"
#include "instrument/spirv/code.h"

namespace shaderprobe {

/// How probes reach the record buffer. Indices count words from the start of the event's slot.
class RecordBuffer {
 public:
  RecordBuffer(spirv::Editor& editor, const ProbeOptions& options);

  spirv::Uint load(spirv::Uint index);
  void store(spirv::Uint index, spirv::Uint::Operand value);
  void store_all(spirv::Uint first, const spirv::Words& values);
  /// One store, whose index counts fours of words.
  void store_four(spirv::Uint index, const spirv::Words& words);
  /// Returns the old value.
  spirv::Uint atomic(spirv::Op op, spirv::Uint index, spirv::Uint::Operand value);
  /// Adds to the 64-bit sum at an even index. Safe anywhere, as it is a call.
  void add_wide(spirv::Uint index, spirv::Uint::Operand value);
  /// The same in line, and also if the value is 0. It may branch.
  void add_wide_here(spirv::Uint index, spirv::Uint value);

 private:
  /// The buffer as an array of one type.
  struct View {
    spirv::Id element = 0;
    spirv::Id block = 0;
    spirv::Id variable = 0;
  };

  View make_view(spirv::Id element, uint32_t bytes);
  const View& wide_words();
  void store(const View& view, spirv::Uint index, spirv::Id value, uint32_t bytes);
  spirv::Id pointer(const View& view, spirv::Uint index);
  spirv::Id atomic(const View& view, spirv::Op op, spirv::Uint index, spirv::Id value);

  spirv::Editor& editor_;
  const ProbeOptions& options_;
  spv::StorageClass storage_;
  spv::Scope scope_ = spv::Scope::Device;
  spirv::Id address_ = 0;
  View words_, wide_words_, fours_;
  spirv::Id add_wide_ = 0;
};

}  // namespace shaderprobe
