#pragma once

#include <QImage>
#include <optional>

#include "replay/session/resources.h"
#include "replay/target/image.h"

namespace shaderprobe::ui {

/// How texels become the colours of the screen.
struct Display {
  /// Shown alone, in grey. By default red, green and blue are shown together.
  std::optional<uint32_t> channel;
  /// In stops.
  double exposure = 0;
  /// By default 2.2 for a float format, and else 1.
  std::optional<double> gamma;

  bool operator==(const Display&) const = default;
};

/// Depth is stretched over the values that occur, as it is nearly white otherwise. Throws
/// InputError.
QImage render(const Image& image, const Display& display = {});

QImage thumbnail_of(const Image& image);

struct Picture {
  /// Where the texels are from, and how many mips and layers there are beside them.
  struct Origin {
    Origin(const Resource& resource, const Subimage& image)
        : image(image), mips(resource.mips), layers(resource.size_at(image.mip)[2]) {}

    Subimage image;
    uint32_t mips, layers;
  };

  explicit Picture(Image texels, std::optional<Origin> origin = {})
      : image(std::move(texels)), shown(render(image)), origin(origin) {}

  Image image;
  /// With the default Display.
  QImage shown;
  std::optional<Origin> origin;
};

}  // namespace shaderprobe::ui
