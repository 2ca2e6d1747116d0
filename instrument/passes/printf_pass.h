#pragma once

#include "instrument/messages/decode.h"
#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Prints variables each time that a line has run.
struct LogPoint {
  LineName line;
  std::vector<std::string> variables;

  auto operator<=>(const LogPoint&) const = default;
};

/// The data is a cursor, and then the messages. Several stages and events may share it.
struct PrintfPart {
  // Written by the GPU, whether or not the messages fit.
  uint64_t messages = 0;
  uint64_t needed_words = 0;

  uint32_t capacity = 0;  ///< The words that there are for messages.
  uint32_t tag = 0;       ///< Tells this stage's messages from the others.
  /// If not 0, an invocation that meets the selection sets `matched`.
  uint32_t notes_match = 0;
  uint32_t matched = 0;

  uint64_t words() const { return uint64_t{kMessageCursorWords} + capacity; }
};

/// The cursor and the words that it counts.
WordRange used_by_messages(const StageHeader& header, const RecordReader& read);
/// The words for decode_messages.
std::span<const uint32_t> message_words(const StageHeader& header, const Records& records);

struct PrintfModule {
  spirv::Words words;
  MessageTable table;
};

/// Whether any of the module's functions calls printf.
bool has_printf(const spirv::Module& module);

/// Records the shader's printf calls, or else, if there is one, the log point. Throws InputError if
/// the shader lacks its line or one of its variables.
PrintfModule instrument_printf(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe,
                               const std::optional<LogPoint>& point = {});

}  // namespace shaderprobe
