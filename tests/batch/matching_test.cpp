#include "replay/batch/matching.h"

#include <algorithm>
#include <random>

#include "tests/batch/records.h"

namespace shaderprobe::batch {
namespace {

constexpr std::nullopt_t kAdded = std::nullopt;

TEST(Matching, AMarkerMayHoldAFrameNumber) {
  EXPECT_EQ(match_events({made_draw("a", 1, "Frame 120/Sky"), made_draw("a", 1, "Frame 120/Sea")},
                         {made_draw("a", 1, "Frame 7/Sea"), made_draw("a", 99, "Frame 7/Sky")}),
            (Matches{1, 0}));
}

TEST(Matching, DrawsThatSwapMeetByTheirShaders) {
  EXPECT_EQ(match_events({made_draw("a", 10), made_draw("b", 90)},
                         {made_draw("b", 10), made_draw("a", 90)}),
            (Matches{1, 0}));
}

TEST(Matching, OneShaderMeetsByTargetAndSize) {
  std::vector<EventRecord> old(3, made_draw("a", 10));
  old[1].target = "Shadow";
  old[2].size[0] = 36;
  EXPECT_EQ(match_events(old, {old[2], old[1], old[0]}), (Matches{2, 1, 0}));
}

TEST(Matching, AnEditedShaderMeetsWhatStoodInItsPlace) {
  EXPECT_EQ(match_events({made_draw("a", 10), made_draw("b", 10), made_draw("c", 10)},
                         {made_draw("a", 10), made_draw("edited", 500), made_draw("c", 10)}),
            (Matches{0, 1, 2}));
}

TEST(Matching, AnAddedEventDoesNotShiftTheRest) {
  EXPECT_EQ(match_events({made_draw("a", 2), made_draw("a", 50)},
                         {made_draw("a", 200), made_draw("a", 2), made_draw("a", 50)}),
            (Matches{kAdded, 0, 1}));
}

TEST(Matching, ADispatchNeverMeetsADraw) {
  EventRecord dispatch = made_draw("a", 10);
  dispatch.kind = "dispatch";
  EXPECT_EQ(match_events({made_draw("a", 10)}, {dispatch}), (Matches{kAdded}));
}

TEST(Matching, AShuffledFrameMeetsItselfOneToOne) {
  for (const uint32_t seed : {1, 2, 3, 4, 5}) {
    std::mt19937 random(seed);
    std::vector<EventRecord> old;
    for (uint64_t cost = 1; cost <= 200; ++cost)
      old.push_back(made_draw(std::to_string(random() % 5), cost, random() % 2 == 0 ? "A" : "B"));
    std::vector<EventRecord> now = old;
    std::ranges::shuffle(now, random);
    const Matches matches = match_events(old, now);
    for (size_t i = 0; i < now.size(); ++i) EXPECT_EQ(matches[i], now[i].instructions - 1) << seed;
  }
}

/// Each pair as its two hashes, with `-` for none.
std::vector<std::string> paired_hashes(const std::vector<OutputRecord>& old,
                                       const std::vector<OutputRecord>& now) {
  const Measurement before{.outputs = old}, after{.outputs = now};
  std::vector<std::string> found;
  for (const OutputPair& pair : match_outputs(before, after)) {
    found.push_back((pair.old != nullptr ? pair.old->hash : "-") +
                    (pair.now != nullptr ? pair.now->hash : "-"));
  }
  return found;
}

TEST(Matching, OutputsMeetByNameAndNotByWhatTheyHold) {
  EXPECT_THAT(paired_hashes({made_output("G0", 'a'), made_output("G1", 'b')},
                            {made_output("G1", 'a'), made_output("G0", 'b')}),
              testing::ElementsAre("ba", "ab"));
}

TEST(Matching, OutputsWithoutNamesMeetInOrder) {
  EXPECT_THAT(
      paired_hashes({made_output("Image 7", 'a', false), made_output("Image 9", 'b', false)},
                    {made_output("Image 9", 'b', false), made_output("Image 12", 'a', false),
                     made_output("Buffer 3", 'c', false)}),
      testing::ElementsAre("ab", "ba", "-c"));
}

}  // namespace
}  // namespace shaderprobe::batch
