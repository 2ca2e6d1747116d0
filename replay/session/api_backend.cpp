#include "replay/session/api_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "capture/opengl/control.h"
#include "instrument/compile/opengl.h"

namespace shaderprobe {
namespace {

constexpr size_t kKeptTexts = 256;

std::string_view bytes_of(const layer::Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

/// OpenGL's shaders have no file names. This one stays the same from one capture to the next.
std::string file_name(Stage stage, const std::string& text) {
  static const std::map<Stage, const char*> extensions = {
      {Stage::Vertex, "vert"},   {Stage::TessControl, "tesc"}, {Stage::TessEval, "tese"},
      {Stage::Geometry, "geom"}, {Stage::Fragment, "frag"},    {Stage::Compute, "comp"}};
  return fmt::format("{:08x}.{}", static_cast<uint32_t>(std::hash<std::string>()(text)),
                     extensions.at(stage));
}

class OpenGl : public ApiBackend {
 public:
  OpenGl(const layer::Capabilities& caps, Compiler& compiler,
         DriverQuestions::Compiles driver_compiles)
      : compiler_(compiler),
        driver_(std::move(driver_compiles)),
        is_es_(caps.is_es),
        version_(caps.glsl_version) {}

  spirv::Words to_spirv(const layer::ShaderUse& use, layer::Words stored) override {
    const opengl::ShaderText text = opengl::unpack(stored);
    OpenGlStage stage{.stage = use.stage, .is_es = is_es_};
    for (const std::string& source : text.sources) {
      stage.sources.push_back({file_name(use.stage, source), source});
      stage.names.merge(driver_.names_in(use.stage, source));
    }
    for (const auto& [name, location] : text.locations) stage.locations[name] = location;
    try {
      OpenGlModule module = compiler_.from_opengl(stage);
      notes_[use.module] = std::move(module.notes);
      return std::move(module.words);
    } catch (const CompileError& error) {
      throw UnreadableShader(fmt::format("glslang cannot convert the {} shader: {}",
                                         name_of(use.stage), error.what()));
    }
  }

  void forget(uint64_t module) override { notes_.erase(module); }

  /// The stages without probes are converted too: names must match, and on ES versions.
  void translate(layer::ReplayPlan& plan, const ShaderEvents& works, Target& target) override {
    std::map<uint64_t, const layer::PipelineReport*> pipelines;
    for (const ShaderEvent* work : works) pipelines[work->pipeline.id] = &work->pipeline;
    for (layer::Variant& variant : plan.variants) {
      const std::vector<layer::Swap> probed = std::exchange(variant.swaps, {});
      for (const layer::ShaderUse& use : pipelines.at(variant.pipeline)->shaders) {
        const spirv::Words& plain = target.shader(use).module().words();
        const auto swap = std::ranges::find(probed, use.stage, &layer::Swap::stage);
        variant.swaps.push_back({use.stage, text_of(swap != probed.end() ? swap->words : plain,
                                                    notes_.at(use.module))});
        variant.key = variant.key * 0x9E3779B97F4A7C15 + use.module;
      }
    }
  }

  layer::Words translate_job(spirv::Words shader) override { return text_of(shader, {}); }

  std::optional<uint32_t> flipped_rows(const ShaderEvent& work,
                                       const Shader& shader) const override {
    const layer::Surface& surface = work.command.target;
    const bool counts_backwards =
        shader.module().execution_mode(shader.entry(), spv::ExecutionMode::OriginUpperLeft) !=
        nullptr;
    return surface.is_bottom_up != counts_backwards ? surface.height : 0;
  }

  std::optional<layer::Words> as_replacement(const GlslSource& source, Stage stage) override {
    if (source.text.find('\0') != std::string::npos)
      throw InputError(source.name + " is no GLSL, which is all that OpenGL takes");
    compiler_.from_opengl({{source}, stage, is_es_, driver_.names_in(stage, source.text)});
    constexpr uint32_t kLineEnds = 0x0A0A0A0A;
    layer::Words words(source.text.size() / 4 + 1, kLineEnds);
    std::memcpy(words.data(), source.text.data(), source.text.size());
    return words;
  }

  /// If the new program does not link, RenderDoc keeps the old one and says nothing.
  void check_replaced(const std::string& name, const layer::Words& replacement,
                      const std::function<layer::Words()>& stored) const override {
    const opengl::ShaderText text = opengl::unpack(stored());
    if (std::ranges::count(text.sources, bytes_of(replacement)) != 0) return;
    throw InputError(fmt::format("the program does not link with {}: {}", name, text.link_error));
  }

 private:
  layer::Words text_of(const spirv::Words& words, const OpenGlNotes& notes) {
    const size_t key = std::hash<std::string_view>()(bytes_of(words));
    if (const auto known = texts_.find(key); known != texts_.end()) return known->second;
    layer::Words text = opengl::pack({{compiler_.to_opengl(words, notes, is_es_, version_)}});
    if (texts_.size() >= kKeptTexts) texts_.clear();
    return texts_[key] = std::move(text);
  }

  Compiler& compiler_;
  DriverQuestions driver_;
  bool is_es_;
  uint32_t version_;
  std::map<uint64_t, OpenGlNotes> notes_;
  std::map<size_t, layer::Words> texts_;
};

}  // namespace

std::unique_ptr<ApiBackend> ApiBackend::of(const layer::DeviceReport& device, Compiler& compiler,
                                           DriverQuestions::Compiles driver_compiles) {
  if (device.caps.glsl_version == 0) return std::make_unique<ApiBackend>();
  return std::make_unique<OpenGl>(device.caps, compiler, std::move(driver_compiles));
}

}  // namespace shaderprobe
