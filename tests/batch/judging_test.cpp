#include <cmath>
#include <nlohmann/json.hpp>

#include "replay/batch/judge.h"
#include "tests/batch/records.h"

namespace shaderprobe::batch {
namespace {

using Kind = Regression::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

class Judge : public testing::Test {
 protected:
  std::vector<Kind> failures(const Record& old, Record now) {
    const OutputReader read = [](const OutputRecord& output) { return output.hash; };
    used_rules = judge({now, &old, read, read}, standards);
    verdict = now.verdict;
    std::vector<Kind> kinds;
    for (const Regression& each : verdict.regressions) kinds.push_back(each.kind);
    return kinds;
  }

  static Record with_nan(const std::string& function, uint32_t line, uint64_t count) {
    Record record = made_record({made_draw("a", 100)});
    record.measured->findings = {{.event = 1,
                                  .operation = "sqrt",
                                  .function = function,
                                  .line = line,
                                  .count = count,
                                  .example = {.stage = Stage::Fragment}}};
    return record;
  }

  static Record with_picture(char value) {
    return made_record({made_draw("a", 100)}, {made_output("Albedo", value)});
  }

  Standards standards{.has_baseline = true};
  Verdict verdict;
  std::set<size_t> used_rules;
  const Record usual = made_record({made_draw("a", 100)});
};

TEST_F(Judge, AnEventMayGrowByFivePercent) {
  EXPECT_THAT(failures(usual, made_record({made_draw("a", 105)})), IsEmpty());
  EXPECT_THAT(failures(usual, made_record({made_draw("a", 106)})), ElementsAre(Kind::Instructions));
}

TEST_F(Judge, AddedEventsCountInTheTotal) {
  EXPECT_THAT(failures(usual, made_record({made_draw("a", 100), made_draw("b", 5)})), IsEmpty());
  EXPECT_THAT(
      failures(usual, made_record({made_draw("a", 100), made_draw("b", 2), made_draw("c", 4)})),
      ElementsAre(Kind::Total));
  EXPECT_EQ(verdict.regressions.at(0).event, 3);
  EXPECT_THAT(failures(usual, made_record(std::vector(20, made_draw("a", 100)))),
              ElementsAre(Kind::Total));
}

TEST_F(Judge, GrowthThatARuleAllowsDoesNotFailTheTotalOrHideAddedWork) {
  standards.budget = {{.shader = "a", .tolerance = 100}};
  EXPECT_THAT(failures(usual, made_record({made_draw("a", 200)})), IsEmpty());
  EXPECT_THAT(failures(usual, made_record({made_draw("a", 200), made_draw("b", 50)})),
              ElementsAre(Kind::Total));
}

TEST_F(Judge, AKnownNanMayMoveDownTheFileButNotSpreadOrChangeFunction) {
  EXPECT_THAT(failures(with_nan("fog", 5, 1), with_nan("fog", 9, 1)), IsEmpty());
  EXPECT_THAT(failures(with_nan("fog", 5, 1), with_nan("fog", 5, 256)), ElementsAre(Kind::Finding));
  EXPECT_THAT(failures(with_nan("fog", 5, 1), with_nan("light", 5, 1)), ElementsAre(Kind::Finding));
}

TEST_F(Judge, PicturesHaveATolerance) {
  EXPECT_THAT(failures(with_picture(100), with_picture(110)), IsEmpty());
  standards.gates_pictures = true;
  EXPECT_THAT(failures(with_picture(100), with_picture(101)), ElementsAre(Kind::Picture));
  // 1% is 2.55 of 255.
  standards.picture_tolerance = 1;
  EXPECT_THAT(failures(with_picture(100), with_picture(102)), IsEmpty());
  EXPECT_THAT(failures(with_picture(100), with_picture(103)), ElementsAre(Kind::Picture));
  standards.budget = {{.output = "Alb*", .picture_tolerance = INFINITY}};
  EXPECT_THAT(failures(with_picture(100), with_picture(0)), IsEmpty());
}

TEST_F(Judge, WhatCannotBeComparedFails) {
  const auto uncompared = ElementsAre(Kind::Uncompared);
  EXPECT_THAT(failures({.error = "timed out"}, usual), uncompared);
  EXPECT_THAT(failures(usual, made_record({})), uncompared);
  standards.gates_pictures = true;
  EXPECT_THAT(failures(with_picture(1), usual), uncompared);
  EXPECT_THAT(failures(usual, with_picture(1)), uncompared);
  standards = {.has_baseline = true, .gates_time = true};
  EXPECT_THAT(failures(usual, usual), uncompared);
  standards = {.has_baseline = true, .budget = {{.max_gpu_ms = 1}}};
  EXPECT_THAT(failures(usual, usual), uncompared);
}

TEST_F(Judge, ItTellsWhichRulesMatch) {
  standards.budget = {{.shader = "misspelt", .max_instructions = 1},
                      {.shader = "a", .max_instructions = 99}};
  EXPECT_THAT(failures(usual, usual), ElementsAre(Kind::Budget));
  EXPECT_THAT(used_rules, ElementsAre(1));
}

TEST_F(Judge, ARecordSurvivesItsJson) {
  Record record = with_nan("fog", 5, 1);
  record.measured->outputs = {made_output("Albedo", 'a')};
  judge({record, &usual}, standards);
  const Json json = record_to_json(record);
  EXPECT_EQ(json.at("regressions").size(), 1);
  EXPECT_EQ(record_to_json(record_from_json(json)), json);
}

}  // namespace
}  // namespace shaderprobe::batch
