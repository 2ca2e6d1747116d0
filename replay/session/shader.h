#pragma once

#include <map>
#include <memory>

#include "instrument/passes/check_pass.h"
#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/printf_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/passes/watch_pass.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe {

/// What a trace gives up, to leave the event's outputs alone.
struct TraceManner {
  bool recompute = false;
  bool skip_primitive = false;

  bool operator==(const TraceManner&) const = default;
};

/// One entry point of one module, with the probed forms of it that have been asked for.
class Shader {
 public:
  /// Throws InputError if `words` do not have that entry point.
  Shader(spirv::Words words, Stage stage, const std::string& entry, SourceOptions source_options);
  Shader(const Shader&) = delete;

  const spirv::Module& module() const { return module_; }
  const spirv::EntryPoint& entry() const { return entry_; }
  const spirv::Behaviour& behaviour() const { return behaviour_; }
  /// With text, which may take decompiling.
  const SourceMap& source();
  /// The file that it was compiled from, if it says so. Takes no decompiling.
  std::string file_name();
  /// That, or else a hash of its words. Baselines and budgets hold this name.
  const std::string& name();

  /// Once tracing directly has changed the outputs: the way that does not, or else the direct one.
  std::optional<TraceManner> trace_manner;

  // Each has been validated, so that a fault of ours cannot reach the driver.
  std::shared_ptr<const TraceModule> traced(const ProbeOptions& probe, const TraceOptions& options);
  std::shared_ptr<const ProfileModule> counted(const ProbeOptions& probe);
  std::shared_ptr<const ProfileModule> timed(const ProbeOptions& probe, const ClockOptions& clock);
  std::shared_ptr<const ProfileModule> counted_and_timed(const ProbeOptions& probe,
                                                         const ClockOptions& clock);
  std::shared_ptr<const ProfileModule> timed_whole(const ProbeOptions& probe,
                                                   const ClockOptions& clock);
  std::shared_ptr<const HeatmapModule> heat(const ProbeOptions& probe,
                                            const HeatmapOptions& options);
  std::shared_ptr<const PrintfModule> printing(const ProbeOptions& probe,
                                               const std::optional<LogPoint>& point);
  std::shared_ptr<const WatchModule> watched(const ProbeOptions& probe,
                                             const WatchOptions& options);
  std::shared_ptr<const CheckModule> checked(const ProbeOptions& probe,
                                             const CheckOptions& options);

 private:
  template <class Options, class Result>
  using Cache = std::map<std::pair<ProbeOptions, Options>, std::shared_ptr<const Result>>;

  template <class Options, class Result, class Make>
  std::shared_ptr<const Result> cached(Cache<Options, Result>& cache, const ProbeOptions& probe,
                                       const Options& options, Make make);
  const SourceMap& source_without_text();

  spirv::Module module_;
  const spirv::EntryPoint& entry_;
  spirv::Behaviour behaviour_;
  SourceOptions source_options_;
  std::string name_;
  std::optional<SourceMap> source_, source_without_text_;
  Cache<TraceOptions, TraceModule> traces_;
  Cache<std::optional<ClockOptions>, ProfileModule> profiles_;
  Cache<ClockOptions, ProfileModule> whole_times_, counts_and_times_;
  Cache<HeatmapOptions, HeatmapModule> heatmaps_;
  Cache<std::optional<LogPoint>, PrintfModule> printfs_;
  Cache<WatchOptions, WatchModule> watches_;
  Cache<CheckOptions, CheckModule> checks_;
};

}  // namespace shaderprobe
