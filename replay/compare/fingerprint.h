// What each event of a frame reads and computes, in a form that is small enough to keep, and that
// tells two frames apart event by event.
#pragma once

#include "instrument/passes/fingerprint_pass.h"
#include "replay/analysis/frame_counts.h"
#include "replay/compare/pairing.h"
#include "replay/session/session.h"

namespace shaderprobe {

/// A target, or a dispatch's threads, is cut into so many tiles each way.
inline constexpr uint32_t kTilesAcross = 8;

struct StageFingerprint {
  Stage stage = Stage::Fragment;
  /// Shader::name, and a hash of its words.
  std::string shader, code;
  /// Those in which invocations ran, by their number in rows from the top left.
  std::map<uint32_t, FingerprintCell> tiles;
  /// Indices into FrameFingerprint::constants.
  std::vector<uint32_t> constants;
};

struct EventFingerprint {
  /// A resource that the frame only uploads or reads.
  struct Given {
    uint64_t resource = 0;
    bool is_image = false;
    /// Of its contents at the frame's end.
    std::string hash;
    bool is_uniform = false;
  };

  uint32_t id = 0;
  /// Without `shaders` and `identities`.
  EventTraits traits;
  /// Of a draw's target.
  uint32_t width = 0, height = 0;
  std::vector<StageFingerprint> stages;
  /// Of the resources that the frame draws or computes. `tested` is the depth target.
  std::vector<uint64_t> reads, tested, writes;
  std::vector<Given> given;
  /// One of those is uploaded several times, so its hash may not be of what the event read.
  bool is_unsure = false;
  bool is_indirect = false;

  bool runs_shaders() const { return !stages.empty(); }
  const StageFingerprint* stage(Stage wanted) const;
};

struct FrameFingerprint {
  struct Constant {
    std::string name;
    /// As JSON.
    std::string value;

    auto operator<=>(const Constant&) const = default;
  };

  Provenance info;
  /// Those that run shaders, and the others that write to a resource that the frame draws.
  std::vector<EventFingerprint> events;
  /// Each once.
  std::vector<Constant> constants;
  /// Of the resources that the events name.
  std::map<uint64_t, std::string> names;
};

/// One replay with probes, whatever the number of events. `counts` gives their instructions.
FrameFingerprint take_fingerprint(Session& session, const FrameCounts& counts);

/// One event's stages, with a cell for each pixel, thread or vertex.
struct FineFingerprint {
  FingerprintPart grid;
  std::vector<FingerprintCell> cells;
};
std::map<Stage, FineFingerprint> take_fine_fingerprint(Session& session, uint32_t event);

Json fingerprint_to_json(const FrameFingerprint& frame);
/// Throws InputError, or nlohmann's exceptions.
FrameFingerprint fingerprint_from_json(const Json& json);

}  // namespace shaderprobe
