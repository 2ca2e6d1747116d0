#include "qt_extension/models/frame_rows.h"

#include <cmath>

#include "qt_extension/models/text.h"
#include "replay/report/advice_text.h"
#include "replay/report/profile_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

Cell count_cell(uint64_t count) {
  const auto number = static_cast<double>(count);
  return {text_of(short_number(number)), number, {}, text_of(grouped(count))};
}

Cell line_cell(const Source& source, Location at) {
  if (!at.known()) return {"", 0.0};
  return {QString::number(at.line), at.line, {}, text_of(place_text(source, at))};
}

/// `saving` may be null.
Cell saving_cell(const ProfileResult& result, const Saving* saving) {
  if (saving == nullptr) return {"", -1.0};
  const std::string how = saving->method == SavingMethod::Skipped
                              ? "It was skipped"
                              : "It ran twice, since " + saving->reason;
  return {text_of(saving_text(result, *saving)), saving->share, saving->share,
          text_of(how + "; spread " + percent(saving->spread, 1))};
}

class EventTree {
 public:
  EventTree(const std::vector<Event>& events, const Ranking* ranking) {
    for (const Event& event : events) {
      if (!event.is_bookkeeping() && event.parent != event.id)
        children_[event.parent].push_back(&event);
    }
    if (ranking == nullptr) return;
    for (const EventCost& cost : ranking->events) {
      costs_[cost.event.id] = {cost.instructions, cost.time};
      all_ += static_cast<double>(cost.instructions);
    }
  }

  std::vector<Row> rows_under(uint32_t parent) {
    std::vector<Row> rows;
    for (const Event* event : std::exchange(children_[parent], {})) {
      rows.push_back(row_of(*event));
      const auto cost = costs_.find(event->id);
      if (cost == costs_.end()) continue;
      Sum& sum = costs_[parent];
      sum.instructions += cost->second.instructions;
      if (cost->second.time) sum.time = sum.time.value_or(0) + *cost->second.time;
    }
    return rows;
  }

 private:
  struct Sum {
    uint64_t instructions = 0;
    std::optional<double> time;
  };

  Row row_of(const Event& event) {
    const QString name = text_of(event.name);
    const bool is_command = event.kind != "marker" && name.startsWith("vkCmd");
    const QString brief = QString::number(event.id) + "  " + name.mid(is_command ? 5 : 0);
    Row row{.cells = {{brief, {}, {}, (name + '\n' + text_of(details_of(event))).trimmed()}},
            .starts_open = true,
            .rows = rows_under(event.id)};
    if (event.runs_shaders()) {
      row.key = event.id;
    } else {
      row.look = event.kind == "marker" ? Row::Look::Heading : Row::Look::Faint;
    }
    const auto cost = costs_.find(event.id);
    if (cost == costs_.end()) return row;
    const auto& [instructions, time] = cost->second;
    Cell& count = row.cells.emplace_back(count_cell(instructions));
    count.bar = *count.number / std::max(all_, 1.0);
    count.hint += text_of(" instructions, " + percent(*count.number, all_) + " of the frame");
    if (time) row.cells.push_back({text_of(duration(*time)), time});
    return row;
  }

  std::map<uint32_t, std::vector<const Event*>> children_;
  std::map<uint32_t, Sum> costs_;
  double all_ = 0;
};

}  // namespace

std::vector<Row> event_rows(const std::vector<Event>& events, const Ranking* ranking) {
  return EventTree(events, ranking).rows_under(0);
}

std::vector<Row> state_rows(const std::vector<StateItem>& items) {
  std::vector<Row> rows;
  rows.reserve(items.size());
  for (const StateItem& item : items) {
    rows.push_back({.cells = {{text_of(item.label)}, {text_of(item.text)}},
                    .look = item.label.ends_with(" shader") ? Row::Look::Heading : Row::Look::Plain,
                    .starts_open = !item.text.starts_with('{') && item.items.size() <= 32,
                    .rows = state_rows(item.items)});
  }
  return rows;
}

QString cost_text(const ProfileResult& result, const ProfileNode& node, const Cost& cost) {
  if (result.below_resolution(node)) return "below the clock's resolution";
  return text_of(grouped(std::llround(std::max(weight_of(result, cost), 0.0))) +
                 (result.timings.empty() ? " instructions" : " ticks"));
}

std::vector<Row> function_rows(const ProfileResult& result, const ShaderProfile& shader,
                               bool with_regions) {
  std::vector<Row> rows;
  if (shader.tree.empty()) return rows;
  const double whole = weight_of(result, shader.tree[0].total);
  const auto add = [&](const ProfileNode& node) {
    const auto share = [&](const Cost& cost) -> Cell {
      const double part = weight_of(result, cost);
      const QString hint = cost_text(result, node, cost);
      if (result.below_resolution(node)) return {"too short", 0.0, {}, hint};
      return {text_of(percent(part, whole)), part, whole > 0 ? part / whole : 0, hint};
    };
    const Location at = node.location;

    rows.push_back({{{text_of(node.is_function() ? node.name : node.name + " in " + node.function)},
                     saving_cell(result, shader.saving_of(node)),
                     share(node.self),
                     share(node.total),
                     count_cell(node.calls),
                     count_cell(node.total.instructions),
                     line_cell(shader.source, at)},
                    key_of(at)});
  };
  for (const ProfileNode& node : shader.functions) add(node);
  for (const ProfileNode& node : shader.regions) {
    if (with_regions || shader.saving_of(node) != nullptr) add(node);
  }
  for (const Saving& saving : shader.savings) {
    if (saving.kind < Saving::Kind::Line || !saving.method) continue;
    const Cell none{"", -1.0};
    rows.push_back(
        {{{text_of(saving.name), {}, {}, text_of(excerpt(shader.source, saving.location))},
          saving_cell(result, &saving),
          none,
          none,
          none,
          none,
          line_cell(shader.source, saving.location)},
         key_of(saving.location)});
  }
  return rows;
}

}  // namespace shaderprobe::ui
