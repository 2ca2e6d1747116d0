#include "replay/analysis/change.h"

#include <algorithm>
#include <bit>
#include <set>

#include "instrument/source/files.h"
#include "instrument/source/statements.h"
#include "replay/analysis/ranking.h"

namespace shaderprobe {
namespace {

/// Whether most of the file's statements are still in the text.
bool was_edited_into(const SourceFile& file, const std::string& text) {
  const std::vector<std::string> lines = split_lines(text);
  std::set<std::string_view> kept;
  for (const std::string& line : lines) kept.insert(code_of_line(line));
  size_t statements = 0, found = 0;
  for (const std::string& line : file.lines) {
    const std::string_view code = code_of_line(line);
    if (!code.ends_with(';')) continue;
    ++statements;
    found += kept.count(code);
  }
  return found * 2 > statements;
}

/// The captured shaders' own texts, for the edits that began as those. OpenGL compiles both alike.
/// `edited` starts with their replacements, which must not be in effect.
Edits unedited_texts(Session& session, const Edits& edits, const std::vector<Replacement>& edited) {
  Edits texts;
  for (size_t i = 0; i < edits.shaders.size() && session.device().caps.glsl_version == 0; ++i) {
    const ShaderEvent& work = session.work(edited[i].events.at(0));
    const Stage stage = edited[i].stage;
    const Source& source = session.shader(work, stage).source().source;
    const SourceFile* file = main_file(source);
    if (file != nullptr && was_edited_into(*file, edits.shaders[i].source.text))
      texts.shaders.push_back({stage, glsl_of(source), work.event.id});
  }
  return texts;
}

}  // namespace

Change measure_change(Session& session, std::optional<uint32_t> event, const Edits& edits,
                      std::optional<uint32_t> target) {
  Change change;
  const auto measure_cost = [&](EventOutcome& outcome) {
    const Ranking ranking = run(session, RankingRequest{.event = event});
    outcome.instructions = 0;
    outcome.time.reset();
    for (const EventCost& cost : ranking.events) {
      outcome.instructions += cost.instructions;
      if (cost.time) outcome.time = outcome.time.value_or(0) + *cost.time;
    }
    change.is_cut |= !ranking.info.is_complete();
  };
  std::optional<uint32_t> shown = event;
  for (const Event& each : session.events()) {
    if (!event && each.is_draw()) shown = each.id;
  }
  const auto picture = [&] { return shown ? session.target(*shown, target) : std::nullopt; };
  apply_edits(session, edits);
  const std::vector<Replacement> edited = session.replacements();

  session.replace({});
  measure_cost(change.before);
  change.before.picture = picture();
  try {
    const uint64_t captured = change.before.instructions;
    apply_edits(session, unedited_texts(session, edits, edited));
    if (!session.replacements().empty()) measure_cost(change.before);
    change.is_recompiled = change.before.instructions != captured;
  } catch (const InputError&) {
    // The edit has mended a text that does not compile, so only the captured module is left.
  }

  session.replace(edited);
  measure_cost(change.after);
  change.after.picture = picture();
  return change;
}

}  // namespace shaderprobe
