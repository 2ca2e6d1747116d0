#include "qt_extension/models/trace_rows.h"

#include "qt_extension/models/swatch.h"
#include "qt_extension/models/text.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

/// Rows under one parent. A variable of any size must not make a step slow.
constexpr uint32_t kMaxRows = 256;

Row more_row(size_t count) {
  return {.cells = {{"…"}, {text_of(grouped(count) + " more")}}, .look = Row::Look::Faint};
}

Row value_row(const TypeTable& types, const std::string& name, const Value& value) {
  const Type& type = types[value.type];
  Row row{{{text_of(name)},
           value_cell(text_of(name), text_of(to_text(types, value))),
           {text_of(type.name)}}};
  const uint32_t parts = type.is_scalar() ? 0 : type.part_count();
  for (uint32_t i = 0; i < std::min(parts, kMaxRows); ++i) {
    const Value part = value.extract(types, part_of(types, {value.type}, i));
    row.rows.push_back(value_row(types, part_name(type, i), part));
  }
  if (parts > kMaxRows) row.rows.push_back(more_row(parts - kMaxRows));
  return row;
}

Row group(const char* name) {
  return {.cells = {{name}}, .look = Row::Look::Heading, .starts_open = true};
}

/// They are the last steps, but for a geometry shader's.
Row output_group(const Playback& playback) {
  Row outputs = group("Outputs");
  const Steps& steps = playback.steps();
  for (uint32_t index = steps.size(); index-- > 0 && outputs.rows.size() < kMaxRows;) {
    const Step step = steps[index];
    if (step.kind() == StepKind::Exit) continue;
    if (step.kind() != StepKind::Output) break;
    const Value value = step.value();
    if (!value.exists() || (!value.unset.empty() && std::ranges::count(value.unset, false) == 0))
      continue;
    outputs.rows.insert(outputs.rows.begin(), value_row(steps.table().types, step.name(), value));
  }
  return outputs;
}

bool is_only_used(StepKind kind) {
  return kind == StepKind::Read || kind == StepKind::Result || kind == StepKind::Input;
}

std::string brief(const SiteTable& table, const Step& step) {
  if (step.site().type == kNone) return step_text(table, step);
  const std::string value = to_text(table.types, step.value());
  if (step.kind() == StepKind::Branch) return "→ " + value;
  if (step.kind() == StepKind::Exit) return "returns " + value;
  return step.name() + " = " + value + regrouping_note(table, step);
}

}  // namespace

std::vector<Row> variable_rows(const Playback& playback) {
  if (!playback.has_invocation()) return {};
  std::vector<Row> groups = {playback.player().at_end() ? output_group(playback) : group("Outputs"),
                             group("Locals"), group("Inputs and globals")};
  std::array<size_t, 3> left_out{};
  for (const Player::VariableState& state : playback.player().variables(playback.frame())) {
    const size_t index = state.is_global ? 2 : 1;
    const auto is_same = [&](const Row& output) {
      return output.cells[0].text == text_of(state.name);
    };
    if (!state.value.exists() || (state.is_global && std::ranges::any_of(groups[0].rows, is_same)))
      continue;
    if (groups[index].rows.size() == kMaxRows) {
      ++left_out[index];
      continue;
    }
    Row& row =
        groups[index].rows.emplace_back(value_row(playback.table().types, state.name, state.value));
    row.key = state.written_at;
    if (state.changed) row.look = Row::Look::Changed;
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    if (left_out[i] > 0) groups[i].rows.push_back(more_row(left_out[i]));
  }
  std::erase_if(groups, [](const Row& row) { return row.rows.empty(); });
  return groups;
}

std::vector<Row> call_stack_rows(const Playback& playback) {
  std::vector<Row> rows;
  if (!playback.has_invocation()) return rows;
  for (const Player::StackFrame& frame : playback.player().call_stack()) {
    const QString file = text_of(playback.table().source.file_name(frame.location));
    const QString line = frame.location.known() ? QString::number(frame.location.line) : "";
    rows.push_back({{{text_of(frame.function + (frame.inlined ? " (inlined)" : ""))},
                     {line, frame.location.line, {}, file + ':' + line}},
                    rows.size()});
  }
  return rows;
}

std::vector<Row> invocation_rows(const Trace& trace) {
  std::vector<Row> rows;
  for (const Invocation& invocation : trace.invocations) {
    const char* fate = invocation.discarded()        ? "discarded"
                       : invocation.rejected == true ? "rejected"
                       : invocation.truncated        ? "cut short"
                                                     : "";
    const uint32_t steps = invocation.steps.size();
    rows.push_back({{{text_of(describe(invocation)), {}, {}, text_of(heading(invocation))},
                     {fate},
                     {text_of(grouped(steps)), steps}},
                    rows.size(),
                    *fate == '\0' ? Row::Look::Plain : Row::Look::Faint});
  }
  return rows;
}

LineNote line_note(const Playback& playback, Location line) {
  if (!playback.has_invocation()) return {};
  const uint32_t position = playback.player().position();
  const std::optional<LineValues::Run> run = playback.lines().at(line, position);
  if (!run) return {};
  const auto is_written = [&](uint32_t step) {
    return !is_only_used(playback.steps()[step].kind());
  };
  std::vector<uint32_t> shown = run->steps;
  if (std::ranges::any_of(shown, is_written)) std::erase_if(shown, std::not_fn(is_written));
  const bool has_begun = !shown.empty() && shown.front() <= position;
  QStringList values;
  for (const uint32_t step : shown) {
    if (!has_begun || step <= position)
      values << text_of(brief(playback.table(), playback.steps()[step]));
  }
  return {values.join("  "),
          run->count > 1 ? QString("%1/%2").arg(run->index + 1).arg(run->count) : QString(),
          run->stale || !has_begun};
}

QString explain_line(const Playback& playback, Location line, const QString& word) {
  if (!playback.has_invocation()) return {};
  const std::optional<LineValues::Run> run =
      playback.lines().at(line, playback.player().position());
  if (!run) return {};
  const SiteTable& table = playback.table();
  QStringList lines;
  for (const Player::VariableState& state : playback.variables_at(run->start)) {
    if (text_of(state.name) != word || !state.value.exists()) continue;
    lines << text_of(table.types[state.value.type].name + " " + state.name + " = " +
                     to_text(table.types, state.value))
          << "    as the line began";
    break;
  }
  if (!run->steps.empty()) {
    if (!lines.isEmpty()) lines << "";
    lines << (run->count > 1 ? QString("Line %1, run %2 of %3:")
                                   .arg(line.line)
                                   .arg(run->index + 1)
                                   .arg(run->count)
                             : QString("Line %1:").arg(line.line));
  }
  for (const uint32_t step : run->steps) lines << text_of(step_text(table, playback.steps()[step]));
  return lines.join('\n');
}

}  // namespace shaderprobe::ui
