#include "replay/target/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "replay/error.h"

namespace shaderprobe {
namespace {

std::string nearest_events(const std::vector<Event>& events, uint32_t id,
                           const std::string& whole) {
  std::string before;
  for (const Event& event : events) {
    if (!event.runs_shaders()) continue;
    if (event.id > id) {
      return before.empty()
                 ? fmt::format("the first draw or dispatch is {}", event.id)
                 : fmt::format("the nearest draws or dispatches are {} and {}", before, event.id);
    }
    before = std::to_string(event.id);
  }
  return before.empty() ? whole + " has no draw or dispatch"
                        : "the last draw or dispatch is " + before;
}

}  // namespace

const Event* event_with_id(const std::vector<Event>& events, uint32_t id) {
  // A long frame asks for each of its events, and a saved list need not be in order.
  auto found = std::ranges::lower_bound(events, id, {}, &Event::id);
  if (found == events.end() || found->id != id) found = std::ranges::find(events, id, &Event::id);
  return found == events.end() ? nullptr : &*found;
}

const Event& find_event(const std::vector<Event>& events, uint32_t id, const std::string& whole) {
  const Event* found = event_with_id(events, id);
  if (found != nullptr && found->runs_shaders()) return *found;
  const std::string problem = found != nullptr ? "is " + found->name + ", not a draw or a dispatch"
                              : events.empty() || id > events.back().id
                                  ? "does not exist"
                                  : "is not a draw or a dispatch";
  throw InputError(fmt::format("event {} {}; {}", id, problem, nearest_events(events, id, whole)));
}

Records Target::read_records(const std::vector<WordRange>& ranges, uint32_t start) {
  std::vector<layer::Range> moved;
  uint64_t asked = 0;
  for (const WordRange& range : ranges) {
    if (range.words != 0) moved.push_back({start + range.offset, range.words});
    asked += range.words;
  }
  layer::Words words = moved.empty() ? layer::Words() : read_words(moved);
  if (words.size() == asked) return {ranges, std::move(words)};
  throw ReplayError(fmt::format("the layer sent {} words of records, not {}", words.size(), asked));
}

Shader& Target::shader(const ShaderEvent& work, Stage stage) {
  if (const layer::ShaderUse* use = work.use_of(stage)) return shader(*use);
  require_shaders(work);
  std::string has;
  for (const layer::ShaderUse& other : work.pipeline.shaders) {
    if (&other == work.use_of(other.stage))
      has += (has.empty() ? "; it has " : ", ") + std::string(name_of(other.stage));
  }
  throw InputError(fmt::format("event {} has no {} shader{}", work.event.id, name_of(stage), has));
}

Shader& Target::shader(const layer::ShaderUse& use) {
  const std::tuple key(use.module, use.stage, use.entry);
  if (const auto found = shaders_.find(key); found != shaders_.end()) return found->second;
  if (const auto found = unreadable_.find(key); found != unreadable_.end())
    throw UnreadableShader(found->second);
  const SourceOptions options{
      .directories = source_directories_,
      .write_glsl = [this](const GlslRequest& request) { return compiler_.write_glsl(request); }};
  try {
    return shaders_.try_emplace(key, code_of(use), use.stage, use.entry, options).first->second;
  } catch (const InputError& error) {
    throw UnreadableShader(unreadable_[key] = error.what());
  }
}

void Target::forget_shaders(uint64_t module) {
  const auto is_its = [module](const auto& entry) { return std::get<0>(entry.first) == module; };
  std::erase_if(shaders_, is_its);
  std::erase_if(unreadable_, is_its);
}

void require_shaders(const ShaderEvent& work) {
  if (!work.pipeline.refusal.empty()) throw ShaderRefused(work.pipeline.refusal);
  if (work.pipeline.shaders.empty())
    throw ShaderRefused("its shaders are not known, as with a program loaded from a binary");
}

}  // namespace shaderprobe
