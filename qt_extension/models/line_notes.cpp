#include "qt_extension/models/line_notes.h"

#include <QRegularExpression>

#include "qt_extension/models/text.h"
#include "replay/report/advice_text.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {

std::map<uint32_t, LineNote> cost_notes(const ProfileResult& result, const ShaderProfile& shader,
                                        uint32_t file) {
  std::map<uint32_t, LineNote> notes;
  if (shader.tree.empty()) return notes;
  const auto all = static_cast<double>(shader.tree[0].total.instructions);
  for (const LineCost& line : shader.lines) {
    if (line.location.file != file || line.hits == 0) continue;
    const auto instructions = static_cast<double>(line.cost.instructions);
    const Saving* saving = shader.saving_of(line.location);
    QStringList parts;
    const auto add_reads = [&](uint64_t count, const char* what) {
      if (count > 0) parts << text_of(short_number(static_cast<double>(count))) + what;
    };
    if (saving != nullptr) parts << "saves " + text_of(saving_text(result, *saving));
    parts << text_of(percent(instructions, all)) + " instr.";
    add_reads(line.texture_reads, " texture reads");
    add_reads(line.buffer_reads, " buffer reads");
    if (const std::optional<double> use = line.cost.lane_use(); use && *use < 0.9)
      parts << text_of(percent(*use, 1)) + " of lanes";
    notes[line.location.line] = {.values = parts.join(", "),
                                 .faint = saving == nullptr && instructions < all / 100};
  }
  return notes;
}

std::set<uint32_t> inactive_lines(const std::vector<std::string>& text,
                                  const std::set<uint32_t>& compiled) {
  static const QRegularExpression directive(R"(^\s*#\s*(if|el|endif))");
  static const QRegularExpression statement(
      R"(^(?!\s*(#|//|const\b|layout\b)).*(=|\breturn\b|\bdiscard\b).*;)");
  struct Branch {
    uint32_t start = 0;
    bool has_statement = false;
  };
  std::vector<Branch> open;
  std::set<uint32_t> inactive;
  for (uint32_t line = 1; line <= text.size(); ++line) {
    const QString own = QString::fromStdString(text[line - 1]);
    if (own.contains(statement)) {
      for (Branch& branch : open) branch.has_statement = true;
    }
    const QString word = directive.match(own).captured(1);
    if ((word == "el" || word == "endif") && !open.empty()) {
      const auto next = compiled.upper_bound(open.back().start);
      const bool is_inactive =
          open.back().has_statement && (next == compiled.end() || *next >= line);
      for (uint32_t inner = open.back().start + 1; is_inactive && inner < line; ++inner)
        inactive.insert(inner);
      open.pop_back();
    }
    if (word == "if" || word == "el") open.push_back({line});
  }
  return inactive;
}

}  // namespace shaderprobe::ui
