#include "replay/report/advice_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "replay/text/text.h"

namespace shaderprobe {
namespace {

/// Each vendor has its own names. These are the ones about registers, spills and occupancy.
bool is_telling(const DriverStatistic& statistic) {
  constexpr std::array kWords = {"regist", "gpr",       "spill",         "scratch", "local memory",
                                 "stack",  "occupancy", "subgroups per", "waves"};
  const std::string name = lower_case(statistic.name);
  return std::ranges::any_of(
      kWords, [&](const char* word) { return name.find(word) != std::string::npos; });
}

/// The function, loop or branch that holds the most idle lanes in the least code.
const ProfileNode* idlest_node(const ShaderProfile& shader) {
  const auto idle = [](const ProfileNode& node) {
    return node.total.lanes - std::min(node.total.lanes, node.total.instructions);
  };
  const ProfileNode* found = nullptr;
  // Parents come first, and no two siblings can each hold more than half.
  for (const ProfileNode& node : shader.tree) {
    if (node.parent != kNone && 2 * idle(node) > idle(shader.tree[0])) found = &node;
  }
  return found;
}

std::string lanes_sentence(const ShaderProfile& shader, double use) {
  constexpr double kWellUsed = 0.9;
  std::string text = percent(use, 1) + " of lanes are active";
  const ProfileNode* node = use < kWellUsed ? idlest_node(shader) : nullptr;
  if (node != nullptr && node->total.lane_use() < use * kWellUsed)
    text += fmt::format("; in {}, {}", node->name, percent(node->total.lane_use().value_or(0), 1));
  return text + '.';
}

void write_savings(std::ostream& out, const ProfileResult& result, const ShaderProfile& shader,
                   size_t max_rows) {
  Table table({"<if it were free", "saving", "share", "spread", "<how", "<where", "<"});
  std::map<std::string, std::vector<std::string>> doubled, unmeasured;
  size_t rows = 0;
  for (const Saving& saving : shader.savings) {
    if (!saving.method) unmeasured[saving.reason].push_back(saving.name);
    if (!saving.method || (++rows > max_rows && saving.kind != Saving::Kind::Range)) continue;
    const bool is_doubled = saving.method == SavingMethod::Doubled;
    if (is_doubled) doubled[saving.reason].push_back(saving.name);
    table.add({saving.name, duration(result.time_saved(saving).value_or(0)),
               percent(saving.share, 1), percent(saving.spread, 1),
               std::string(kSavingMethodNames[static_cast<size_t>(*saving.method)]),
               place_text(shader.source, saving.location),
               saving.kind >= Saving::Kind::Loop ? excerpt(shader.source, saving.location) : ""});
  }
  if (rows > 0) {
    table.write(out << '\n');
    out << kSavingsNeedNotAddUp << '\n';
  }
  const auto list = [&](const char* heading, const auto& reasons) {
    if (!reasons.empty()) out << heading << '\n';
    for (const auto& [reason, names] : reasons)
      out << "  " << printable(fmt::format("{}: {}", fmt::join(names, ", "), reason)) << '\n';
  };
  list("A doubled part ran twice, which gives an upper estimate. Why it was not skipped:", doubled);
  list("Not measured:", unmeasured);
}

}  // namespace

std::string place_text(const Source& source, Location at) {
  return at.known() ? fmt::format("{}:{}", source.file_name(at), at.line) : "";
}

std::string excerpt(const Source& source, Location at) {
  constexpr size_t kLength = 60;
  return std::string(without_indent(source.text(at)).substr(0, kLength));
}

std::string saving_text(const ProfileResult& result, const Saving& saving) {
  return fmt::format("{}{} ({})", saving.method == SavingMethod::Doubled ? "up to " : "",
                     duration(result.time_saved(saving).value_or(0)), percent(saving.share, 1));
}

std::vector<std::string> causes_of(const ShaderProfile& shader) {
  std::vector<std::string> causes;
  if (const auto use = shader.tree.empty() ? std::nullopt : shader.tree[0].total.lane_use())
    causes.push_back(lanes_sentence(shader, *use));
  if (shader.helper_share)
    causes.push_back(percent(*shader.helper_share, 1) +
                     " of lanes are helpers, which fill the quads at the edges of triangles.");
  if (shader.overdraw)
    causes.push_back(
        fmt::format("Each pixel that it covers is shaded {:.2f} times.", *shader.overdraw));
  std::vector<std::string> figures;
  for (const DriverStatistic& each : shader.statistics) {
    if (is_telling(each)) figures.push_back(fmt::format("{} {:g}", each.name, each.value));
  }
  if (!figures.empty())
    causes.push_back(fmt::format("The driver says: {}.", fmt::join(figures, ", ")));
  for (const LineCost& line : shader.lines) {
    if (!line.has_uniform_reads && !line.has_uniform_value) continue;
    causes.push_back(fmt::format(
        "{} {} the same in every invocation: {}", place_text(shader.source, line.location),
        line.has_uniform_value ? "computes" : "reads", excerpt(shader.source, line.location)));
  }
  return causes;
}

void write_advice(std::ostream& out, const ProfileResult& result, const ShaderProfile& shader,
                  size_t max_rows) {
  write_savings(out, result, shader, max_rows);
  const std::vector<std::string> causes = causes_of(shader);
  if (!causes.empty()) out << '\n';
  for (const std::string& cause : causes) out << printable(cause) << '\n';
}

}  // namespace shaderprobe
