#include "capture/opengl/programs.h"

#include <algorithm>
#include <set>

namespace shaderprobe::opengl {
namespace {

Stage stage_of(GLenum type) {
  const auto found = std::ranges::find(kStages, type, &StageNames::type);
  return found != kStages.end() ? found->stage : Stage::Mesh;
}

std::vector<Located> locations_in(GLuint program, Stage stage) {
  std::vector<Located> locations;
  if (stage != Stage::Vertex && stage != Stage::Fragment) return locations;
  for (const Resource& each :
       resources_of(program, stage == Stage::Vertex ? GL_PROGRAM_INPUT : GL_PROGRAM_OUTPUT)) {
    // The second source of a blend is bound when the variant is linked.
    if (each.get(GL_LOCATION) < 0 || (stage == Stage::Fragment && each.get(GL_LOCATION_INDEX) > 0))
      continue;
    locations.push_back(
        {each.name.substr(0, each.name.find('[')), static_cast<uint32_t>(each.get(GL_LOCATION))});
  }
  return locations;
}

/// Not 0, which the translation takes for a buffer of the program's own.
uint32_t free_binding(const Bound& bound) {
  std::set<GLint> used;
  for (const auto& [stage, program] : bound.programs) {
    for (const Resource& block : resources_of(program, GL_SHADER_STORAGE_BLOCK))
      used.insert(block.get(GL_BUFFER_BINDING));
  }
  for (GLint binding = 1; binding < integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS); ++binding) {
    if (!used.contains(binding)) return binding;
  }
  return layer::kNoSet;
}

}  // namespace

GLint Resource::get(GLenum property) const {
  GLint value = -1;
  gl.GetProgramResourceiv(program, kind, index, 1, &property, 1, nullptr, &value);
  return value;
}

std::vector<Resource> resources_of(GLuint program, GLenum kind) {
  GLint count = 0;
  gl.GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &count);
  std::vector<Resource> all;
  for (GLint index = 0; index < count; ++index) {
    Resource& each = all.emplace_back(Resource{program, kind, static_cast<GLuint>(index)});
    each.name.resize(std::max(each.get(GL_NAME_LENGTH), 1));
    gl.GetProgramResourceName(program, kind, index, static_cast<GLsizei>(each.name.size()), nullptr,
                              each.name.data());
    each.name.resize(std::strlen(each.name.c_str()));
  }
  return all;
}

bool is_linked(GLuint program) {
  GLint status = GL_FALSE;
  gl.GetProgramiv(program, GL_LINK_STATUS, &status);
  return status == GL_TRUE;
}

std::string log_of(GLuint program) {
  std::array<char, 4096> log{};
  gl.GetProgramInfoLog(program, log.size(), nullptr, log.data());
  return log.data();
}

Programs::Linked* Programs::start_record(GLuint program) {
  if (is_linked(program)) return &(linked_[program] = {++links_});
  link_error_ = log_of(program);
  return nullptr;
}

Programs::Sources Programs::attached_sources(GLuint program) {
  std::array<GLuint, 256> shaders{};
  GLsizei count = 0;
  gl.GetAttachedShaders(program, shaders.size(), &count, shaders.data());
  Sources sources;
  for (const GLuint shader : std::span(shaders.data(), count)) {
    GLint type = 0;
    GLint length = 0;
    gl.GetShaderiv(shader, GL_SHADER_TYPE, &type);
    gl.GetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &length);
    std::string source(length, '\0');
    gl.GetShaderSource(shader, length, &length, source.data());
    source.resize(length);
    sources[stage_of(type)].push_back(std::move(source));
  }
  return sources;
}

void Programs::note_link(GLuint program) {
  Sources sources = attached_sources(program);
  if (Linked* record = sources.empty() ? nullptr : start_record(program))
    record->sources = std::move(sources);
}

bool Programs::is_current(GLuint program) const {
  const auto known = linked_.find(program);
  const auto is_binary = [](const auto& stage) { return stage.second.at(0).empty(); };
  return known != linked_.end() && is_linked(program) &&
         std::ranges::none_of(known->second.sources, is_binary) &&
         known->second.sources == attached_sources(program);
}

void Programs::note_link(GLuint program, GLenum type, std::string source) {
  if (Linked* record = start_record(program)) record->sources[stage_of(type)] = {std::move(source)};
}

Bound Programs::bound(bool is_dispatch, bool has_geometry) const {
  const GLint current = integer(GL_CURRENT_PROGRAM);
  Bound found{current != 0 ? 0 : static_cast<GLuint>(integer(GL_PROGRAM_PIPELINE_BINDING))};
  for (const auto& [stage, type, bit] : kStages) {
    if ((stage == Stage::Compute) != is_dispatch || (runs_per_primitive(stage) && !has_geometry))
      continue;
    GLint program = current;
    if (found.pipeline != 0) gl.GetProgramPipelineiv(found.pipeline, type, &program);
    const auto known = linked_.find(program);
    if (known != linked_.end() && known->second.sources.contains(stage))
      found.programs[stage] = program;
  }
  return found;
}

uint64_t Programs::hash_of(GLuint program, Stage stage) {
  Linked& record = linked_.at(program);
  const auto [known, is_new] = record.hashes.try_emplace(stage);
  if (!is_new) return known->second;
  const ShaderText text{record.sources.at(stage), locations_in(program, stage)};
  const layer::Words words = pack(text);
  known->second = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(words.data()), words.size() * 4});
  texts_.emplace(known->second, text);
  return known->second;
}

std::multimap<uint64_t, GLuint> Programs::modules(const Bound& bound) {
  std::multimap<uint64_t, GLuint> found;
  for (const auto& [stage, program] : bound.programs)
    found.emplace(hash_of(program, stage), program);
  return found;
}

layer::PipelineReport Programs::describe(const Bound& bound, bool is_dispatch) {
  layer::PipelineReport report{.free_set = free_binding(bound)};
  for (const auto& [stage, program] : bound.programs)
    report.shaders.push_back({stage, hash_of(program, stage), "main"});
  if (!is_dispatch && integer(GL_SAMPLES) > 1) {
    report.samples = integer(GL_SAMPLES);
    GLfloat share = 0;
    gl.GetFloatv(GL_MIN_SAMPLE_SHADING_VALUE, &share);
    const auto samples = static_cast<float>(report.samples);
    report.sample_shading = gl.IsEnabled(GL_SAMPLE_SHADING) != 0 && share * samples > samples - 1;
    report.alpha_to_coverage = gl.IsEnabled(GL_SAMPLE_ALPHA_TO_COVERAGE) != 0;
  }
  layer::Encoder key;
  report.id = ids_.try_emplace((key << report).bytes(), ids_.size() + 1).first->second;
  return report;
}

layer::Words Programs::code(uint64_t hash) const {
  const auto found = texts_.find(hash);
  if (found == texts_.end() || found->second.sources.at(0).empty())
    throw std::runtime_error("a shader was given to OpenGL as a binary, without its GLSL");
  ShaderText text = found->second;
  text.link_error = link_error_;
  return pack(text);
}

}  // namespace shaderprobe::opengl
