#include "replay/report/change_report.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

std::string growth(double before, double after) {
  return before > 0 ? fmt::format(" ({:+.1f}%)", 100 * (after / before - 1)) : "";
}

double linear_from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

}  // namespace

std::string change_line(const Change& change) {
  const EventOutcome& before = change.before;
  const EventOutcome& after = change.after;
  std::string line = fmt::format(
      "Before and after: {} and {} instructions{}", grouped(before.instructions),
      grouped(after.instructions),
      growth(static_cast<double>(before.instructions), static_cast<double>(after.instructions)));
  if (before.time && after.time)
    line += fmt::format("; {} and {}{}", duration(*before.time), duration(*after.time),
                        growth(*before.time, *after.time));
  if (const auto changed = change.changed_pixels())
    line += fmt::format("; {} of {} pixels differ", grouped(*changed),
                        grouped(after.picture->texels.size()));
  line += ".";
  if (change.is_recompiled)
    line += " The cost before is that of the unedited text, compiled in the same way.";
  if (change.is_cut) line += " The driver ended loops early, so the counts are too low.";
  return line;
}

Json change_to_json(const Change& change) {
  const auto cost = [](const EventOutcome& outcome) {
    return Json{{"instructions", outcome.instructions}, {"gpu_ms", milliseconds(outcome.time)}};
  };
  const std::optional<uint64_t> changed = change.changed_pixels();
  return {{"before", cost(change.before)},
          {"after", cost(change.after)},
          {"recompiled", change.is_recompiled},
          {"cut", change.is_cut},
          {"changed_pixels", changed ? Json(*changed) : Json()}};
}

void save_picture(const std::filesystem::path& path, const Image& image, double exposure) {
  const auto draw = [&] {
    Canvas canvas(static_cast<int>(image.width), static_cast<int>(image.height), {});
    for (int y = 0; y < canvas.height(); ++y) {
      for (int x = 0; x < canvas.width(); ++x)
        canvas.fill(x, y, 1, 1, image.display(x, y, std::exp2(static_cast<float>(exposure))));
    }
    return canvas;
  };
  // An EXR holds linear light.
  const bool decodes = image.format.ends_with("SRGB") && lower_case(path.extension()) == ".exr";
  save_grid(path, draw, [&] {
    Grid grid{image.width, image.height, {}, image.components};
    for (size_t i = 0; i < image.texels.size() * image.components; ++i) {
      const size_t texel = i / image.components;
      const size_t part = i % image.components;
      grid.values.push_back(image.integers.empty()
                                ? image.texels[texel][part]
                                : static_cast<double>(image.integers[texel][part]));
      if (decodes && part < 3) grid.values.back() = linear_from_srgb(grid.values.back());
    }
    return grid;
  });
}

}  // namespace shaderprobe
