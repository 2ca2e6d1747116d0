#pragma once

#include <span>

#include "instrument/messages/table.h"
#include "instrument/record_layout.h"

namespace shaderprobe {

/// Messages lie one after the other, behind a cursor that counts their words.
struct MessageHeader {
  uint32_t marked_site;  ///< The site's index and kMessageMark. It is written last.
  uint32_t tag;
  uint32_t first;    ///< Where the invocation's first message is.
  uint32_t matched;  ///< In that one: whether the invocation met the selection.
  Key key;
};
inline constexpr uint32_t kMessageHeaderWords = sizeof(MessageHeader) / 4;
inline constexpr uint32_t kMessageCursorWords = 2;
inline constexpr uint32_t kMessageMark = 0xA5000000;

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
