#pragma once

#include "instrument/trace/trace.h"

#include "replay/target/selection.h"

namespace shaderprobe {

struct TraceRequest {
  uint32_t event = 0;
  Selection selection;
  Detail detail = Detail::Everything;
  /// The most invocations of each stage. Those with the lowest ids are kept.
  uint32_t limit = 1024;
  /// The record buffer grows up to this size, or to the device's limit.
  uint64_t max_bytes = uint64_t{256} << 20;
  /// Whether sums and products may be recorded from a copy, where that keeps the outputs identical.
  bool may_recompute = true;
  /// Whether other ways of tracing are tried if the first changes the outputs.
  bool seeks_fidelity = true;
};

struct TraceResult {
  Provenance info;
  Trace trace;
};

/// Has no invocations if none matches.
TraceResult run(Target& target, const TraceRequest& request);

}  // namespace shaderprobe
