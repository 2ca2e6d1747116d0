#pragma once

#include <map>

#include "capture/layer/control.h"
#include "instrument/records.h"
#include "replay/error.h"

namespace shaderprobe {

class RecordBufferFull : public ShaderRefused {
 public:
  RecordBufferFull() : ShaderRefused("the record buffer is full; select less") {}
};

/// Hands out the words of one run's record buffer that lie behind the headers.
class RecordSpace {
 public:
  explicit RecordSpace(uint64_t capacity = 0) : capacity_(capacity) {}

  uint64_t used() const { return used_; }
  uint64_t left() const { return (capacity_ - std::min(capacity_, used_)) / 4 * 4; }

  /// Sets aside words that start with `initial` and are zero beyond. Returns their offset, a
  /// multiple of 4, as the widest stores need. Throws RecordBufferFull.
  uint32_t allocate(uint64_t words, layer::Words initial = {}) {
    if (words > left()) throw RecordBufferFull();
    const auto offset = static_cast<uint32_t>(used_);

    used_ += (words + 3) / 4 * 4;
    allocated.push_back({offset, static_cast<uint32_t>(words)});
    if (!initial.empty()) uploads.push_back({offset, std::move(initial)});
    return offset;
  }

  /// The same, but all that ask with one key get the words that the first was given.
  WordRange share(const std::vector<uint64_t>& key, uint64_t words) {
    if (!shared_.contains(key)) shared_[key] = {allocate(words), static_cast<uint32_t>(words)};
    return shared_[key];
  }

  std::vector<WordRange> allocated;
  std::vector<layer::Upload> uploads;

 private:
  uint64_t capacity_;
  uint64_t used_ = 0;
  std::map<std::vector<uint64_t>, WordRange> shared_;
};

}  // namespace shaderprobe
