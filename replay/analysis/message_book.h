#pragma once

#include "instrument/messages/format.h"
#include "replay/analysis/printf.h"

namespace shaderprobe {

inline constexpr const char* kNothingPrints =
    "no shader calls printf; --at and --var print variables without it";

/// One shader of one event. Its index is its header's tag.
struct Speaker {
  uint32_t event;
  StageSetup setup;
  std::shared_ptr<const PrintfModule> module;
};

/// Turns records into a result's messages and origins.
class MessageBook {
 public:
  MessageBook(PrintfResult& result, uint32_t limit) : result_(result), limit_(limit) {}

  /// Returns how many messages it kept.
  size_t keep(const std::vector<Speaker>& speakers, std::span<const uint32_t> words);
  /// Sorts them, and warns of those that were dropped.
  void close();

 private:
  uint32_t origins_of(const std::shared_ptr<const PrintfModule>& module, const Shader* shader);

  PrintfResult& result_;
  uint32_t limit_;
  std::map<const Shader*, uint32_t> first_origins_;
  std::vector<std::shared_ptr<const PrintfModule>> modules_;
  std::vector<MessageFormat> formats_;  ///< By origin.
};

}  // namespace shaderprobe
