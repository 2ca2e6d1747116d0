#include "replay/report/fidelity_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kMaxDescribed = 3;

Json optional_flag(std::optional<bool> flag) {
  return flag ? Json(*flag) : Json();
}

std::optional<bool> flag_at(const Json& json, const char* key) {
  const Json flag = json.value(key, Json());
  return flag.is_null() ? std::nullopt : std::optional(flag.get<bool>());
}

std::string what_differs(const Fidelity& fidelity) {
  const std::vector<Difference>& all = fidelity.differences;
  std::string text;
  for (size_t i = 0; i < std::min(all.size(), kMaxDescribed); ++i)
    text += (i == 0 ? "" : "; ") + describe(all[i]);
  if (all.size() > kMaxDescribed)
    text += fmt::format("; and {} more output(s)", all.size() - kMaxDescribed);
  if (all.empty()) {
    text = fmt::format("{} of {} bytes differ, in {}", grouped(fidelity.differing_bytes),
                       grouped(fidelity.compared_bytes),
                       fmt::join(fidelity.differing_resources, ", "));
  }
  if (fidelity.shown_differ)
    text += *fidelity.shown_differ ? ". A pixel that is shown is among them"
                                   : ". No pixel that is shown is among them";
  if (fidelity.deterministic == false)
    return "against a plain replay, " + text + ". Plain replays also differ from each other";
  if (fidelity.lacks_state)
    text += ". The pipeline has state that is newer than shaderprobe, and its probed copy lacks it";
  return "the probes changed the outputs: " + text;
}

std::string cut_text(const std::vector<uint32_t>& events) {
  const std::string others =
      events.size() > 1 ? fmt::format(" (and {} more)", events.size() - 1) : "";
  return fmt::format("event {}{} is cut short: {}. Its counts and values are not a GPU's",
                     events[0], others, kLoopsWereCut);
}

}  // namespace

Json fidelity_to_json(const Fidelity& fidelity) {
  Json json = {{"identical", optional_flag(fidelity.verdict())},
               {"deterministic", optional_flag(fidelity.deterministic)},
               {"recomputed", fidelity.recomputed},
               {"compared_bytes", fidelity.compared_bytes},
               {"differing_bytes", fidelity.differing_bytes},
               {"differing_resources", fidelity.differing_resources},
               {"differences", Json::array()},
               {"shown_differ", optional_flag(fidelity.shown_differ)}};
  for (const Difference& each : fidelity.differences) {
    json["differences"].push_back(
        {{"resource", each.resource},
         {"unit", each.is_image ? "pixel" : "word"},
         {"count", each.differing},
         {"of", each.elements},
         {"largest", each.largest ? number_to_json(*each.largest) : Json()},
         {"slight", each.is_slight}});
  }
  if (!fidelity.uncaptured.empty()) json["uncaptured"] = fidelity.uncaptured;
  if (fidelity.lacks_state) json["lacks_state"] = true;
  return json;
}

Fidelity fidelity_from_json(const Json& json) {
  using Names = std::vector<std::string>;
  Fidelity fidelity{.identical = flag_at(json, "identical").value_or(true),
                    .deterministic = flag_at(json, "deterministic"),
                    .recomputed = json.value("recomputed", false),
                    .compared_bytes = json.value("compared_bytes", uint64_t{0}),
                    .differing_bytes = json.value("differing_bytes", uint64_t{0}),
                    .differing_resources = json.value("differing_resources", Names()),
                    .uncaptured = json.value("uncaptured", Names()),
                    .lacks_state = json.value("lacks_state", false),
                    .shown_differ = flag_at(json, "shown_differ")};
  for (const Json& each : json.value("differences", Json::array())) {
    Difference difference{.resource = each.at("resource"),
                          .is_image = each.at("unit") == "pixel",
                          .differing = each.at("count"),
                          .elements = each.at("of"),
                          .is_slight = each.at("slight")};
    if (const Json& largest = each.at("largest"); !largest.is_null())
      difference.largest = largest == "inf" ? INFINITY : largest.get<double>();
    fidelity.differences.push_back(std::move(difference));
  }
  return fidelity;
}

std::vector<std::string> warnings_of(const Fidelity& fidelity) {
  std::vector<std::string> warnings;
  if (!fidelity.cut_events.empty()) warnings.push_back(cut_text(fidelity.cut_events));
  if (fidelity.verdict() == false && !fidelity.is_slight())
    warnings.push_back(what_differs(fidelity));
  if (!fidelity.uncaptured.empty()) {
    warnings.push_back(
        fmt::format("the driver dropped {} as unused, so the capture has no value for it; what is "
                    "shown of it, and what is computed from it, is not the program's",
                    fmt::join(fidelity.uncaptured, ", ")));
  }
  return warnings;
}

std::string fidelity_line(const Fidelity& fidelity) {
  if (!fidelity.cut_events.empty()) return "Fidelity: " + cut_text(fidelity.cut_events) + ".";
  if (!fidelity.checked) return "Fidelity: unchecked, as there is no plain run to compare with.";
  if (!fidelity.identical) return "Fidelity: " + printable(what_differs(fidelity)) + ".";
  if (fidelity.compared_bytes == 0)
    return "Fidelity: unchecked, as there is no target or bound resource to compare.";
  if (fidelity.recomputed) {
    return "Fidelity: the outputs are identical to a plain replay's. To keep them so, sums and "
           "products\n"
           "are shown from a copy of the arithmetic, which may round otherwise; --no-recompute "
           "shows their own.";
  }
  return "Fidelity: the outputs are identical to a plain replay's.";
}

}  // namespace shaderprobe
