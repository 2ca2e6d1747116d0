#pragma once

#include <list>

#include "replay/cli/common_options.h"

namespace shaderprobe::cli {

/// The captures that were used last. Use it from one thread, as workers end with theirs.
class OpenCaptures {
 public:
  /// `adjust` may change the options of each session before it opens.
  explicit OpenCaptures(size_t capacity, std::function<void(SessionOptions&)> adjust = {})
      : capacity_(capacity), adjust_(std::move(adjust)) {}

  /// With no shader replaced. It is opened anew if its file or the replay's options have changed.
  /// With `keeps_last`, the one before stays open even if there is room for only one.
  Session& session(const Common& common, bool keeps_last = false);
  /// Returns whether it was open.
  bool close(const std::filesystem::path& capture);

 private:
  struct Entry {
    Entry(Common common, std::string version, SessionOptions options)
        : common(std::move(common)),
          version(std::move(version)),
          session(this->common.capture, std::move(options)) {}

    Common common;
    std::string version;
    Session session;
  };

  size_t capacity_;
  std::function<void(SessionOptions&)> adjust_;
  /// The latest first.
  std::list<Entry> entries_;
};

}  // namespace shaderprobe::cli
