#include "replay/report/visibility_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

using Count = std::optional<uint64_t>;
using Fates = std::vector<std::pair<Count, std::string>>;

Fates primitive_fates(const PrimitiveCounts& counts) {
  return {{counts.outside, "are outside the view"},
          {counts.degenerate, "have no area, or no finite position"},
          {counts.culled, "are culled"}};
}

Fates fragment_fates(const Visibility& found) {
  return {{found.failed_depth, "fail the depth test"},
          {found.failed_stencil, "fail the stencil test"},
          {found.discarded, "are discarded"}};
}

/// As in `its fragments all fail the depth test`.
std::string main_fate(const char* what, const Fates& fates, uint64_t all) {
  const auto& [count, fate] = *std::ranges::max_element(fates, {}, &Fates::value_type::first);
  return fmt::format("{} of its {} {}", count == all ? "all" : "most", what, fate);
}

/// Empty if it shows something.
std::string reason_of(const Visibility& found) {
  if (const auto& counts = found.primitives) {
    if (counts->all == 0) return "it has no primitives";
    if (counts->outside + counts->degenerate + counts->culled == counts->all)
      return main_fate("primitives", primitive_fates(*counts), counts->all);
  }
  if (found.fragments == 0U)
    return "its primitives cover no pixel's centre within the viewport and the scissor";
  if (found.written == 0U) return main_fate("fragments", fragment_fates(found), *found.fragments);
  if (found.changed_pixels != 0U) return {};
  return found.is_masked    ? "its colours are masked"
         : found.is_blended ? "it is blended away"
                            : "it changes no pixel";
}

Json or_null(Count count) {
  return count ? Json(*count) : Json();
}

}  // namespace

void write_visibility_text(std::ostream& out, const Visibility& found) {
  const std::string reason = reason_of(found);
  out << fmt::format("Event {} {}.\n", found.info.event.value_or(0),
                     !reason.empty() ? "shows nothing: " + reason
                     : found.changed_pixels
                         ? "changes " + grouped(*found.changed_pixels) + " pixels"
                         : "has no target that can be read");
  if (!found.hidden_by.empty())
    out << fmt::format("{} hidden by event{} {}.\n",
                       reason.empty() ? "Some or all of it is" : "It is",
                       found.hidden_by.size() > 1 ? "s" : "", fmt::join(found.hidden_by, ", "));
  out << '\n';
  const auto write = [&](uint64_t all, const char* what, const Fates& fates) {
    out << fmt::format("{:>12} {}\n", grouped(all), what);
    for (const auto& [count, fate] : fates) {
      if (count != 0U) out << fmt::format("{:>12}   {}\n", count ? grouped(*count) : "?", fate);
    }
  };
  if (found.primitives)
    write(found.primitives->all, "primitives", primitive_fates(*found.primitives));
  if (found.fragments) write(*found.fragments, "fragments", fragment_fates(found));
  if (found.written) out << fmt::format("{:>12}   pass\n", grouped(*found.written));
  if (const auto& box = found.bounds)
    out << fmt::format("Its fragments lie in --rect {},{},{},{}\n", box->x, box->y, box->width,
                       box->height);
}

Json visibility_to_json(const Visibility& found) {
  const auto of_primitives = [&](uint64_t PrimitiveCounts::*count) {
    return found.primitives ? Json(*found.primitives.*count) : Json();
  };
  const auto& box = found.bounds;
  Json json = provenance_to_json(found.info, "why");
  json["visibility"] = {{"primitives", of_primitives(&PrimitiveCounts::all)},
                        {"outside", of_primitives(&PrimitiveCounts::outside)},
                        {"degenerate", of_primitives(&PrimitiveCounts::degenerate)},
                        {"culled", of_primitives(&PrimitiveCounts::culled)},
                        {"fragments", or_null(found.fragments)},
                        {"failed_depth", or_null(found.failed_depth)},
                        {"failed_stencil", or_null(found.failed_stencil)},
                        {"discarded", or_null(found.discarded)},
                        {"written", or_null(found.written)},
                        {"changed_pixels", or_null(found.changed_pixels)},
                        {"masked", found.is_masked},
                        {"hidden_by", found.hidden_by},
                        {"bounds", box ? Json({box->x, box->y, box->width, box->height}) : Json()}};
  return json;
}

}  // namespace shaderprobe
