#include "replay/report/diff_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "replay/report/cause_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_diff_report.h"
#include "replay/text/base64.h"
#include "replay/text/markup.h"

namespace shaderprobe {
namespace {

constexpr size_t kFramedCauses = 9;

constexpr const char* kPageHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>shaderprobe diff</title><link rel="icon" href="data:,"><style>
:root { color-scheme: light dark; }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; }
.views { display: grid; grid-template-columns: repeat(auto-fit, minmax(20em, 1fr)); gap: 1em; }
figure { margin: 0; } img { width: 100%; display: block; image-rendering: pixelated; }
.framed { position: relative; }
.framed span { position: absolute; outline: 1px solid #fff; color: #fff; text-shadow: 0 0 3px #000; padding-left: 2px; box-sizing: border-box; }
pre { background: #8882; padding: .4em .6em; margin: .3em 0; white-space: pre-wrap; overflow-wrap: anywhere; }
ol > li { margin-bottom: 1em; } ul { margin: .2em 0; } .warning { color: #d1242f; }
)";

std::string png_of(const Canvas& canvas) {
  std::ostringstream png;
  canvas.write_png(png);
  return std::move(png).str();
}

Canvas canvas_of(const Image& image) {
  Canvas canvas(static_cast<int>(image.width), static_cast<int>(image.height), {});
  for (int y = 0; y < canvas.height(); ++y) {
    for (int x = 0; x < canvas.width(); ++x) canvas.fill(x, y, 1, 1, image.display(x, y));
  }
  return canvas;
}

std::string image_html(const std::string& png, std::string_view name) {
  return fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}">)", name, to_base64(png));
}

void write_pictures(std::ostream& out, const FrameDiff& diff, double tolerance) {
  const auto& [old, now] = diff.pictures;
  if (!old || !now) return;
  out << "<div class=\"views\">"
      << slider_html("Picture", png_of(canvas_of(*old)), png_of(canvas_of(*now)));
  if (have_one_size(old, now)) {
    out << "<figure><figcaption>Difference: blue is slight, yellow is large</figcaption><div "
           "class=\"framed\">"
        << image_html(png_of(draw_difference(*old, *now, tolerance)), "Difference");
    const std::vector<CauseGroup> groups = group_causes(diff.causes);
    for (size_t i = 0; i < std::min(groups.size(), kFramedCauses) && groups[i].first->bounds; ++i) {
      const PixelBox& box = *groups[i].first->bounds;
      out << fmt::format(
          R"(<span style="left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%">{}</span>)",
          100.0 * box.x / now->width, 100.0 * box.y / now->height, 100.0 * box.width / now->width,
          100.0 * box.height / now->height, i + 1);
    }
    out << "</div></figure>";
  }
  out << "</div>\n";
}

}  // namespace

const char* const kSliderStyle =
    R"(.wipe { position: relative; } .wipe img { max-width: none; display: block; }
.wipe img + img { position: absolute; inset: 0; clip-path: inset(0 0 0 var(--at, 50%)); }
.wipe::after { content: ""; position: absolute; top: 0; bottom: 0; left: var(--at, 50%); border-left: 1px solid #fff; }
.wipe + input { width: 100%; margin: .3em 0; } .ends { display: flex; justify-content: space-between; }
ins { background: #1a8f3c33; text-decoration: none; } del { background: #d1242f33; text-decoration: none; }
)";

Canvas draw_difference(const Image& old, const Image& now, double tolerance) {
  constexpr double kLargeDistance = 30;
  Canvas canvas = canvas_of(now);
  for (uint32_t y = 0; y < now.height; ++y) {
    for (uint32_t x = 0; x < now.width; ++x) {
      const Color shown = now.display(x, y);
      const auto grey = static_cast<uint8_t>((shown[0] + shown[1] + shown[2]) / 9);
      Color color = {grey, grey, grey};
      if (texel_distance(old, now, size_t{y} * now.width + x) > tolerance) {
        const double heat =
            std::sqrt(std::min(colour_distance(old, now, x, y) / kLargeDistance, 1.0));
        const auto between = [&](double slight, double large) {
          return static_cast<uint8_t>(std::lerp(slight, large, heat));
        };
        color = {between(20, 255), between(50, 225), between(170, 30)};
      }
      canvas.fill(static_cast<int>(x), static_cast<int>(y), 1, 1, color);
    }
  }
  return canvas;
}

std::string figure_html(std::string_view name, const std::string& png) {
  return fmt::format("<figure><figcaption>{}</figcaption>{}</figure>", name, image_html(png, name));
}

std::string slider_html(std::string_view name, const std::string& before,
                        const std::string& after) {
  return fmt::format(
      R"html(<figure><figcaption class="ends"><span>{0} before</span><span>{0} after</span></figcaption><div class="wipe">{1}{2}</div>)html"
      R"html(<input type="range" aria-label="Wipe from before to after" oninput="this.previousSibling.style.setProperty('--at', this.value + '%')"></figure>)html",
      name, image_html(before, std::string(name) + " before"), image_html(after, name));
}

std::string alterations_html(const DifferingEvent& cause) {
  std::string html = "<ul>";
  for (const Alteration& alteration : cause.alterations) {
    html += "<li>" + escaped(describe(alteration));
    std::istringstream patch(alteration.patch);
    std::string lines;
    for (std::string line; std::getline(patch, line);) {
      const char* tag = line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : "span";
      lines += fmt::format("<{0}>{1}</{0}>\n", tag, escaped(line));
    }
    html += (lines.empty() ? "" : "<pre>" + lines + "</pre>") + "</li>";
  }
  if (const std::string cost = cost_line(cause); !cost.empty()) html += "<li>" + cost + "</li>";
  return html + "</ul>";
}

void write_diff_page(std::ostream& out, const FrameDiff& diff, double tolerance,
                     const std::string& command) {
  out << kPageHead << kSliderStyle << "</style></head><body>\n<h1>" << escaped(diff.info[0].capture)
      << " and " << escaped(diff.info[1].capture) << "</h1>\n<p>" << escaped(picture_line(diff))
      << "</p>\n";
  for (const Provenance& info : diff.info) {
    for (const std::string& warning : warnings_of(info))
      out << "<p class=\"warning\">" << escaped(info.capture + ": " + warning) << "</p>\n";
  }
  write_pictures(out, diff, tolerance);
  out << "<h2>" << diff.causes.size() << " cause(s)</h2>\n<ol>";
  for (const auto& [first, others] : group_causes(diff.causes)) {
    const DifferingEvent& cause = *first;
    out << "<li><b>" << escaped(title_of(cause)) << "</b>" << alterations_html(cause)
        << escaped(region_line(cause));
    if (!others.empty()) out << " The same change is in " << list_events(others) << ".";
    if (!cause.unconfirmed.empty()) out << ' ' << escaped(doubt_line(cause));
    if (cause.example) out << "<pre>" << escaped(pixel_command(cause, command)) << "</pre>";
    out << "</li>\n";
  }
  out << "</ol>\n";
  for (const auto& [events, name] :
       {std::pair(&diff.effects, "effect(s)"), {&diff.ignored, "ignored"}}) {
    if (events->empty()) continue;
    out << "<details><summary>" << events->size() << ' ' << name << "</summary><ul>";
    for (const DifferingEvent& event : *events)
      out << "<li>"
          << escaped(title_of(event) + (event.unconfirmed.empty() ? "" : ". " + doubt_line(event)))
          << "</li>";
    out << "</ul></details>\n";
  }
  out << "</body></html>\n";
}

}  // namespace shaderprobe
