#pragma once

#include <map>

#include "replay/session/session.h"

namespace shaderprobe {

/// From the top left of the image as it is shown.
struct Texel {
  Subimage image;
  uint32_t x = 0, y = 0;

  auto operator<=>(const Texel&) const = default;
};
/// Its components, as a picture has them.
using TexelValue = std::vector<double>;

/// NaNs are the same here.
bool is_same(const TexelValue& one, const TexelValue& other);

/// What a user can say of an image. All may be left out.
struct ImageChoice {
  /// Its name or id. By default the event's first target, or else what it writes; with no event
  /// either, the frame's final image.
  std::string resource;
  std::optional<uint32_t> event;
  std::optional<uint32_t> mip, layer;
  uint32_t sample = 0;

  bool operator==(const ImageChoice&) const = default;
};

/// Throws InputError unless just one resource has that name or id.
const Resource& find_resource(Session& session, const std::string& name);
/// An event's first target, or else the first image that it writes to. The event must exist.
std::optional<Subimage> find_written_image(Session& session, uint32_t id);
/// What was presented, or else the last colour target.
std::optional<Subimage> find_final_image(Session& session);
/// Nothing if there is no final image, or its format cannot be read.
std::optional<Image> final_picture(Session& session);

/// Throws InputError. The resource may be a buffer if it is named.
Subimage choose_image(Session& session, const ImageChoice& choice);
/// The event, which is checked, or else the frame's last.
uint32_t last_event(Session& session, const ImageChoice& choice);
/// Throws InputError if the image has no such texel.
Texel choose_texel(Session& session, const ImageChoice& choice, uint32_t x, uint32_t y);

/// Turns a row of the API's into one from the top, and back.
uint32_t flipped_row(Session& session, const Subimage& image, uint32_t row);

}  // namespace shaderprobe
