#pragma once

#include "instrument/passes/block_filter.h"
#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// The shader's side of a trace: claims room for the invocation, and appends records to it.
///
/// An invocation takes its room with one atomic and then only stores, so steps are in order and
/// need no owner's tag. Past the end of the room it goes on counting, for the size of a rerun.
class TraceStream {
 public:
  TraceStream(Runtime& runtime, const BlockFilter& filter, bool may_pad);

  /// For the wrapper.
  void begin(spirv::Code& code, const InvocationKey& key);
  /// For the wrapper: lets the driver drop all probes from the code that follows.
  void disable(spirv::Code& code);
  void write(spirv::Code& code, spirv::Words words);
  /// Of rooms and records. In a large shader, four words to a store halve the compile time.
  uint32_t alignment() const { return alignment_; }
  /// While it is, write() adds no code.
  void set_muted(bool muted) { is_muted_ = muted; }
  /// The function to call before an instruction that may never return.
  spirv::Id save_progress();
  /// The function that ends the trace.
  spirv::Id finish() const { return finish_; }

  /// With `marked`, the shader's switches decide what is written.
  void set_enabled(spirv::Bool enabled) { enabled.code->store(enabled_, enabled); }
  void set_paused(spirv::Bool paused) { paused.code->store(paused_, paused); }
  spirv::Bool switched_on(spirv::Code& code) {
    return code.load_bool(enabled_) & !code.load_bool(paused_);
  }
  /// Writes a record that is only a tag, if `condition` holds.
  void write_if(spirv::Bool condition, uint32_t tag);

 private:
  spirv::Bool passes_filter(spirv::Code& code, const KeyOf<spirv::Uint>& key);
  /// Where an entry of the list of matches lies. The rooms start behind the last.
  spirv::Uint listed_key(spirv::Code& code, spirv::Uint index);
  spirv::Id writer(uint32_t count);
  void store_record(spirv::Uint at, const std::vector<spirv::Uint>& words);
  void store_length(spirv::Code& code);
  spirv::Uint arm_bits(spirv::Code& code);
  void end(spirv::Code& code);

  Runtime& runtime_;
  RecordBuffer& buffer_;
  const BlockFilter& filter_;
  uint32_t alignment_;
  bool is_muted_ = false;
  spirv::Id tracing_, enabled_, paused_, start_, cursor_, limit_;
  spirv::Id finish_;
  spirv::Id conditional_writer_ = 0;
  spirv::Id save_progress_ = 0;
  std::map<uint32_t, spirv::Id> writers_;
};

}  // namespace shaderprobe
