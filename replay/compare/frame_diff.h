#pragma once

#include "replay/compare/alteration.h"
#include "replay/compare/pictures.h"
#include "replay/session/session.h"

namespace shaderprobe {

struct DiffRequest {
  /// See is_ignored.
  std::vector<std::string> ignored;
  /// A texel_distance.
  double tolerance = 0;
};

struct FrameDiff {
  std::array<Provenance, 2> info;
  /// The final images. Nothing for a frame that has none that can be read.
  std::array<std::optional<Image>, 2> pictures;
  std::optional<PictureDifference> picture;
  /// Those with most pixels first.
  std::vector<DifferingEvent> causes;
  /// In the order of events.
  std::vector<DifferingEvent> effects, ignored;

  /// Nothing if no difference was found, but not all could be looked at.
  std::optional<bool> same() const;
};

FrameDiff run(Session& old, Session& now, const DiffRequest& request);

}  // namespace shaderprobe
