#include "instrument/messages/decode.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace shaderprobe {
namespace {

using Messages = std::vector<RawMessage>;

/// Invocations that share a key go by what they said, which is the same on every run.
bool comes_before(const Messages& a, const Messages& b) {
  if (a[0].tag != b[0].tag) return a[0].tag < b[0].tag;
  if (a[0].key != b[0].key) return a[0].key < b[0].key;
  return std::ranges::lexicographical_compare(
      a, b, [](const RawMessage& one, const RawMessage& other) {
        return one.site != other.site
                   ? one.site < other.site
                   : std::ranges::lexicographical_compare(one.values, other.values);
      });
}

}  // namespace

std::vector<RawMessage> decode_messages(std::span<const uint32_t> words,
                                        const std::vector<const MessageTable*>& tables) {
  std::vector<Messages> invocations;
  std::unordered_map<size_t, size_t> by_first;
  for (size_t at = 0; at + kMessageHeaderWords <= words.size(); ++at) {
    MessageHeader header{};
    std::memcpy(&header, &words[at], sizeof header);
    const uint32_t site = header.marked_site ^ kMessageMark;
    if (header.tag >= tables.size() || site >= tables[header.tag]->sites.size()) continue;
    const uint32_t size = tables[header.tag]->sites[site].words;
    if (size > words.size() - at - kMessageHeaderWords) break;
    if (header.first == at && header.matched != 0) {
      by_first[at] = invocations.size();
      invocations.emplace_back();
    }
    if (const auto owner = by_first.find(header.first); owner != by_first.end())
      invocations[owner->second].push_back(
          {header.tag, site, header.key, words.subspan(at + kMessageHeaderWords, size)});
    at += kMessageHeaderWords + size - 1;
  }
  std::ranges::sort(invocations, comes_before);
  Messages all;
  for (const Messages& messages : invocations)
    all.insert(all.end(), messages.begin(), messages.end());
  return all;
}

}  // namespace shaderprobe
