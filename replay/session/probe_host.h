#pragma once

#include "instrument/profile/calibration.h"
#include "replay/compiler/compiler.h"
#include "replay/session/event.h"
#include "replay/session/shader.h"
#include "replay/session/worker.h"

namespace shaderprobe {

/// What setting up probes and reading their records need, of a replay and of a live run alike.
class ProbeHost {
 public:
  ProbeHost(const ProbeHost&) = delete;
  virtual ~ProbeHost() = default;

  const layer::DeviceReport& device() const { return device_; }
  /// The most that a request's total_words() may be.
  uint64_t buffer_limit() const { return device_.can.max_buffer_words; }
  /// Throws InputError if the event has no such stage.
  Shader& shader(const Work& work, Stage stage);
  /// Throws UnreadableShader.
  Shader& shader(const layer::ShaderUse& use);
  /// How many are held in memory.
  size_t shader_count() const { return shaders_.size(); }
  Compiler& compiler() { return compiler_; }
  /// For StageHeader::flipped_rows. Nothing where fragments always count from the top.
  virtual std::optional<uint32_t> flipped_rows(const Work&, const Shader&) const { return {}; }
  /// From the data of the last request.
  virtual layer::Words read(std::vector<layer::Range> ranges) = 0;

 protected:
  ProbeHost(std::vector<std::filesystem::path> source_directories, const WorkerOptions& options)
      : compiler_(options.timeout, options.cancel),
        source_directories_(std::move(source_directories)) {}

  /// Any Shader of that module, and all that was made from it, is gone.
  void forget_shaders(uint64_t module);
  virtual spirv::Words code_of(const layer::ShaderUse& use) = 0;
  /// Throws ReplayError unless there are as many words as `ranges` ask for.
  static layer::Words as_asked(layer::Words words, const std::vector<layer::Range>& ranges);
  bool has_clock(Clock clock) const {
    return clock == Clock::Device ? device_.can.device_clock : device_.can.subgroup_clock;
  }

  layer::DeviceReport device_;
  Compiler compiler_;

 private:
  std::vector<std::filesystem::path> source_directories_;
  std::map<std::tuple<uint64_t, Stage, std::string>, Shader> shaders_;
  /// Why a shader cannot be read, since finding out again would be slow.
  std::map<std::tuple<uint64_t, Stage, std::string>, std::string> unreadable_;
};

/// Throws ShaderRefused if the layer knows no shader of the event.
void require_shaders(const Work& work);

/// The event with that id, if it runs shaders. Otherwise throws InputError, which names its
/// neighbours. `whole` is what holds the events, as in "the capture".
const Event& find_event(const std::vector<Event>& events, uint32_t id, const std::string& whole);

}  // namespace shaderprobe
