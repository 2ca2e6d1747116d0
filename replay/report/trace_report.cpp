#include "replay/report/trace_report.h"

#include <fmt/format.h>

#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "instrument/source/statements.h"
#include "instrument/trace/trace_json.h"
#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

/// Writes one invocation. A statement is written when it ends, so after the calls that it makes.
class StatementWriter {
 public:
  StatementWriter(std::ostream& out, const Invocation& invocation, const StepFilter& filter)
      : out_(out),
        invocation_(invocation),
        table_(invocation.steps.table()),
        latest_(table_.variables.size()),
        shown_(filter.shown(invocation.steps)) {}

  void write() {
    invocation_.steps.for_each([&](uint32_t index, const Step& step) {
      is_shown_ = shown_[index];
      add(step);
    });
    while (!open_.empty()) leave();
    if (invocation_.stage != Stage::Geometry) {
      for (const Step& output : outputs_of(invocation_)) print("out  " + step_text(table_, output));
    }
    if (invocation_.truncated) print("... the rest did not fit in the record buffer");
  }

 private:
  struct Statement {
    Location location;
    std::vector<std::string> written, used;
    std::vector<uint32_t> variables;  ///< Those that it has shown.
    /// One of its steps passes the filter.
    bool is_shown = false;
  };

  void print(const std::string& text) {
    out_ << std::string(2 * std::max<size_t>(open_.size(), 1), ' ') << printable(text) << '\n';
  }

  void finish_call_line() {
    const std::string call = std::exchange(call_, {});
    if (!call.empty() && is_call_shown_) print(call + ")");
  }

  void close() {
    const Statement statement = std::exchange(open_.back(), {});
    if (!statement.is_shown) return;
    for (const std::string& text : statement.written) print("//> " + text);
    for (const std::string& text : statement.used) print("//  " + text);
    const Location at = statement.location;
    if (at.known()) {
      const bool other_file = std::exchange(file_, at.file) != at.file;
      const LineRange lines = statement_at(table_.source, at);
      for (uint32_t i = 0; i <= lines.last - lines.first; ++i) {
        print(
            fmt::format("{}{}. {}{}",
                        other_file && i == 0 ? std::string(table_.source.file_name(at)) + ":" : "",
                        lines.first + i, i == 0 ? "" : "    ",
                        without_indent(table_.source.text({at.file, lines.first + i}))));
      }
    }
    if (at.known() || !statement.written.empty() || !statement.used.empty()) out_ << '\n';
  }

  /// A statement that is written over several lines goes back and forth among them.
  bool continues_statement(Location next) const {
    const Location now = open_.back().location;
    return now.known() && next.file == now.file && next.line != now.line &&
           statement_at(table_.source, next) == statement_at(table_.source, now);
  }

  void leave() {
    finish_call_line();
    close();
    open_.pop_back();
  }

  void note_uses(const Site& site) {
    for (const uint32_t variable : site.uses) {
      std::vector<uint32_t>& shown = open_.back().variables;
      if (!latest_[variable] || std::ranges::count(shown, variable) != 0) continue;
      shown.push_back(variable);
      open_.back().used.push_back(step_text(table_, *latest_[variable]));
    }
  }

  void add(const Step& step) {
    const Site& site = step.site();
    if (!site.is_argument) finish_call_line();
    if (!open_.empty()) note_uses(site);
    if (site.variable != kNone && site.name == table_.variables[site.variable].name)
      latest_[site.variable] = step;
    if (site.kind == StepKind::Enter) return enter(step);
    if (open_.empty()) {
      if (site.kind != StepKind::Output && is_shown_)
        print((site.kind == StepKind::Input ? "in   " : "") + step_text(table_, step));
    } else if (site.is_argument) {
      is_call_shown_ |= is_shown_;
      call_ += (call_.ends_with('(') ? "" : ", ") + site.name + " = " +
               to_text(table_.types, step.value());
    } else if (site.kind == StepKind::Line) {
      if (!continues_statement(site.location)) close();
      open_.back().location = site.location;
      open_.back().is_shown |= is_shown_;
    } else if (site.kind == StepKind::Resume) {
      close();
      // Inputs cannot have changed in the pause.
      for (std::optional<Step>& known : latest_) {
        if (known && known->kind() != StepKind::Input) known.reset();
      }
      print("... recording is switched on");
      out_ << '\n';
    } else {
      add_to_statement(step);
    }
  }

  void enter(const Step& step) {
    if (open_.empty()) out_ << '\n';
    for (uint32_t variable = 0; variable < latest_.size(); ++variable) {
      const uint32_t scope = table_.variables[variable].scope;
      if (scope != kNone && frame_of(table_.scopes, scope) == step.site().scope)
        latest_[variable].reset();
    }
    open_.emplace_back();
    is_call_shown_ = is_shown_;
    if (open_.size() > 1) call_ = "call " + step.site().name + "(";
  }

  void add_to_statement(const Step& step) {
    const Site& site = step.site();
    Statement& statement = open_.back();
    statement.is_shown |= is_shown_;
    if (site.kind == StepKind::Read || site.kind == StepKind::Result ||
        site.kind == StepKind::Input) {
      const std::string text = step_text(table_, step);
      if (std::ranges::count(statement.used, text) == 0) statement.used.push_back(text);
    } else if (site.kind != StepKind::Exit || site.type != kNone) {
      statement.written.push_back(step_text(table_, step));
      if (site.variable != kNone) statement.variables.push_back(site.variable);
    }
    if (site.kind == StepKind::Exit) leave();
  }

  std::ostream& out_;
  const Invocation& invocation_;
  const SiteTable& table_;
  std::vector<Statement> open_;  ///< One for each frame.
  std::vector<std::optional<Step>> latest_;
  std::vector<bool> shown_;
  bool is_shown_ = true;  ///< The current step.
  std::string call_;
  bool is_call_shown_ = true;
  uint32_t file_ = kNone;
};

}  // namespace

std::string heading(const Invocation& invocation) {
  std::string text = describe(invocation);
  if (traces_rays(invocation.stage)) text += fmt::format(", shader call {}", invocation.order);
  if (invocation.runs > 1) text += fmt::format(", run {} times", invocation.runs);
  if (invocation.discarded()) text += ": DISCARDED";
  if (invocation.rejected == true) text += ": REJECTED by the depth or stencil test";
  if (invocation.stage == Stage::Fragment && !invocation.rejected && !invocation.discarded()) {
    text += " (whether it passed the depth and stencil tests is not known)";
  }
  const SourceOrigin origin = invocation.steps.table().source.origin;
  if (origin > SourceOrigin::Lines)
    text += origin == SourceOrigin::Decompiled ? " [decompiled]" : " [disassembly]";
  return text;
}

namespace {

/// A buffer's element says its place by its name.
std::string touch_note(const Touch* touch) {
  if (touch == nullptr || touch->offset) return {};
  std::string note = " in " + touch->resource;
  if (touch->texel) note += fmt::format(" at {},{}", (*touch->texel)[0], (*touch->texel)[1]);
  if (touch->mip > 0U) note += fmt::format(", mip {}", *touch->mip);
  return touch->layer > 0 ? note + fmt::format(", layer {}", touch->layer) : note;
}

}  // namespace

std::string step_text(const SiteTable& table, const Step& step) {
  const Site& site = step.site();
  std::string text = step.name();
  if (site.operand_type != kNone && text.ends_with(')')) {
    text.insert(text.size() - 1, ", " + to_text(table.types, step.operand()));
  }
  if (site.kind == StepKind::Result) text += "(...)";
  if (site.kind == StepKind::Emit) text = (text == "vertex" ? "emit " : "end ") + text;
  if (site.kind == StepKind::Unknown) text += " is not known from here on";
  if (site.kind == StepKind::Enter) text = "call " + text;
  if (site.type == kNone) return site.kind == StepKind::Exit ? "return from " + text : text;
  const std::string value = to_text(table.types, step.value());
  if (site.kind == StepKind::Branch) return text + " is " + value;
  if (site.kind == StepKind::Exit) return text + " returns " + value;
  return table.types[site.type].name + " " + text + " = " + value + touch_note(step.touch()) +
         regrouping_note(table, step);
}

std::string regrouping_note(const SiteTable& table, const Step& step) {
  const Value* as_written = step.as_written();
  if (as_written == nullptr) return {};
  return " (as written, the values shown give " + to_text(table.types, *as_written) +
         "; a driver may regroup arithmetic that is not `precise`)";
}

void write_trace_text(std::ostream& out, const TraceResult& result, const StepFilter& filter) {
  for (const size_t index : reading_order(result.trace)) {
    const Invocation& invocation = result.trace.invocations[index];
    out << "== " << heading(invocation) << "\n\n";
    StatementWriter(out, invocation, filter).write();
    out << '\n';
  }
  if (!result.trace.invocations.empty()) out << fidelity_line(result.info.fidelity) << '\n';
}

void write_trace_json(std::ostream& out, const TraceResult& result, const StepFilter& filter) {
  write_trace_json(out, result.trace, provenance_to_json(result.info, "trace"), filter);
}

bool is_saved_result(const std::filesystem::path& path) {
  std::string start;
  std::ifstream(path) >> std::setw(8) >> start;
  return start.starts_with('{') || start.starts_with("\xEF\xBB\xBF") || path.extension() == ".json";
}

TraceResult load_trace(const std::filesystem::path& path) {
  const std::string text = os::read_file(path);
  try {
    Json head;
    Trace trace = read_trace_json(text, &head);
    return {provenance_from_json(head), std::move(trace)};
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

}  // namespace shaderprobe
