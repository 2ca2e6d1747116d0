#pragma once

#include "instrument/slice/slice.h"
#include "replay/history/shader_stores.h"

namespace shaderprobe {

struct WhyRequest {
  ImageChoice image;
  /// A pixel of that image, or with `variable` any one invocation of the event.
  Selection selection;
  /// The chain starts from its last value, in place of the pixel's.
  std::string variable;
};

/// A read that a value depends on.
struct WhySource {
  FlowAccess::Kind kind = FlowAccess::Kind::Constant;
  std::string name;
  /// Null if it is not known.
  Json value;
  std::string value_text;
  Location location;
  double weight = 0;
  std::optional<uint64_t> resource;
  std::optional<Texel> texel;
  /// If not, the GPU chose the mip, and `texel` is in the view's first.
  bool knows_mip = true;
  /// In a buffer, in bytes.
  std::optional<uint64_t> offset;
  /// If it was followed, the event that wrote it. Else the last that may have written its resource.
  std::optional<uint32_t> written_by;
  bool is_followed = false;
  /// Of a fragment's input: the vertices of its triangle, each with its instance.
  std::vector<std::array<uint32_t, 2>> vertices;
  /// What the vertex shader calls that input.
  std::string varying;
};

/// One event on the way from a cause to a pixel.
struct WhyLink {
  uint32_t event = 0;
  /// As in TexelWrite.
  std::string kind;
  /// Nothing for a store to a buffer, or a variable.
  std::optional<Texel> texel;
  TexelValue value;
  /// Other draws that have a share in the texel's colour.
  std::vector<std::pair<uint32_t, double>> blended;

  // Of a shader.
  std::string shader;
  std::shared_ptr<const FollowedInvocation> invocation;
  /// What the invocation gave for the value.
  FlowNodes nodes;
  Slice slice;
  /// The one that weighs most comes first.
  std::vector<WhySource> sources;
  /// If a NaN begins here: the operation that gave it.
  std::string nan_operation;
  Location nan_location;
};

struct Why {
  Provenance info;
  /// Nothing for a variable.
  std::optional<Texel> texel;
  TexelValue value;
  /// Backwards, from the pixel. Empty if nothing in the frame has written it.
  std::vector<WhyLink> chain;
};

Why run(Session& session, const WhyRequest& request);

}  // namespace shaderprobe
