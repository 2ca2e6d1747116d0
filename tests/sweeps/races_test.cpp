#include "replay/os/files.h"
#include "tests/sweeps/checking.h"

namespace shaderprobe::test {
namespace {

using testing::AnyOf;
using testing::ElementsAre;
using testing::IsEmpty;

class Races : public Check {
 protected:
  /// Three groups of 64 threads. `body` starts on line 6.
  Capture threads(const std::string& body) {
    return dispatch(R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint data[]; };
shared uint row[64]; shared uvec2 pairs[32]; shared uint total;
void main() { uint me = gl_LocalInvocationIndex;
)" + body + "\n}",
                    std::vector<uint32_t>(64), 3);
  }
};

TEST_F(Races, AMissingBarrierNamesBothLinesAndBothThreads) {
  const Capture capture = threads(R"(row[me] = data[me];
barrier();
uint left = row[(me + 63u) % 64u];
row[me] = left;)");
  EXPECT_THAT(all_findings(capture), ElementsAre("9 race 192"));
  const Json& race = json["findings"][0];
  EXPECT_EQ(race["other"]["line"], 8);
  EXPECT_EQ(find(race["operands"], "name", "other thread")["value"],
            (race["invocation"]["thread"][0].get<int>() + 1) % 64);
  EXPECT_THAT(findings({"check", capture.path, "--skip", "race"}), IsEmpty());

  const std::string mask = device.folder() / "mask.npy";
  shaderprobe(capture.on("check", 0, {"-o", mask}));
  EXPECT_THAT(read_npy(mask).values, testing::Contains(1));
}

TEST_F(Races, TwoWritersAndAnAtomicOnWhatIsStillBeingCleared) {
  EXPECT_THAT(all_findings(threads("if (me == 5u || me == 40u) total = me;")),
              ElementsAre("6 race 3"));
  EXPECT_THAT(
      all_findings(threads("if (me == 0u) total = 0u;\nif (me == 63u) atomicAdd(total, 1u);")),
      ElementsAre(AnyOf("6 race 3", "7 race 3")));
}

TEST_F(Races, APlaceCountsOnceWhoeverComesFirst) {
  for (const std::string writer : {"0u", "31u", "63u"}) {
    EXPECT_THAT(all_findings(threads("if (me == " + writer + ") total = 5u;\ndata[me] = total;")),
                ElementsAre(AnyOf("6 race 3", "7 race 3")));
  }
}

TEST_F(Races, AreKnownToABaselineWhicheverAccessFindsThem) {
  const TempFolder work;
  const auto batch = [&](const std::string& writer, Arguments more) {
    const Capture capture = threads(
        "if (me == " + writer + ") pairs[3] = uvec2(5u);\nif (me == 32u) data[0] = pairs[3].x;");
    work.write("in/a.rdc", os::read_file(capture.path));
    more.insert(more.begin(), {"batch", work / "in", "--no-timing"});
    return shaderprobe(more).status;
  };
  ASSERT_EQ(batch("0u", {"-o", work / "base"}), 0);
  EXPECT_EQ(batch("63u", {"-o", work / "out", "--baseline", work / "base"}), 0);
}

TEST_F(Races, BarriersAtomicsOwnComponentsAndOneValueAreNone) {
  EXPECT_THAT(all_findings(threads(R"(row[me] = data[me];
pairs[me / 2u][me % 2u] = me;
total = 7u;
for (uint step = 32u; step > 0u; step /= 2u) {
  barrier();
  if (me < step) row[me] += row[me + step] + pairs[me].x;
}
atomicAdd(total, 1u);)")),
              IsEmpty());
}

}  // namespace
}  // namespace shaderprobe::test
