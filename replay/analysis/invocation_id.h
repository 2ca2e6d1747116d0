#pragma once

#include "instrument/trace/trace.h"
#include "replay/target/stage_setup.h"

namespace shaderprobe {

/// Names an invocation, as an Invocation does, without its steps.
struct InvocationId {
  Stage stage = Stage::Fragment;
  Key key{};
  bool has_primitive = false, has_layer = false, has_sample = false;

  static InvocationId of(const StageSetup& setup, const Key& key);
  static InvocationId of(const Invocation& whole) {
    return {whole.stage, whole.key, whole.has_primitive, whole.has_layer, whole.has_sample};
  }
  Invocation invocation() const { return {stage, key, has_primitive, has_layer, has_sample}; }
  /// A selection that `trace` finds it with.
  Selection selection() const;
};

/// Tells a result's fidelity which invocations it shows, if they are all fragments of one event.
void note_shown(Provenance& info, const std::vector<InvocationId>& shown);

}  // namespace shaderprobe
