#pragma once

#include <functional>
#include <optional>

#include "capture/opengl/records.h"

#include "capture/opengl/variant.h"

namespace shaderprobe::opengl {

/// Carries out the session's plans, as layer::Device does for Vulkan.
class Device {
 public:
  Context context;
  Programs programs;

  /// Throws std::runtime_error.
  void answer(layer::Decoder& request, layer::Encoder& reply);

  /// RenderDoc announces each part of a replay with a debug message.
  void see_message(std::string_view message);
  void enter_group(std::string_view name);
  void leave_group();

  /// Issues `count` draws of a multi-draw, from `first` on. Other commands ignore the two.
  using Issue = std::function<void(uint32_t first, uint32_t count)>;
  void run(const layer::Command& command, const Issue& issue);

 private:
  struct Queries {
    size_t command;
    std::array<GLuint, 2> times{};
    GLuint samples = 0;
  };

  /// We are inside RenderDoc's call, so the session hears of an error when it collects.
  void attempt(const std::function<void()>& work);
  void run_as_planned(layer::Command command, const Issue& issue);
  layer::ReplayReport collect();
  /// One workgroup, with the record buffer at binding 0.
  void run_own(const Program& program);
  layer::Words run_job(const layer::Job& job);
  double spin(const layer::Words& shader);
  void measure(const std::function<void()>& work);
  void read_queries();
  std::map<GLuint, GLuint> stand_ins(const Bound& bound, uint32_t index);
  void run_probed(const Bound& bound, uint32_t binding, const layer::Probe& probe,
                  const Issue& issue);

  Records records_;
  std::optional<Program> spinner_;
  /// By the original program, whether it is part of a pipeline, and the variant's key.
  std::map<std::tuple<GLuint, bool, uint64_t>, Variant> variants_;

  std::vector<UniformOverride> overrides_;
  std::optional<layer::ReplayPlan> plan_;
  bool in_phase_ = false;
  /// How deep we are in a debug group whose draws are RenderDoc's own.
  uint32_t own_depth_ = 0;
  layer::ReplayReport report_;
  std::map<uint64_t, layer::PipelineReport> used_;
  std::set<std::string> uncaptured_;
  std::vector<Queries> queries_;
  std::string error_;
};

}  // namespace shaderprobe::opengl
