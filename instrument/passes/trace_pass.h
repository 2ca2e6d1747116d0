#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"
#include "instrument/trace/sites.h"

namespace shaderprobe {

/// Each level adds to the one before.
enum class Detail : uint8_t {
  Inputs,      ///< No steps but the inputs: enough to tell which invocations ran.
  Lines,       ///< Lines, calls, branches, discards and outputs.
  Variables,   ///< Writes, arguments, results of calls, stores and atomics.
  Everything,  ///< Reads of textures and buffers, and results of built-in functions.
};
inline constexpr std::array<std::string_view, 4> kDetailNames = {"inputs", "lines", "variables",
                                                                 "everything"};

struct TraceOptions {
  Detail detail = Detail::Everything;
  /// Discards the fragments outside the box, so that an occlusion query counts only those inside.
  bool isolate = false;

  auto operator<=>(const TraceOptions&) const = default;
};

struct TraceModule {
  spirv::Words words;
  SiteTable table;
};

TraceModule instrument_trace(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const TraceOptions& options = {});

}  // namespace shaderprobe
