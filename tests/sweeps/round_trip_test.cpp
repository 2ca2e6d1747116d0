// Each kind of result, written and read back, must give the same JSON and the same text.

#include <gmock/gmock.h>

#include <sstream>

#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/printf_report.h"
#include "replay/report/profile_report.h"
#include "replay/report/trace_report.h"
#include "replay/report/watch_report.h"
#include "replay/saved/saved_results.h"
#include "replay/session/session.h"
#include "tests/support/folders.h"
#include "tests/support/replaying.h"

namespace shaderprobe::test {
namespace {

constexpr const char* kEveryKind = R"(#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 color;
float root(float x) { return sqrt(x); }
void main() {
  vec2 at = gl_FragCoord.xy;
  float sum = 0;
  for (int i = 0; i < at.x; ++i) sum += root(at.y - 2);
  if (at.x > 100)
    sum = 0;
  if (at.x < 2) debugPrintfEXT("%d and %v2f", at.y, at);
  if (at.y > 6) discard;
  color = vec4(sum);
})";

std::string all_forms(const SavedResults& all, const Watch& watch) {
  std::ostringstream out;
  out << dump(events_to_json(all.events), 1) << dump(*all.state, 1);
  write_trace_json(out, *all.trace);
  write_trace_text(out, *all.trace);
  out << dump(heatmap_to_json(*all.heatmap), 1) << dump(all.heatmap->cells);
  write_heatmap_text(out, *all.heatmap);
  out << dump(profile_to_json(*all.profile), 1);
  write_profile_text(out, *all.profile, {.annotate = true});
  out << dump(ranking_to_json(*all.ranking), 1);
  write_ranking_text(out, *all.ranking, 10);
  write_messages_json(out, *all.messages);
  write_messages_text(out, *all.messages);
  out << dump(check_to_json(*all.findings), 1);
  write_check_text(out, *all.findings, "trace");
  out << dump(watch_to_json(watch, true), 1);
  write_watch_text(out, watch);
  for (uint32_t x = 0; x < all.picture->width; ++x) out << all.picture->text(x, 4);
  return out.str();
}

template <class Result>
std::shared_ptr<const Result> with_every_note(Result result) {
  result.info.skip(7, "a reason");
  result.info.fidelity.cut_events = {9};
  result.info.replaced = {"fragment=b.frag"};
  return std::make_shared<Result>(std::move(result));
}

TEST(RoundTrip, EveryKindOfResultReadsBackWhole) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kEveryKind));
  const uint32_t event = capture.events[0];
  Session session(capture.path);
  const auto watch = with_every_note(run(session, WatchRequest{.event = event, .variable = "sum"}));
  const SavedResults before{
      .events = session.events(),
      .state = std::make_shared<Json>(session.state(event)),
      .picture = std::make_shared<Image>(*session.target(event)),
      .trace = with_every_note(run(
          session, TraceRequest{.event = event, .selection = {.pixels = PixelBox{1, 1, 2, 7}}})),
      .heatmap = with_every_note(run(session, HeatmapRequest{})),
      .profile = with_every_note(run(session, ProfileRequest{.event = event, .savings = 2})),
      .ranking = with_every_note(run(session, RankingRequest{})),
      .messages = with_every_note(run(session, PrintfRequest{})),
      .findings = with_every_note(run(session, CheckRequest{})),
      .others = {{"watch", watch_to_json(*watch, true)}}};
  // Two columns of eight print, and the top two rows take the root of a negative number.
  ASSERT_EQ(before.messages->messages.size(), 16);
  ASSERT_EQ(before.findings->findings.at(0).count, 2 * (1 + 2 + 3 + 4 + 5 + 6 + 7 + 8));

  const TempFolder folder;
  save_results(folder / "all.json", before);
  SavedResults after;
  load_results(folder / "all.json", [&](SavedResults loaded) { after = std::move(loaded); });
  EXPECT_EQ(all_forms(after, watch_from_json(after.others.at("watch"))), all_forms(before, *watch));
  EXPECT_EQ(after.messages->info.warnings, before.messages->info.warnings);
  EXPECT_EQ(after.findings->findings[0].site, before.findings->findings[0].site);
}

TEST(Resources, HaveTheirFormatsAndUses) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kEveryKind), 8, 4);
  Session session(capture.path);
  const Resource target =
      session.resources().at(session.state(capture.events[0]).at("targets").at(0).at("id"));
  EXPECT_EQ(target.format, "R32G32B32A32_FLOAT");
  EXPECT_EQ(std::pair(target.width, target.height), std::pair(8U, 4U));
  EXPECT_THAT(target.uses, testing::Contains(testing::FieldsAre(capture.events[0], "ColorTarget")));
}

}  // namespace
}  // namespace shaderprobe::test
