#include <fmt/format.h>

#include <map>

#include "replay/batch/gates.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

constexpr double kUsualTolerance = 5;

/// For each of `now`, the one of `old` with its name, or null. Those of one name meet in order.
std::vector<const CodeCost*> counterparts(const std::vector<CodeCost>& now,
                                          const std::vector<CodeCost>& old) {
  std::multimap<std::string_view, const CodeCost*> left;
  for (const CodeCost& code : old) left.emplace(code.name, &code);
  std::vector<const CodeCost*> found;
  for (const CodeCost& code : now) {
    const auto own = left.lower_bound(code.name);
    const bool exists = own != left.end() && own->first == code.name;
    found.push_back(exists ? own->second : nullptr);
    if (exists) left.erase(own);
  }
  return found;
}

double growth_of(const CodeCost& code, const CodeCost* old, uint64_t CodeCost::*cost) {
  return static_cast<double>(code.*cost) - static_cast<double>(old != nullptr ? old->*cost : 0);
}

double passes_of(const CodeCost* loop) {
  if (loop == nullptr) return 0;
  return static_cast<double>(loop->iterations.value_or(0)) /
         static_cast<double>(std::max<uint64_t>(loop->calls, 1));
}

/// Null if the shader has no function.
const CodeCost* code_to_blame(const ShaderRecord& shader, const ShaderRecord* old) {
  const ShaderRecord none;
  const auto old_functions =
      counterparts(shader.functions, (old != nullptr ? *old : none).functions);
  const auto old_loops = counterparts(shader.loops, (old != nullptr ? *old : none).loops);
  const CodeCost* function = nullptr;
  std::pair<double, uint64_t> most;
  for (size_t i = 0; i < shader.functions.size(); ++i) {
    const CodeCost& each = shader.functions[i];
    const std::pair rank(
        std::max(growth_of(each, old_functions[i], &CodeCost::self_instructions), 0.0),
        each.self_instructions);
    if (function == nullptr || rank > most) std::tie(function, most) = std::pair(&each, rank);
  }

  // What a loop calls grows with it, though only the loop has changed. So a loop that now makes
  // more passes comes first, and then one of that function's.
  const CodeCost* loop = nullptr;
  std::pair<bool, double> worst;
  for (size_t i = 0; function != nullptr && i < shader.loops.size(); ++i) {
    const CodeCost& each = shader.loops[i];
    const bool is_longer = old != nullptr && passes_of(&each) > 1.05 * passes_of(old_loops[i]);
    const std::pair rank(is_longer, growth_of(each, old_loops[i], &CodeCost::total_instructions));
    if (rank.second > 0 && (is_longer || each.name == function->name) && rank > worst)
      std::tie(loop, worst) = std::pair(&each, rank);
  }
  return loop != nullptr ? loop : function;
}

}  // namespace

Judging::Judging(Record& record, const Standards& standards)
    : record(record), now(record.measured.value()), standards(standards), verdict_(record.verdict) {
  for (const Finding& finding : now.findings) findings_[finding.event].push_back(&finding);
  for (const Regression& known : verdict_.regressions) told_.insert(describe(known));
}

const std::vector<const Finding*>& Judging::findings_of(const EventRecord& event) {
  return findings_[event.id];
}

double Judging::allowed_growth(const EventRecord& event, const ShaderRecord* shader) const {
  return 1 + setting(&Rule::tolerance, event, shader, kUsualTolerance) / 100;
}

std::string Judging::command(const std::string& verb, const std::string& arguments) const {
  if (record.member.empty())
    return fmt::format("shaderprobe {} {}{}", verb, record.shell_path, arguments);
  const bool is_zip = lower_case(record.path).ends_with(".zip");
  return fmt::format("{} {} {}{} > member.rdc && shaderprobe {} member.rdc{}",
                     is_zip ? "unzip -p" : "tar -xOf", record.shell_path, is_zip ? "" : "-- ",
                     record.shell_member, verb, arguments);
}

void Judging::note(const std::string& text) {
  add_warnings(verdict_.notes, {text});
}

void Judging::fail(Regression regression) {
  if (!told_.contains(describe(regression))) verdict_.regressions.push_back(std::move(regression));
}

void Judging::fail_uncompared(const std::string& text) {
  fail({.kind = Regression::Kind::Uncompared, .text = text});
}

void Judging::fail_cost(Regression::Kind kind, const EventRecord& event, const ShaderRecord& shader,
                        const ShaderRecord* old, const std::string& text) {
  const CodeCost* code = code_to_blame(shader, old);
  const std::string saving = code != nullptr ? event.saving_text(*code) : "";
  fail({.kind = kind,
        .event = event.id,
        .marker = event.marker,
        .function = code != nullptr ? std::optional(code->name) : std::nullopt,
        .place = code != nullptr ? code->place : std::nullopt,
        .text = saving.empty()
                    ? text
                    : fmt::format("without it the event would save {}; {}", saving, text),
        .command = command(
            "profile", fmt::format(" --event {} --stage {}", event.id, name_of(shader.stage)))});
}

}  // namespace shaderprobe::batch
