#pragma once

#include "replay/history/shader_stores.h"

namespace shaderprobe {

/// What one event did to one texel.
struct TexelWrite {
  struct Fragment {
    Invocation invocation;
    /// What its shader gave for this image. Empty for a depth target.
    TexelValue output;
    double depth = 0;
    /// "depth", "stencil" or "discard". Empty if it passed.
    std::string rejected;
  };
  /// A depth test that failed.
  struct DepthTest {
    std::string compare;
    double against = 0;
    Texel texel;
    /// Nothing if the frame began with that value.
    std::optional<uint32_t> written_by;
  };

  uint32_t event = 0;
  /// "draw", "dispatch", "clear", "copy" or "resolve".
  std::string kind;
  TexelValue before, after;

  // Of a draw to a target.
  std::vector<Fragment> fragments;
  /// Nothing for the depth target.
  std::optional<uint32_t> location;
  /// As in a state. Null for the depth target.
  Json blend;
  std::optional<DepthTest> depth_test;
  /// Of a shader's store.
  std::optional<ShaderStore> store;
  /// Of a copy or a resolve, unless it is from a buffer.
  std::optional<Texel> source;

  /// The fragment that counts: the one that shows, or else the last. Null if there are none.
  const Fragment* shown() const { return fragments.empty() ? nullptr : &fragments[shown_fragment]; }
  std::string rejected() const { return shown() != nullptr ? shown()->rejected : ""; }
  size_t shown_fragment = 0;
};

/// Nothing if the event leaves the texel alone. A draw's fragments are traced at that detail.
/// DepthTest::written_by is left out, unless it is this event.
std::optional<TexelWrite> examine(FrameReader& frame, uint32_t event, const Texel& texel,
                                  Detail detail);

/// Whether a value passes a test of that name in a state against another.
bool passes(std::string_view compare, double value, double against);

}  // namespace shaderprobe
