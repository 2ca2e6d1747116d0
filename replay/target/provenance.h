#pragma once

#include "replay/target/fidelity.h"

namespace shaderprobe {

/// An event that a result should cover, and that could not be probed.
struct Skipped {
  uint32_t event = 0;
  std::string reason;
};

/// What every result says about itself.
struct Provenance {
  std::string capture;
  std::string device;
  std::optional<uint32_t> event;
  Fidelity fidelity;
  std::vector<std::string> warnings;
  /// The shaders that ran in place of captured ones, as in `fragment=fix.frag`.
  std::vector<std::string> replaced;
  /// Of a live run. `capture` is then the program's name.
  std::optional<uint64_t> frame;
  /// In order.
  std::vector<Skipped> skipped;

  /// No event was left out, and none was cut short.
  bool is_complete() const { return skipped.empty() && fidelity.cut_events.empty(); }
  /// An event keeps its first reason.
  void skip(uint32_t id, const std::string& reason);
  bool has_skipped(uint32_t id) const;
  /// For a result that takes several replays.
  void merge(const Provenance& other);
};

/// Adds the warnings that are neither empty nor there yet.
void add_warnings(std::vector<std::string>& to, const std::vector<std::string>& warnings);

}  // namespace shaderprobe
