#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ostream>

#include "replay/report/advice_text.h"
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

      table.add({place(branch.location), grouped(branch.hits),
                 branch.taken ? share(*branch.taken) : "-", share(*branch.divergent),
                 excerpt(shader_.source, branch.location)});
    }
    table.write(out_ << '\n');
  }

  void costliest_lines() {
    constexpr size_t kUsualRows = 10;
    std::vector<LineCost> lines = shader_.lines;
    std::erase_if(lines, [](const LineCost& line) { return line.cost.instructions == 0; });
    std::ranges::stable_sort(lines, std::greater(), [](const LineCost& line) {
      return std::max(line.cost.instructions, line.cost.lanes);
    });
    lines.resize(std::min(lines.size(),
                          max_rows_ == ProfileTextOptions().max_rows ? kUsualRows : max_rows_));
    Table table = line_table("<where", "<");
    for (const LineCost& line : lines)
      table.add(line_row(&line, place(line.location), excerpt(shader_.source, line.location)));
    if (!lines.empty()) table.write(out_ << '\n');
  }

  void annotated_source() {
    std::map<Location, const LineCost*> costs;
    for (const LineCost& line : shader_.lines) costs[line.location] = &line;
    for (uint32_t file = 0; file < shader_.source.files.size(); ++file) {
      const SourceFile& text = shader_.source.files[file];
      Table table = line_table("line", "<" + printable(text.name));
      for (uint32_t line = 1; line <= text.lines.size(); ++line)
        table.add(line_row(costs[{file, line}], std::to_string(line), text.lines[line - 1]));
      if (!text.lines.empty()) table.write(out_ << '\n');
    }
  }

 private:
  std::string place(Location at) const { return place_text(shader_.source, at); }

  static std::string lane_text(const Cost& cost) {
    return percent(static_cast<double>(cost.instructions), static_cast<double>(cost.lanes));
  }

  Table line_table(const std::string& where, const std::string& text) const {
    std::vector<std::string> headings = {"instr.", "textures", "buffers", "lanes",
                                         "hits",   where,      text};
    if (!shader_.savings.empty()) headings.insert(headings.begin(), "saving");
    return Table(headings);
  }

  /// `line` is null if it has no code.
  std::vector<std::string> line_row(const LineCost* line, const std::string& where,
                                    const std::string& text) const {
    const auto count = [](uint64_t number) { return number == 0 ? "" : grouped(number); };
    std::vector<std::string> row = {"", "", "", "", line != nullptr ? "0" : "", where, text};
    if (line != nullptr && line->hits > 0) {
      row = {percent(static_cast<double>(line->cost.instructions),
                     static_cast<double>(shader_.tree[0].total.instructions)),
             count(line->texture_reads),
             count(line->buffer_reads),
             lane_text(line->cost),
             grouped(line->hits),
             where,
             text};
    }
    const Saving* saving = line != nullptr ? shader_.saving_of(line->location) : nullptr;
    if (!shader_.savings.empty())
      row.insert(row.begin(), saving != nullptr ? percent(saving->share, 1) : "");
    return row;
  }

  Table cost_table(const std::string& first) const {
    if (result_.timings.empty())
      return Table({first, "calls", "total instr.", "self instr.", "average", "share", "self share",
                    "lanes", "<where"});
    return Table({first, "calls", "total ticks", "self ticks", "average", "share", "self share",
                  "spread", "instr. share", "lanes", "<where"});
  }

  std::vector<std::string> cost_row(const ProfileNode& node, const std::string& name) const {
    const double total = weight_of(result_, node.total);
    const double self = weight_of(result_, node.self);
    const double average = total / static_cast<double>(std::max<uint64_t>(node.calls, 1));
    std::vector<std::string> row = {
        name,
        grouped(node.calls),
        grouped(std::llround(total)),
        grouped(std::llround(self)),
        average < 100 ? fmt::format("{:.1f}", average) : grouped(std::llround(average)),
        percent(total, whole_),
        percent(self, whole_)};
    if (!result_.timings.empty()) {
      const Timing& timing = result_.timings[0];
      row.push_back(timing.repeats > 1 ? percent(node.total.on(timing.clock).spread(), 1) : "-");
      if (result_.below_resolution(node))
        row = {name, row[1], "below resolution", "", "", "", "", ""};
      row.push_back(percent(static_cast<double>(node.total.instructions),
                            static_cast<double>(shader_.tree[0].total.instructions)));
    }
    row.insert(row.end(), {lane_text(node.total), place(node.location)});
    return row;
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
    out << fmt::format("== {} shader of event {}: {} invocations, {} instructions{}\n",
                       name_of(shader.stage), result.info.event.value_or(0),
                       grouped(shader.invocations),
                       grouped(shader.tree.empty() ? 0 : shader.tree[0].total.instructions),
                       result.gpu_time ? "; the event takes " + duration(*result.gpu_time) : "");
    if (!shader.tree.empty()) {
      ShaderWriter writer(out, result, shader, options.max_rows);
      write_advice(out, result, shader, options.max_rows);
      writer.functions();
      writer.tree();
      writer.costliest_lines();
      writer.divergence();
      if (options.annotate) writer.annotated_source();
    }
    out << '\n';
  }
  out << "Device: " << printable(result.info.device) << '\n';
  if (result.is_on_cpu) {
    out << "It runs on a CPU, so its times say nothing of a GPU's"
        << (result.timings.empty() && !result.gpu_time
                ? "; --clock and --savings show them anyway.\n"
                : ".\n");
  }
  for (const Timing& timing : result.timings) {
    out << (&timing == result.timings.data() ? "Ticks are of the " : "With --json, also the ")
        << timing_line(timing) << ".\n";
  }
  out << fidelity_line(result.info.fidelity) << '\n';
}

}  // namespace shaderprobe
