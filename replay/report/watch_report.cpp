#include "replay/report/watch_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/source/source_json.h"
#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/report/grid_picture.h"
#include "replay/report/packed.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kShownComponents = 3;

/// From 0 to 1. Halves, so that the span of two large doubles cannot overflow.
double position_in(std::array<double, 2> range, double value) {
  return range[0] < range[1]
             ? std::clamp((value / 2 - range[0] / 2) / (range[1] / 2 - range[0] / 2), 0.0, 1.0)
             : 0;
}

ComponentStatistics component_statistics(const Watch& watch, size_t component) {
  ComponentStatistics found;
  for (size_t cell = 0; cell < watch.masks.size(); ++cell) {
    const std::optional<double> value = watch.at(cell, component);
    if (value && !std::isfinite(*value)) ++(std::isnan(*value) ? found.nans : found.infinities);
    if (!value || !std::isfinite(*value)) continue;
    if (found.finite == 0 || *value < found.min)
      std::tie(found.min, found.min_cell) = std::pair(*value, cell);
    if (found.finite == 0 || *value > found.max)
      std::tie(found.max, found.max_cell) = std::pair(*value, cell);
    found.mean += (*value - found.mean) / static_cast<double>(++found.finite);
  }
  for (size_t cell = 0; cell < watch.masks.size(); ++cell) {
    const double value = watch.at(cell, component).value_or(NAN);
    if (!std::isfinite(value)) continue;
    const auto bin = static_cast<size_t>(position_in({found.min, found.max}, value) * found.kBins);
    ++found.histogram[std::min(bin, found.kBins - 1)];
  }
  return found;
}

/// With a float's digits if it is one, but a large whole number in full.
std::string number_text(double number) {
  const auto narrow = static_cast<float>(number);
  const bool is_large_integer =
      std::abs(number) >= 1 << 24 && std::abs(number) < 0x1p53 && number == std::floor(number);
  return narrow == number && !is_large_integer ? fmt::format("{}", narrow)
                                               : fmt::format("{}", number);
}

std::array<size_t, 2> place_of(const Watch& watch, size_t cell) {
  return {cell % watch.width, cell / watch.width};
}

void write_histogram(std::ostream& out, const ComponentStatistics& found) {
  const uint64_t most = std::ranges::max(found.histogram);
  Table table({"from", "cells", "<"});
  for (size_t bin = 0; bin < found.kBins; ++bin) {
    const uint64_t count = found.histogram[bin];
    table.add({fmt::format("{:.4g}",
                           std::lerp(found.min, found.max, static_cast<double>(bin) / found.kBins)),
               grouped(count), std::string((count * 40 + most - 1) / most, '#')});
  }
  table.write(out, "  ");
}

}  // namespace

WatchStatistics statistics_of(const Watch& watch) {
  WatchStatistics all{watch.masks.size() - std::ranges::count(watch.masks, 0U)};
  std::optional<std::array<double, 2>> range;
  for (size_t i = 0; i < watch.components.size(); ++i) {
    const ComponentStatistics& found = all.components.emplace_back(component_statistics(watch, i));
    if (i >= kShownComponents || found.finite == 0) continue;
    range = range ? std::array{std::min((*range)[0], found.min), std::max((*range)[1], found.max)}
                  : std::array{found.min, found.max};
  }
  if (range) all.range = *range;
  if (all.range[0] == all.range[1])
    all.range = {std::min(all.range[0], 0.0), all.range[1] > 0 ? all.range[1] : 1};
  return all;
}

std::optional<Color> watch_color(const Watch& watch, size_t cell, std::array<double, 2> range) {
  if (watch.masks[cell] == 0) return std::nullopt;
  Color color{};
  bool is_infinite = false;
  for (size_t i = 0; i < watch.components.size(); ++i) {
    const double value = watch.at(cell, i).value_or(range[0]);
    if (std::isnan(value)) return Color{255, 0, 255};
    is_infinite |= std::isinf(value);
    const double position = position_in(range, value);
    if (watch.components.size() == 1) {
      color = heat_color(position);
    } else if (i < kShownComponents) {
      color[i] = static_cast<uint8_t>(std::lround(255 * position));
    }
  }
  return is_infinite ? Color{0, 255, 255} : color;
}

std::string value_text(const Watch& watch, size_t cell) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < watch.components.size(); ++i)
    parts.push_back(watch.at(cell, i) ? number_text(*watch.at(cell, i)) : "?");
  return parts.size() == 1 ? parts[0] : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

std::string title_of(const Watch& watch) {
  return watch.type + " " + watch.variable +
         (watch.line ? fmt::format(" after {}:{}", watch.line->file, watch.line->line) : "");
}

void save_watch(const std::filesystem::path& path, const Watch& watch,
                std::optional<std::array<double, 2>> chosen) {
  if (path.extension() == ".json")
    return os::write_atomically(
        path, [&](std::ostream& out) { out << dump(watch_to_json(watch, true)) << '\n'; });
  const auto draw = [&] {
    const WatchStatistics found = statistics_of(watch);
    const std::array<double, 2> range = chosen.value_or(found.range);
    const bool is_scalar = watch.components.size() == 1;
    const auto color = [&](uint32_t x, uint32_t y) {
      const auto grey = static_cast<uint8_t>((x / 4 + y / 4) % 2 == 0 ? 40 : 56);
      return watch_color(watch, size_t{y} * watch.width + x, range)
          .value_or(Color{grey, grey, grey});
    };
    GridPicture picture{watch.width,
                        watch.height,
                        watch.stage == Stage::Fragment,
                        color,
                        fmt::format("{}, event {}{}", title_of(watch), watch.info.event.value_or(0),
                                    is_scalar ? "" : ", as red, green and blue"),
                        "magenta: NaN  cyan: infinity  chequered: no value"};
    if (!is_scalar)
      picture.scale = [](double position) { return mix({0, 0, 0}, {255, 255, 255}, position); };
    picture.range = range;
    picture.exceeded = {chosen && found.range[0] < range[0], chosen && found.range[1] > range[1]};
    return draw_grid(picture);
  };
  save_grid(path, draw, [&] {
    return Grid{watch.width, watch.height, watch.values,
                static_cast<uint32_t>(watch.components.size())};
  });
}

void write_watch_text(std::ostream& out, const Watch& watch) {
  const WatchStatistics all = statistics_of(watch);
  out << fmt::format("{}x{} cells of {}; {} have a value\n", watch.width, watch.height,
                     printable(title_of(watch)), grouped(all.covered));
  for (size_t i = 0; i < all.components.size() && all.covered > 0; ++i) {
    const ComponentStatistics& found = all.components[i];
    out << '\n' << printable(watch.variable + watch.components[i]) << ": ";
    if (found.finite > 0) {
      out << fmt::format("min {} at {}, max {} at {}, mean {:.6g}; ", number_text(found.min),
                         fmt::join(place_of(watch, found.min_cell), ","), number_text(found.max),
                         fmt::join(place_of(watch, found.max_cell), ","), found.mean);
    }
    out << fmt::format("{} NaN, {} infinite\n", grouped(found.nans), grouped(found.infinities));
    if (found.min < found.max && all.components.size() <= 4) write_histogram(out, found);
  }
  out << '\n' << fidelity_line(watch.info.fidelity) << '\n';
}

Json watch_to_json(const Watch& watch, bool with_cells) {
  const WatchStatistics all = statistics_of(watch);
  Json json = provenance_to_json(watch.info, "watch");
  json.update({{"stage", name_of(watch.stage)},
               {"variable", watch.variable},
               {"type", watch.type},
               {"width", watch.width},
               {"height", watch.height},
               {"covered", all.covered},
               {"matched", watch.matched},
               {"min", nullptr},
               {"max", nullptr}});
  if (watch.line) json.update({{"file", watch.line->file}, {"line", watch.line->line}});
  for (size_t i = 0; i < all.components.size(); ++i) {
    const ComponentStatistics& found = all.components[i];
    Json part = {{"name", watch.components[i]},
                 {"finite", found.finite},
                 {"nan", found.nans},
                 {"inf", found.infinities}};
    if (found.finite > 0) {
      part.update({{"min", found.min},
                   {"max", found.max},
                   {"mean", found.mean},
                   {"min_at", place_of(watch, found.min_cell)},
                   {"max_at", place_of(watch, found.max_cell)},
                   {"histogram", found.histogram}});
      if (json["min"].is_null() || found.min < json["min"]) json["min"] = found.min;
      if (json["max"].is_null() || found.max > json["max"]) json["max"] = found.max;
    }
    json["components"].push_back(std::move(part));
  }
  if (with_cells) json.update({{"values", pack(watch.values)}, {"masks", pack(watch.masks)}});
  return json;
}

Watch watch_from_json(const Json& json) {
  Watch watch{.info = provenance_from_json(json),
              .stage = enum_at<Stage>(json, "stage", kStageNames),
              .variable = json.at("variable"),
              .type = json.at("type"),
              .width = json.at("width"),
              .height = json.at("height"),
              .matched = json.value("matched", true)};
  if (json.contains("line")) watch.line = {json.at("file"), json["line"]};
  for (const Json& component : json.at("components"))
    watch.components.push_back(component.at("name"));
  if (watch.components.size() > 32) throw InputError("its variable has too many components");
  watch.values = unpack<double>(json, "values", watch.components.size());
  watch.masks = unpack<uint32_t>(json, "masks");
  return watch;
}

}  // namespace shaderprobe
