// Tells causes from effects as far as two fingerprints allow, with no replay.
#pragma once

#include "replay/compare/alteration.h"
#include "replay/compare/fingerprint.h"

namespace shaderprobe {

using Fingerprints = std::array<const FrameFingerprint*, 2>;

/// One event in two frames.
struct Suspect {
  /// Null where a frame lacks it.
  std::array<const EventFingerprint*, 2> events{};
  /// What its shaders computed differs, or it is in one frame alone.
  bool differs = false;
  /// It reads what such an event has written, or is tested against it.
  bool is_downstream = false;
  std::vector<Alteration> alterations;
  /// Further ones that have left some other event as it was, as a clock's do.
  std::vector<Alteration> ambient;

  bool is_paired() const { return events[0] != nullptr && events[1] != nullptr; }
  /// The second frame's, if it has it.
  const EventFingerprint& either() const { return *events[events[1] != nullptr ? 1 : 0]; }
  /// Without what only a cause has.
  DifferingEvent summary() const;
  /// By more than a few percent.
  bool has_other_cost() const;
  /// The tiles in which its fragments or threads differ.
  std::set<uint32_t> differing_tiles() const;
  /// With no replay to tell better.
  bool seems_a_cause() const;
  /// What there is to blame in that case.
  std::vector<Alteration> likely_alterations() const;
};

/// All events of both frames, in the second one's order.
std::vector<Suspect> find_suspects(const Fingerprints& frames);

/// Where the differences of some events get to.
class Reach {
 public:
  /// `sources` are indices into `suspects`. Copies, and other suspects that differ, pass it on.
  Reach(const std::vector<Suspect>& suspects, const std::set<size_t>& sources);

  /// What a frame reads before it writes it is from the frame before, which differed likewise.
  bool has_reached(size_t side, uint64_t resource, size_t reader) const;
  /// Those that read a resource that it has reached.
  std::set<size_t> readers;
  /// By side: the resources, each with the first suspect that brings the difference there.
  std::array<std::map<uint64_t, size_t>, 2> resources;

 private:
  bool feeds(const Suspect& suspect, size_t index) const;

  std::array<std::map<uint64_t, size_t>, 2> first_writers_;
};

}  // namespace shaderprobe
