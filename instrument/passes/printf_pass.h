#pragma once

#include "instrument/messages/table.h"
#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Prints variables each time that a line has run.
struct LogPoint {
  LineName line;
  std::vector<std::string> variables;

  auto operator<=>(const LogPoint&) const = default;
};

struct PrintfModule {
  spirv::Words words;
  MessageTable table;
};

/// Whether any of the module's functions calls printf.
bool has_printf(const spirv::Module& module);

/// Records the shader's printf calls, or else, if there is one, the log point. Throws InputError if
/// the shader lacks its line or one of its variables. Unless the header's `max_matches` is 0, an
/// invocation that meets the selection sets its `matches`.
PrintfModule instrument_printf(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe,
                               const std::optional<LogPoint>& point = {});

}  // namespace shaderprobe
