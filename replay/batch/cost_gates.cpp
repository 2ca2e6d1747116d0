// Each event may grow by its tolerance. Added events have nothing to grow from, so the capture's
// total is gated too.

#include <fmt/format.h>

#include "replay/batch/gates.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

constexpr double kUsualTimeTolerance = 10;

/// A capture's total cost. It leaves out growth of an event that is reported on its own, and growth
/// beyond the capture's tolerance that a rule allows.
class Total {
 public:
  /// How many times the old total the new one may be.
  explicit Total(double allowed_growth) : allowed_growth_(allowed_growth) {}

  void add_old(double cost) { then_ += cost; }
  void add_new(double cost) { now_ += cost; }
  void add_paired(double cost, double old) { now_ += std::min(cost, old * allowed_growth_); }
  bool has_grown() const { return now_ > then_ * allowed_growth_; }

 private:
  double allowed_growth_;
  double now_ = 0, then_ = 0;
};

/// Blames the costliest of the added events.
template <class Cost>
void fail_total(Judging& judging, Regression::Kind kind, const Matches& matches,
                const Cost& cost_of, const std::string& text) {
  const EventRecord* worst = nullptr;
  size_t added = 0;
  for (size_t i = 0; i < matches.size(); ++i) {
    const EventRecord& event = judging.now.events[i];
    if (matches[i] || event.shaders.empty()) continue;
    ++added;
    if (worst == nullptr || std::invoke(cost_of, event) > std::invoke(cost_of, *worst))
      worst = &event;
  }
  if (worst == nullptr) return;
  judging.fail_cost(kind, *worst, *worst->costliest_shader(), nullptr,
                    fmt::format("{}; this is the costliest of {} added event(s)", text, added));
}

std::string count_growth(uint64_t now, uint64_t then) {
  if (then == 0) return grouped(now) + " instructions, up from none";
  const auto old = static_cast<double>(then);
  return fmt::format("{} instructions, up {} from {}", grouped(now),
                     percent(static_cast<double>(now) - old, old), grouped(then));
}

std::string time_growth(double now, double then) {
  return fmt::format("{}, up {} from {}", duration(now * 1e6), percent(now - then, then),
                     duration(then * 1e6));
}

double allowed_time(const Judging& judging, const EventRecord& event, const EventRecord& old) {
  const double tolerance =
      judging.setting(&Rule::time_tolerance, event, event.costliest_shader(), kUsualTimeTolerance);
  const double noise = old.spread_ms + event.spread_ms;
  return *old.gpu_ms + std::max(noise, *old.gpu_ms * tolerance / 100);
}

}  // namespace

void gate_instructions(Judging& judging, const Measurement& old, const Matches& matches) {
  Total total(judging.allowed_growth({}, nullptr));
  total.add_old(static_cast<double>(old.instructions));
  for (size_t i = 0; i < matches.size(); ++i) {
    const EventRecord& event = judging.now.events[i];
    if (!matches[i]) {
      total.add_new(static_cast<double>(event.instructions));
      continue;
    }
    for (const ShaderRecord& shader : event.shaders) {
      const ShaderRecord* was = old.events[*matches[i]].counterpart(shader);
      const uint64_t then = was != nullptr ? was->instructions : 0;
      const auto count = static_cast<double>(shader.instructions);
      total.add_paired(count, static_cast<double>(then));
      if (count <= static_cast<double>(then) * judging.allowed_growth(event, &shader)) continue;
      judging.fail_cost(Regression::Kind::Instructions, event, shader, was,
                        fmt::format("the {} shader runs {}", name_of(shader.stage),
                                    count_growth(shader.instructions, then)));
    }
  }
  if (!total.has_grown()) return;
  fail_total(judging, Regression::Kind::Total, matches, &EventRecord::instructions,
             "the capture runs " + count_growth(judging.now.instructions, old.instructions));
}

void gate_time(Judging& judging, const Measurement& old, const Matches& matches) {
  const auto is_untimed = [](const EventRecord& event) {
    return !event.gpu_ms && !event.shaders.empty();
  };
  if (std::ranges::any_of(old.events, is_untimed))
    return judging.fail_uncompared(
        "times cannot be compared: the baseline's events were not timed");
  if (std::ranges::any_of(judging.now.events, is_untimed))
    return judging.fail_uncompared("times cannot be compared: the events were not timed");

  Total total(1 + judging.setting(&Rule::time_tolerance, {}, nullptr, kUsualTimeTolerance) / 100);
  double now = 0, then = 0;
  for (const EventRecord& was : old.events) then += was.gpu_ms.value_or(0);
  total.add_old(then);
  for (size_t i = 0; i < matches.size(); ++i) {
    const EventRecord& event = judging.now.events[i];
    const ShaderRecord* shader = event.costliest_shader();
    if (shader == nullptr) continue;
    now += *event.gpu_ms;
    const double at_least = std::max(*event.gpu_ms - event.spread_ms, 0.0);
    const EventRecord* was = matches[i] ? &old.events[*matches[i]] : nullptr;
    if (was == nullptr || !was->gpu_ms) {
      total.add_new(at_least);
      continue;
    }
    total.add_paired(at_least, *was->gpu_ms);
    if (*event.gpu_ms <= allowed_time(judging, event, *was)) continue;
    judging.fail_cost(Regression::Kind::Time, event, *shader, was->shader(shader->stage),
                      "it takes " + time_growth(*event.gpu_ms, *was->gpu_ms));
  }
  if (!total.has_grown()) return;
  fail_total(judging, Regression::Kind::Time, matches, &EventRecord::gpu_ms,
             "the capture takes " + time_growth(now, then));
}

}  // namespace shaderprobe::batch
