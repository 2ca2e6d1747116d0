#pragma once

#include <span>

#include "instrument/messages/table.h"
#include "instrument/record_layout.h"

namespace shaderprobe {

/// A view into the words that it was read from.
struct RawMessage {
  uint32_t tag;
  uint32_t site;
  Key key;
  std::span<const uint32_t> values;
};

/// Reads the messages that follow the buffer's cursor. `tables` are by the headers' tags. The
/// result is in the order of tags, then of keys, and then in that of each invocation.
///
/// Messages that a lost device left half written are passed over.
std::vector<RawMessage> decode_messages(std::span<const uint32_t> words,
                                        const std::vector<const MessageTable*>& tables);

}  // namespace shaderprobe
