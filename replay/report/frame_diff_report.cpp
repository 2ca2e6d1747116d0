#include "replay/report/frame_diff_report.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <ostream>
#include <sstream>

#include "replay/report/cause_report.h"
#include "replay/report/common.h"
#include "replay/report/history_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr size_t kShownCauses = 20, kShownAlterations = 8, kShownPatchLines = 40;

void write_alterations(std::ostream& out, const std::vector<Alteration>& all) {
  for (const Alteration& alteration :
       std::span(all).first(std::min(all.size(), kShownAlterations))) {
    out << "   " << printable(describe(alteration)) << '\n';
    std::istringstream patch(alteration.patch);
    size_t count = 0;
    for (std::string line; std::getline(patch, line);) {
      if (++count <= kShownPatchLines) out << "     " << printable(line) << '\n';
    }
    if (count > kShownPatchLines)
      out << fmt::format("     ... and {} more lines; --json has them\n", count - kShownPatchLines);
  }
  if (all.size() > kShownAlterations)
    out << fmt::format("   ... and {} more; --json has them\n", all.size() - kShownAlterations);
}

Json box_to_json(const std::optional<PixelBox>& box) {
  return box ? Json({box->x, box->y, box->width, box->height}) : Json();
}

}  // namespace

std::string verdict_line(const FrameDiff& diff) {
  if (!diff.same()) return "No difference was found, but not all could be compared.";
  if (*diff.same()) return "The captures are the same.";
  return fmt::format("{} cause(s) and {} effect(s).", diff.causes.size(), diff.effects.size());
}

std::string picture_line(const FrameDiff& diff) {
  if (!diff.picture) return "There are no two final images to compare.";
  const auto& [old, now] = diff.pictures;
  if (!have_one_size(old, now))
    return fmt::format("The final image is {}x{}, and was {}x{}.", now->width, now->height,
                       old->width, old->height);
  const PictureDifference& found = *diff.picture;
  if (found.differing.count() == 0) return "The final images are the same.";
  return fmt::format(
      "{} of the final image's {} pixels differ, {} of them noticeably. The largest colour "
      "distance is {:.1f}, at {},{}.",
      grouped(found.differing.count()), grouped(found.differing.pixels.size()),
      grouped(found.noticeable), found.largest_distance, found.largest_at[0], found.largest_at[1]);
}

std::string region_line(const DifferingEvent& cause) {
  if (!cause.bounds) return "It does not show in the final image.";
  const PixelBox& box = *cause.bounds;
  return fmt::format("It shows in {} pixel(s) of the final image, within {}x{} at {},{}.",
                     grouped(cause.pixels), box.width, box.height, box.x, box.y);
}

std::string doubt_line(const DifferingEvent& event) {
  std::vector<std::string> names;
  names.reserve(event.unconfirmed.size());
  for (const Alteration& each : event.unconfirmed) names.push_back(each.name);
  return fmt::format("Event {} also has another {}, which changed nothing where it was traced.",
                     event.events[1].value_or(0), fmt::join(names, ", "));
}

std::string pixel_command(const DifferingEvent& cause, const std::string& command) {
  return cause.example
             ? fmt::format("{} --pixel {},{}", command, (*cause.example)[0], (*cause.example)[1])
             : "";
}

void write_diff_text(std::ostream& out, const FrameDiff& diff, const std::string& command) {
  out << verdict_line(diff) << ' ' << picture_line(diff) << '\n';
  const std::vector<CauseGroup> groups = group_causes(diff.causes);
  for (size_t i = 0; i < std::min(groups.size(), kShownCauses); ++i) {
    const DifferingEvent& cause = *groups[i].first;
    out << '\n' << i + 1 << ". " << printable(title_of(cause)) << '\n';
    write_alterations(out, cause.alterations);
    if (cause.alterations.empty())
      out << "   Its results differ, for a reason that was not found, such as a sampler.\n";
    if (const std::string cost = cost_line(cause); !cost.empty()) out << "   " << cost << ".\n";
    if (have_one_size(diff.pictures[0], diff.pictures[1]))
      out << "   " << region_line(cause) << '\n';
    if (!groups[i].others.empty())
      out << "   The same change is in " << list_events(groups[i].others) << ".\n";
  }
  if (groups.size() > kShownCauses)
    out << fmt::format("\n... and {} more; --json has them\n", groups.size() - kShownCauses);
  if (!diff.effects.empty()) out << "\nEffects: " << list_events(diff.effects) << '\n';
  size_t doubts = 0;
  for (const auto* events : {&diff.causes, &diff.effects}) {
    for (const DifferingEvent& event : *events) {
      if (!event.unconfirmed.empty() && ++doubts <= kShownAlterations)
        out << printable(doubt_line(event)) << '\n';
    }
  }
  if (!diff.ignored.empty()) out << "\nIgnored: " << list_events(diff.ignored) << '\n';
  if (!diff.causes.empty() && diff.causes[0].example)
    out << "To follow a pixel: " << printable(pixel_command(diff.causes[0], command)) << '\n';
}

Json diff_head(const std::array<Provenance, 2>& info, std::optional<bool> same) {
  Json json = {{"format", kJsonFormat},
               {"kind", "diff"},
               {"same", same ? Json(*same) : Json()},
               {"skipped", Json::array()}};
  for (const size_t side : {0, 1}) {
    Json& own = json[side == 0 ? "a" : "b"] = provenance_to_json(info[side], "diff");
    own.erase("format");
    for (Json skipped : own.at("skipped")) {
      skipped["capture"] = side == 0 ? "a" : "b";
      json["skipped"].push_back(std::move(skipped));
    }
  }
  return json;
}

Json diff_to_json(const FrameDiff& diff, const std::string& command) {
  Json json = diff_head(diff.info, diff.same());
  json["picture"] = nullptr;
  if (const auto& found = diff.picture) {
    json["picture"] = {{"width", found->differing.width},
                       {"height", found->differing.height},
                       {"pixels", found->differing.count()},
                       {"noticeable", found->noticeable},
                       {"largest_distance", found->largest_distance},
                       {"mean_distance", found->mean_distance},
                       {"bounds", box_to_json(found->differing.bounds())}};
  }
  json["causes"] = json["effects"] = json["ignored"] = Json::array();
  for (const DifferingEvent& cause : diff.causes) {
    Json& own = json["causes"].emplace_back(differing_event_to_json(cause, true));
    own.update({{"pixels", cause.pixels}, {"bounds", box_to_json(cause.bounds)}});
    if (cause.example) own["command"] = pixel_command(cause, command);
  }
  for (const DifferingEvent& event : diff.effects)
    json["effects"].push_back(differing_event_to_json(event, false));
  for (const DifferingEvent& event : diff.ignored)
    json["ignored"].push_back(differing_event_to_json(event, true));
  return json;
}

void write_diff_text(std::ostream& out, const PixelDiff& diff) {
  if (diff.is_same)
    return void(out << "The pixel is " << numbers_text(diff.values[1]) << " in both captures.\n");
  out << fmt::format("The pixel is {}, and was {}.\n", numbers_text(diff.values[1]),
                     numbers_text(diff.values[0]));
  if (diff.chain.empty()) return void(out << "Nothing in either frame writes it.\n");
  const auto title = [](const PixelDiff::Link& link) {
    return printable(title_of({link.events, link.kind}));
  };
  out << "\nThe values part in " << title(diff.chain.back()) << ":\n";
  write_alterations(out, diff.chain.back().alterations);
  if (diff.chain.back().alterations.empty())
    out << "   No value that it reads differs. It was " << numbers_text(diff.chain.back().values[0])
        << " there.\n";
  for (const PixelDiff::Link& link : std::span(diff.chain).first(diff.chain.size() - 1)) {
    if (link.alterations.empty()) continue;
    write_alterations(out << "On the way, " << title(link) << " adds:\n", link.alterations);
  }
  Table table({"event", "was", "<kind", "<first capture", "<second capture"});
  const auto id = [](std::optional<uint32_t> event) {
    return event ? std::to_string(*event) : "-";
  };
  for (auto link = diff.chain.rbegin(); link != diff.chain.rend(); ++link)
    table.add({id(link->events[1]), id(link->events[0]), link->kind, numbers_text(link->values[0]),
               numbers_text(link->values[1])});
  table.write(out << '\n');
}

Json diff_to_json(const PixelDiff& diff) {
  Json json = diff_head(diff.info, diff.is_same);
  json["values"] = Json::array({numbers_to_json(diff.values[0]), numbers_to_json(diff.values[1])});
  json["chain"] = Json::array();
  for (const PixelDiff::Link& link : diff.chain) {
    Json& own = json["chain"].emplace_back(differing_event_to_json(
        {.events = link.events, .kind = link.kind, .alterations = link.alterations}, true));
    for (const char* key : {"marker", "shader", "instructions"}) own.erase(key);
    own.update({{"a", numbers_to_json(link.values[0])}, {"b", numbers_to_json(link.values[1])}});
  }
  return json;
}

}  // namespace shaderprobe
