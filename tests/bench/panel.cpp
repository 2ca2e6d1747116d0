// How long the panel keeps its UI thread, on a long trace and on a large frame.

#include <fmt/format.h>

#include <QElapsedTimer>
#include <QScrollBar>
#include <QSlider>
#include <QTest>
#include <QTimer>
#include <random>

#include "replay/text/text.h"
#include "tests/bench/bench.h"
#include "tests/qt_extension/driver.h"

namespace shaderprobe::bench {
namespace {

constexpr double kLongestMilliseconds = 50;

/// The slowest of 40 runs of an action, each with the painting that it causes.
void measure_action(Context& context, const std::string& what,
                    const std::function<void(uint32_t)>& act) {
  std::mt19937 random(1);
  std::vector<double> times;
  times.reserve(40);
  for (int i = 0; i < 40; ++i) {
    times.push_back(1e3 * seconds_of([&] {
                      act(random());
                      QCoreApplication::processEvents();
                      QCoreApplication::processEvents();
                    }));
  }
  context.report(what, std::ranges::max(times), " ms", Context::Bound::AtMost, kLongestMilliseconds,
                 fmt::format("the slowest of 40; the median is {:.1f} ms", *median(times)));
}

void scroll(QAbstractScrollArea& area, uint32_t random) {
  QScrollBar& bar = *area.verticalScrollBar();
  bar.setValue(static_cast<int>(random % (bar.maximum() + 1)));
}

/// The longest that the UI thread went without serving a timer, while `work` waited for replays.
double longest_stall(const std::function<void()>& work) {
  QTimer ticks;
  QElapsedTimer since;
  qint64 longest = 0;
  QObject::connect(&ticks, &QTimer::timeout, [&] { longest = std::max(longest, since.restart()); });
  since.start();
  ticks.start(1);
  work();
  return static_cast<double>(std::max(longest, since.elapsed()));
}

void measure_long_trace(Context& context) {
  test::Driver ui({}, false);
  const test::Capture capture = capture_million_steps(context);
  const double stall = longest_stall(
      [&] { ui.open(capture.path, {.selection = Selection{.thread = Selection::Id{}}}); });
  const uint32_t steps = ui.panel().playback().steps().size();
  context.report("longest stall while it loads", stall, " ms", Context::Bound::None, 0,
                 grouped(steps) + " steps");
  auto& timeline = ui.widget<QSlider>("timeline");
  for (const char* view : {"variables", "loop", "steps"}) {
    ui.panel().show_view(view);
    const std::string shown = fmt::format(", with {} shown", view);
    measure_action(context, "drag the timeline" + shown,
                   [&](uint32_t random) { timeline.setValue(static_cast<int>(random % steps)); });
    measure_action(context, "step" + shown, [&](uint32_t random) {
      constexpr std::array kKeys = {"F10", "F11", "Shift+F10", "Ctrl+F11"};
      QTest::keySequence(&ui.panel(), QKeySequence(kKeys[random % 4]));
    });
    measure_action(context, fmt::format("scroll the {}", view),
                   [&](uint32_t random) { scroll(ui.widget<QAbstractScrollArea>(view), random); });
  }
}

void measure_large_frame(Context& context) {
  test::Driver ui({}, false);
  const test::Capture capture = capture_many_draws(context, 2000);
  context.report("2,000 draws: longest stall while it loads",
                 longest_stall([&] { ui.open(capture.path); }), " ms", Context::Bound::None, 0, "");
  auto& events = ui.widget<QAbstractItemView>("events");
  ui.bring_to_front(events);
  measure_action(context, "2,000 draws: scroll", [&](uint32_t random) { scroll(events, random); });
  measure_action(context, "2,000 draws: filter", [&](uint32_t random) {
    ui.widget("event-filter")
        .setProperty("text", random % 2 == 0 ? QString::number(random % 20) : "");
  });
  ui.type("event-filter", "", false);
  measure_action(context, "2,000 draws: select one, during a replay", [&](uint32_t random) {
    scroll(events, random);
    QTest::mouseClick(events.viewport(), Qt::LeftButton, {}, {80, 30});
  });
}

}  // namespace

void measure_panel(Context& context) {
  measure_long_trace(context);
  measure_large_frame(context);
}

}  // namespace shaderprobe::bench
