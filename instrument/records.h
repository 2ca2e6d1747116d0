#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <vector>

namespace shaderprobe {

struct WordRange {
  uint32_t offset = 0;
  uint32_t words = 0;

  auto operator<=>(const WordRange&) const = default;
};

/// A copy of the parts of a record buffer that probes have used.
class Records {
 public:
  Records() = default;
  /// `words` has those of all `ranges`, one after the other. The ranges must not overlap.
  Records(const std::vector<WordRange>& ranges, std::vector<uint32_t> words)
      : words_(std::move(words)) {
    uint32_t start = 0;
    for (const WordRange& range : ranges) {
      if (range.words != 0) pieces_[range.offset] = {start, range.words};
      start += range.words;
    }
  }

  /// The words must lie within one of the ranges.
  std::span<const uint32_t> at(uint64_t offset, uint64_t words) const {
    if (words == 0) return {};
    const auto piece = std::make_reverse_iterator(pieces_.upper_bound(offset));
    if (piece == pieces_.rend() || offset + words > piece->first + piece->second.words)
      throw std::out_of_range("those records were not read");
    return std::span(words_).subspan(piece->second.offset + offset - piece->first, words);
  }

  template <class Struct>
  Struct get(uint64_t offset) const {
    Struct found{};
    std::memcpy(static_cast<void*>(&found), at(offset, sizeof found / 4).data(), sizeof found);
    return found;
  }

 private:
  std::vector<uint32_t> words_;
  /// From an offset in the buffer to its place in `words_`.
  std::map<uint64_t, WordRange> pieces_;
};

/// Copies from the buffer, for a pass that has to look before it knows what was used.
using RecordReader = std::function<Records(const std::vector<WordRange>&)>;

}  // namespace shaderprobe
