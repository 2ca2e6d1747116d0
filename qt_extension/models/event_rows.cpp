#include "qt_extension/models/event_rows.h"

#include "qt_extension/document/event_groups.h"
#include "qt_extension/models/frame_rows.h"
#include "qt_extension/models/text.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

class EventTree {
 public:
  explicit EventTree(const Results& results) : thumbnails_(results.thumbnails.value.get()) {
    for (const Event& event : results.frame->events) {
      if (!event.is_bookkeeping() && event.parent != event.id)
        children_[event.parent].push_back(event);
    }
    if (!results.ranking) return;
    for (const EventCost& cost : results.ranking->events) {
      Summary& own = costs_[cost.event.id] = {cost.instructions, cost.time};
      if (!cost.stages.empty() && cost.stages.back().shader < results.ranking->shaders.size())
        own.shader = results.ranking->shaders[cost.stages.back().shader].name;
      all_ += static_cast<double>(cost.instructions);
    }
  }

  std::vector<Row> rows_at_the_top() { return gather({}, std::exchange(children_[0], {})).rows; }

  Row row_of(const EventGroup& group) {
    const QString ids = QString("%1–%2  ").arg(group.events.front().id).arg(group.events.back().id);
    Row row =
        gather({.cells = {{ids + text_of(group.title)}}, .look = Row::Look::Heading}, group.events);
    if (group.last_work != 0) row.key = group.last_work;
    return row;
  }

  Row row_of(const Event& event) {
    const QString name = text_of(event.name);
    const bool is_command = event.kind != "marker" && name.startsWith("vkCmd");
    const QString brief = QString::number(event.id) + "  " + name.mid(is_command ? 5 : 0);
    Row row{.cells = {{brief, {}, {}, (name + '\n' + text_of(details_of(event))).trimmed()}},
            .starts_open = true};
    if (event.runs_shaders()) {
      row.key = event.id;
    } else {
      row.look = event.kind == "marker" ? Row::Look::Heading : Row::Look::Faint;
    }
    if (children_.contains(event.id))
      return gather(std::move(row), std::exchange(children_[event.id], {}), &costs_[event.id]);
    if (costs_.contains(event.id)) add_cells(row, costs_[event.id]);
    return row;
  }

 private:
  struct Summary {
    std::optional<uint64_t> instructions;
    std::optional<double> time;
    std::string shader;
  };

  /// Puts events beneath a row, which gets their sum and the last picture of theirs.
  Row gather(Row row, const std::vector<Event>& events, Summary* kept = nullptr) {
    Summary sum;
    for (const Event& event : events) {
      row.rows.push_back(row_of(event));
      if (thumbnails_ != nullptr && thumbnails_->contains(event.id) && !row.cells.empty())
        row.cells[0].picture = thumbnails_->at(event.id);
      const auto cost = costs_.find(event.id);
      if (cost == costs_.end() || !cost->second.instructions) continue;
      sum.instructions = sum.instructions.value_or(0) + *cost->second.instructions;
      if (cost->second.time) sum.time = sum.time.value_or(0) + *cost->second.time;
    }
    if (kept != nullptr && kept->instructions) sum = *kept;
    add_cells(row, sum);
    if (kept != nullptr) *kept = sum;
    return row;
  }

  void add_cells(Row& row, const Summary& cost) const {
    if (!cost.instructions) return;
    Cell& count = row.cells.emplace_back(count_cell(*cost.instructions));
    count.bar = *count.number / std::max(all_, 1.0);
    count.hint += text_of(" instructions, " + percent(*count.number, all_) + " of the frame");
    row.cells.push_back(cost.time ? Cell{text_of(duration(*cost.time)), cost.time} : Cell());
    row.cells.push_back({text_of(cost.shader)});
  }

  const Thumbnails* thumbnails_;
  std::map<uint32_t, std::vector<Event>> children_;
  std::map<uint32_t, Summary> costs_;
  double all_ = 0;
};

}  // namespace

std::vector<Row> event_rows(const Results& results) {
  EventTree tree(results);
  const std::vector<EventGroup> groups = group_events(results.frame->events);
  if (groups.empty()) return tree.rows_at_the_top();
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (const EventGroup& group : groups) rows.push_back(tree.row_of(group));
  return rows;
}

std::vector<Row> costliest_event_rows(const Results& results) {
  EventTree tree(results);
  std::vector<Row> rows;
  for (const Event& event : results.frame->events) {
    if (event.runs_shaders()) rows.push_back(tree.row_of(event));
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) {
    return row.cells.size() > 1 ? row.cells[1].number : std::nullopt;
  });
  return rows;
}

}  // namespace shaderprobe::ui
