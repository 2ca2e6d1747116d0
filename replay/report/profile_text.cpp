#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ostream>

#include "replay/report/common.h"
#include "replay/report/profile_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

class ShaderWriter {
 public:
  ShaderWriter(std::ostream& out, const ProfileResult& result, const ShaderProfile& shader,
               size_t max_rows)
      : out_(out),
        result_(result),
        shader_(shader),
        max_rows_(max_rows),
        whole_(weight_of(result, shader.tree[0].total)) {}

  void functions() {
    Table table = cost_table("<function");
    for (size_t i = 0; i < std::min(max_rows_, shader_.functions.size()); ++i) {
      table.add(cost_row(shader_.functions[i], shader_.functions[i].name));
    }
    table.write(out_ << '\n');
    if (shader_.functions.size() > max_rows_) out_ << "... and more; --top shows them\n";
  }

  void tree() {
    if (shader_.tree.size() < 2) return;
    Table table = cost_table("<call tree");
    add_branch(table, 0, 0);
    table.write(out_ << '\n');
  }

  void divergence() {
    std::vector<BranchCounts> branches = shader_.branches;
    std::erase_if(branches,
                  [](const BranchCounts& branch) { return branch.divergent.value_or(0) == 0; });
    if (branches.empty()) return;
    std::ranges::stable_sort(branches, std::greater(), &BranchCounts::divergent);
    branches.resize(std::min(branches.size(), max_rows_));
    Table table({"<divergent branch", "hits", "taken", "divergent", "<"});
    for (const BranchCounts& branch : branches) {
      const auto share = [&](uint64_t part) {
        return percent(static_cast<double>(part), static_cast<double>(branch.hits));
      };
      const std::string_view text = without_indent(shader_.source.text(branch.location));
      table.add({place(branch.location), grouped(branch.hits),
                 branch.taken ? share(*branch.taken) : "-", share(*branch.divergent),
                 std::string(text.substr(0, 60))});
    }
    table.write(out_ << '\n');
  }

  void annotated_source() {
    std::map<Location, uint64_t> hits;
    for (const LineHits& line : shader_.lines) hits[line.location] = line.hits;
    for (uint32_t file = 0; file < shader_.source.files.size(); ++file) {
      const SourceFile& text = shader_.source.files[file];
      Table table({"hits", "line", "<" + printable(text.name)});
      for (uint32_t line = 1; line <= text.lines.size(); ++line) {
        const auto found = hits.find({file, line});
        table.add({found == hits.end() ? "" : grouped(found->second), std::to_string(line),
                   text.lines[line - 1]});
      }
      if (!text.lines.empty()) table.write(out_ << '\n');
    }
  }

 private:
  std::string place(Location at) const {
    return at.known() ? fmt::format("{}:{}", shader_.source.file_name(at), at.line) : "";
  }

  Table cost_table(const std::string& first) const {
    const std::string unit = result_.timings.empty() ? " instr." : " ticks";
    return Table({first, "calls", "total" + unit, "self" + unit, "average", "share", "self share",
                  "spread", "instr. share", "<where"});
  }

  std::vector<std::string> cost_row(const ProfileNode& node, const std::string& name) const {
    const double total = weight_of(result_, node.total);
    const double self = weight_of(result_, node.self);
    const double average = total / static_cast<double>(std::max<uint64_t>(node.calls, 1));
    const bool has_spread = !result_.timings.empty() && result_.timings[0].repeats > 1;
    const std::string instructions =
        percent(static_cast<double>(node.total.instructions),
                static_cast<double>(shader_.tree[0].total.instructions));
    if (result_.below_resolution(node)) {
      return {name, grouped(node.calls), "below resolution",  "", "", "", "",
              "",   instructions,        place(node.location)};
    }
    return {name,
            grouped(node.calls),
            grouped(std::llround(total)),
            grouped(std::llround(self)),
            average < 100 ? fmt::format("{:.1f}", average) : grouped(std::llround(average)),
            percent(total, whole_),
            percent(self, whole_),
            has_spread ? percent(node.total.on(result_.timings[0].clock).spread(), 1) : "-",
            instructions,
            place(node.location)};
  }

  /// Leaves out what is under a thousandth of the whole, where the tree is large.
  void add_branch(Table& table, uint32_t index, size_t depth) const {
    const ProfileNode& node = shader_.tree[index];
    if (shader_.tree.size() > 2 * max_rows_ && weight_of(result_, node.total) < whole_ / 1000)
      return;
    table.add(cost_row(node, std::string(2 * depth, ' ') + node.name));
    for (uint32_t child = index + 1; child < shader_.tree.size(); ++child) {
      if (shader_.tree[child].parent == index) add_branch(table, child, depth + 1);
    }
  }

  std::ostream& out_;
  const ProfileResult& result_;
  const ShaderProfile& shader_;
  size_t max_rows_;
  double whole_;
};

}  // namespace

double weight_of(const ProfileResult& result, const Cost& cost) {
  return result.timings.empty() ? static_cast<double>(cost.instructions)
                                : cost.on(result.timings[0].clock).mean();
}

void write_profile_text(std::ostream& out, const ProfileResult& result,
                        const ProfileTextOptions& options) {
  for (const ShaderProfile& shader : result.shaders) {
    out << fmt::format("== {} shader of event {}: {} invocations, {} instructions\n",
                       name_of(shader.stage), result.info.event.value_or(0),
                       grouped(shader.invocations),
                       grouped(shader.tree.empty() ? 0 : shader.tree[0].total.instructions));
    if (!shader.tree.empty()) {
      ShaderWriter writer(out, result, shader, options.max_rows);
      writer.functions();
      writer.tree();
      writer.divergence();
      if (options.annotate) writer.annotated_source();
    }
    out << '\n';
  }
  out << "Device: " << printable(result.info.device) << '\n';
  for (const Timing& timing : result.timings) {
    out << (&timing == result.timings.data() ? "Ticks are of the " : "With --json, also the ")
        << timing_line(timing) << ".\n";
  }
  out << fidelity_line(result.info.fidelity) << '\n';
}

}  // namespace shaderprobe
