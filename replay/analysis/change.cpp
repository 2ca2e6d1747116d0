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
std::vector<ShaderEdit> unedited_texts(Session& session, const std::vector<ShaderEdit>& edits,
                                       uint32_t event) {
  std::vector<ShaderEdit> texts;
  for (const ShaderEdit& given : edits) {
    const ShaderEdit edit = resolved(session, given);
    const ShaderEvent& work = session.work(edit.event.value_or(event));
    if (session.device().caps.glsl_version != 0 || work.use_of(edit.stage) == nullptr) continue;
    const Source& source = session.shader(work, edit.stage).source().source;
    const SourceFile* file = main_file(source);
    if (file != nullptr && was_edited_into(*file, edit.source.text))
      texts.push_back({edit.stage, glsl_of(source), work.event.id});
  }
  return texts;
}

}  // namespace

Change measure_change(Session& session, uint32_t event, const std::vector<ShaderEdit>& edits,
                      std::optional<uint32_t> target) {
  Change change;
  const auto measure_cost = [&](EventOutcome& outcome) {
    const Ranking ranking = run(session, RankingRequest{.event = event});
    outcome.instructions = ranking.events.at(0).instructions;
    outcome.time = ranking.events[0].time;
    change.is_cut |= !ranking.info.is_complete();
  };
  apply_edits(session, edits);
  const std::vector<Replacement> edited = session.replacements();

  session.replace({});
  measure_cost(change.before);
  change.before.picture = session.target(event, target);
  try {
    const uint64_t captured = change.before.instructions;
    apply_edits(session, unedited_texts(session, edits, event));
    if (!session.replacements().empty()) measure_cost(change.before);
    change.is_recompiled = change.before.instructions != captured;
  } catch (const InputError&) {
    // The edit has mended a text that does not compile, so only the captured module is left.
  }

  session.replace(edited);
  measure_cost(change.after);
  change.after.picture = session.target(event, target);
  return change;
}

std::optional<uint64_t> Change::changed_pixels() const {
  if (!before.picture || !after.picture) return std::nullopt;
  const Image& old = *before.picture;
  const Image& now = *after.picture;
  uint64_t count = 0;
  for (size_t i = 0; i < old.texels.size(); ++i) {
    using Bits = std::array<uint32_t, 4>;
    const bool same = old.integers.empty() ? std::bit_cast<Bits>(old.texels[i]) ==
                                                 std::bit_cast<Bits>(now.texels.at(i))
                                           : old.integers[i] == now.integers.at(i);
    count += same ? 0 : 1;
  }
  return count;
}

}  // namespace shaderprobe
