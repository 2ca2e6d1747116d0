#include "replay/session/shader.h"

#include "instrument/passes/runtime.h"
#include "instrument/spirv/validate.h"
#include "replay/error.h"
#include "replay/session/hash.h"

namespace shaderprobe {
namespace {

constexpr size_t kKeptForms = 16;

void check_probed(const spirv::Module& original, const spirv::Words& probed) {
  using Verdict = spirv::Validation::Verdict;
  const spirv::Validation result = spirv::validate(probed);
  // Programs do ship invalid shaders that their driver takes; those are tried as they are.
  if (result.verdict != Verdict::Valid &&
      spirv::validate(original.words()).verdict == Verdict::Valid) {
    throw ShaderRefused("the probes made a valid shader invalid, which is a bug in shaderprobe: " +
                        result.message);
  }
}

}  // namespace

Shader::Shader(spirv::Words words, Stage stage, const std::string& entry,
               SourceOptions source_options)
    : module_(std::move(words)),
      entry_(*chosen_entry_points(module_, {.entry = entry, .stage = stage})[0]),
      behaviour_(behaviour_of(module_, entry_)),
      source_options_(std::move(source_options)) {
  source_options_.text_for = &entry_;
}

const SourceMap& Shader::source() {
  if (!source_) source_ = map_source(module_, source_options_);
  return *source_;
}

const SourceMap& Shader::source_without_text() {
  if (!source_without_text_) source_without_text_ = map_source(module_);
  return *source_without_text_;
}

std::string Shader::file_name() {
  const SourceMap& map = source_without_text();
  if (map.source.origin > SourceOrigin::Lines) return {};
  return std::string(
      map.source.file_name(map.scope_of(*module_.function(entry_.function)).location));
}

const std::string& Shader::name() {
  if (name_.empty()) name_ = file_name();
  const spirv::Words& words = module_.words();
  if (name_.empty())
    name_ = Hash().add({reinterpret_cast<const char*>(words.data()), words.size() * 4}).text();
  return name_;
}

template <class Options, class Result, class Make>
std::shared_ptr<const Result> Shader::cached(Cache<Options, Result>& cache,
                                             const ProbeOptions& probe, const Options& options,
                                             Make make) {
  if (const auto found = cache.find({probe, options}); found != cache.end()) return found->second;
  auto result = std::make_shared<const Result>(make());
  check_probed(module_, result->words);
  if (cache.size() >= kKeptForms) cache.clear();
  return cache[{probe, options}] = std::move(result);
}

std::shared_ptr<const TraceModule> Shader::traced(const ProbeOptions& probe,
                                                  const TraceOptions& options) {
  return cached(traces_, probe, options,
                [&] { return instrument_trace(module_, source(), probe, options); });
}

std::shared_ptr<const ProfileModule> Shader::counted(const ProbeOptions& probe) {
  return cached(profiles_, probe, std::optional<ClockOptions>(),
                [&] { return instrument_counts(module_, source(), probe); });
}

std::shared_ptr<const ProfileModule> Shader::timed(const ProbeOptions& probe,
                                                   const ClockOptions& clock) {
  return cached(profiles_, probe, std::optional(clock),
                [&] { return instrument_times(module_, source(), probe, clock); });
}

std::shared_ptr<const ProfileModule> Shader::counted_and_timed(const ProbeOptions& probe,
                                                               const ClockOptions& clock) {
  return cached(counts_and_times_, probe, clock,
                [&] { return instrument_counts_and_times(module_, source(), probe, clock); });
}

std::shared_ptr<const ProfileModule> Shader::timed_whole(const ProbeOptions& probe,
                                                         const ClockOptions& clock) {
  return cached(whole_times_, probe, clock,
                [&] { return instrument_whole_time(module_, source(), probe, clock); });
}

std::shared_ptr<const HeatmapModule> Shader::heat(const ProbeOptions& probe,
                                                  const HeatmapOptions& options) {
  // Only a name that the user has read in the text can need it.
  const bool needs_names = !options.function.empty() || !probe.watched.empty();
  return cached(heatmaps_, probe, options, [&] {
    return instrument_heatmap(module_, needs_names ? source() : source_without_text(), probe,
                              options);
  });
}

std::shared_ptr<const PrintfModule> Shader::printing(const ProbeOptions& probe,
                                                     const std::optional<LogPoint>& point) {
  return cached(printfs_, probe, point,
                [&] { return instrument_printf(module_, source(), probe, point); });
}

std::shared_ptr<const WatchModule> Shader::watched(const ProbeOptions& probe,
                                                   const WatchOptions& options) {
  return cached(watches_, probe, options,
                [&] { return instrument_watch(module_, source(), probe, options); });
}

std::shared_ptr<const CheckModule> Shader::checked(const ProbeOptions& probe,
                                                   const CheckOptions& options) {
  return cached(checks_, probe, options,
                [&] { return instrument_check(module_, source(), probe, options); });
}

}  // namespace shaderprobe
