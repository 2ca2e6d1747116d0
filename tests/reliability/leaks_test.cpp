#include <fmt/format.h>

#include <fstream>

#include "replay/analysis/check.h"
#include "replay/analysis/heatmap.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/trace.h"
#include "replay/analysis/watch.h"
#include "replay/session/session.h"
#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

namespace fs = std::filesystem;
using Leaks = Surviving;

struct Holdings {
  int64_t kibibytes = 0;
  int64_t descriptors = 0;
};

Holdings holdings_of(int process) {
  const fs::path folder = fmt::format("/proc/{}", process);
  Holdings found{0, std::distance(fs::directory_iterator(folder / "fd"), {})};
  std::ifstream status(folder / "status");
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> found.kibibytes;
  }
  return found;
}

void ask(Session& session, uint32_t event, uint32_t number) {
  const uint32_t x = number / 8 % 64;
  const Selection pixel{.pixels = Selection::Pixels{x, number % 64}};
  switch (number % 8) {
    case 0:
      return void(run(session, HeatmapRequest{.metric = Metric::Instructions}));
    case 1:
      return void(run(session, ProfileRequest{.event = event, .selection = pixel}));
    case 2:
      return void(run(session, CheckRequest{.event = event}));
    case 3:
      return void(session.state(event));
    case 4:
      EXPECT_EQ(session.target(event)->at(x, 0)[0], 2 * x + 1);
      return;
    case 5:
      EXPECT_EQ(run(session, WatchRequest{.event = event, .variable = "twice"}).values.at(2 * x),
                2 * x + 1);
      return;
    default:
      EXPECT_EQ(
          run(session, TraceRequest{.event = event, .selection = pixel}).trace.invocations.size(),
          1);
  }
}

/// On lavapipe, device memory is the worker's own.
TEST_F(Leaks, AThousandRequestsInOneSession) {
  setenv("TEST_MARK", work.path().c_str(), 1);
  Session session(capture.path);
  unsetenv("TEST_MARK");
  const int worker = marked_workers(work.path()).at(0);
  uint32_t asked = 0;
  const auto ask_more = [&](uint32_t count) {
    for (const uint32_t end = asked + count; asked < end; ++asked)
      ask(session, capture.events[0], asked);
    return std::array{holdings_of(getpid()), holdings_of(worker)};
  };
  const std::array<Holdings, 2> warm = ask_more(200);
  const std::array<Holdings, 2> after = ask_more(1000);
  for (size_t i = 0; i < 2; ++i) {
    const char* who = i == 0 ? "session" : "worker";
    fmt::print("{}: {} KiB, then {} KiB\n", who, warm[i].kibibytes, after[i].kibibytes);
    // One 4 KiB page for each request.
    EXPECT_LT(after[i].kibibytes - warm[i].kibibytes, 4000) << who;
    EXPECT_EQ(after[i].descriptors, warm[i].descriptors) << who;
  }
}

}  // namespace
}  // namespace shaderprobe::test
