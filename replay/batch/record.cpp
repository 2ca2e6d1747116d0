#include "replay/batch/record.h"

#include <fmt/format.h>

#include "instrument/profile/saving.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {

const ShaderRecord* EventRecord::shader(Stage stage) const {
  if (std::ranges::count(shaders, stage, &ShaderRecord::stage) != 1) return nullptr;
  return &*std::ranges::find(shaders, stage, &ShaderRecord::stage);
}

const ShaderRecord* EventRecord::counterpart(const ShaderRecord& other) const {
  for (const ShaderRecord& own : shaders) {
    if (own.stage == other.stage && own.name == other.name) return &own;
  }
  return shader(other.stage);
}

std::string EventRecord::saving_text(const CodeCost& code) const {
  if (!code.saving || !gpu_ms) return {};
  const bool is_doubled =
      code.saving_method == kSavingMethodNames[static_cast<size_t>(SavingMethod::Doubled)];
  return fmt::format("{}{} ({})", is_doubled ? "up to " : "",
                     duration(*code.saving * *gpu_ms * 1e6), percent(*code.saving, 1));
}

const ShaderRecord* EventRecord::costliest_shader() const {
  const auto found = std::ranges::max_element(shaders, {}, &ShaderRecord::instructions);
  return found == shaders.end() ? nullptr : &*found;
}

void Record::set_source(const std::string& file, const std::string& member_name) {
  path = file;
  member = member_name;
  std::string pattern;
  for (const char letter : member) {
    // unzip takes a name as a pattern.
    if (lower_case(path).ends_with(".zip") &&
        std::string_view("*?[\\").find(letter) != pattern.npos)
      pattern += '\\';
    pattern += letter;
  }
  shell_path = shell_word(path);
  shell_member = member.empty() ? "" : shell_word(pattern);
}

std::vector<std::string> Record::problems() const {
  if (!measured) return {error};
  std::vector<std::string> lines = describe_skipped(measured->info.skipped);
  add_warnings(lines, warnings_of(Fidelity{.cut_events = measured->info.fidelity.cut_events}));
  return lines;
}

std::string describe(const Regression& regression) {
  if (!regression.event) return regression.text;
  std::string text = fmt::format("event {}", *regression.event);
  if (!regression.marker.empty()) text += " (" + regression.marker + ")";
  if (regression.function) text += ", " + *regression.function;
  if (const auto& place = regression.place)
    text += fmt::format(" at {}:{}", place->file, place->line);
  return text + ": " + regression.text;
}

}  // namespace shaderprobe::batch
