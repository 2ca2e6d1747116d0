#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/check/check_pass.h"
#include "instrument/check/loop_guard.h"
#include "instrument/compile/apply_settings.h"
#include "instrument/compile/interface.h"
#include "instrument/passes/fingerprint_pass.h"
#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/lanes_pass.h"
#include "instrument/passes/printf_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/passes/runtime.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/passes/watch_pass.h"
#include "instrument/profile/table_json.h"
#include "instrument/savings/savings_pass.h"
#include "instrument/savings/skip_safety.h"
#include "instrument/trace/trace_json.h"
#include "replay/target/shader.h"
#include "tests/fuzz/readers.h"

namespace shaderprobe::fuzz {
namespace {

void trace(const spirv::Module& module, const SourceMap& source, const ProbeOptions& probe) {
  std::ostringstream out;
  write_site_table_json(out, instrument_trace(module, source, probe).table, {{"format", 1}});
}

/// Skips or doubles a stretch of code from a place that `choice` picks, if that is allowed.
void experiment(const spirv::Module& module, const SourceMap& source,
                const spirv::EntryPoint& entry, uint32_t choice) {
  const uint32_t first = module.functions_start() + choice % 256;
  CodeSpans spans;
  for (const spirv::Function* function : module.reachable_from({entry.function})) {
    const auto is_wanted = [&](uint32_t position) { return position - first < choice / 256; };
    std::ranges::copy(find_spans(module, *function, is_wanted), std::back_inserter(spans));
  }
  std::ranges::sort(spans);
  Experiments experiments;
  if (judge_doubling(module, entry.stage, spans).empty())
    experiments.list.push_back({spans, SavingMethod::Doubled});
  if (judge_skipping(module, entry, spans, std::vector(module.size(), true)).hazard.empty())
    experiments.list.push_back({spans, SavingMethod::Skipped});
  instrument_experiments(module, source, {.entry = entry.name, .stage = entry.stage}, experiments);
}

CheckOptions every_check(const spirv::Module& module, uint32_t choice) {
  CheckOptions options{.step = static_cast<CheckOptions::Step>((choice >> 16) % 3),
                       .kinds = {Fault::Nan, Fault::OutOfBounds, Fault::Unwritten, Fault::Undefined,
                                 Fault::DivergentDerivative, Fault::Precision},
                       .rules = {FaultRule::Texel, FaultRule::TargetFormat},
                       .follows_values = true};
  for (const spirv::Id variable : module.entry_points()[0].interface) {
    options.varyings.insert(variable);
    if ((choice & 8) != 0) options.bound[variable] = 16;
  }
  return options;
}

/// The first name in the module from a place that `choice` picks.
std::string some_name(const spirv::Module& module, uint32_t choice) {
  for (spirv::Id id = choice % 64; id < std::min(module.bound(), 512U); ++id) {
    if (std::string name = module.name(id); !name.empty()) return name;
  }
  return "main";
}

}  // namespace

/// The header's word for the generator chooses the pass and its options.
void read_spirv(std::string_view input) {
  const spirv::Module module = spirv::Module::from_bytes(input);
  if (spirv::Editor(module).finish() != module.words())
    throw std::logic_error("a module without edits has changed");
  const uint32_t choice = module.words()[2];
  const auto bit = [&](int index) { return (choice >> index & 1) != 0; };
  const std::string name = some_name(module, choice >> 16);
  const ProbeOptions probe{.by_address = bit(4),
                           .int64_atomics = bit(5),
                           .subgroup_vote = bit(6),
                           .subgroup_ballot = bit(6),
                           .fine_derivatives = bit(6),
                           .read_primitive = bit(7),
                           .read_layer = bit(7),
                           .watched = bit(8) && bit(9) ? name : "",
                           .marked = bit(10) && bit(11),
                           .recompute = bit(12)};
  const spirv::EntryPoint& entry = *chosen_entry_points(module, probe)[0];
  spirv::workgroup_size(module, entry, {});
  const SourceMap source = map_source(module);
  const LineName line{"", choice >> 24};
  std::ostringstream out;
  switch (choice % 8) {
    case 0:
      return write_profile_table_json(
          out, instrument_counts_and_times(module, source, probe, {}).table, {{"format", 1}});
    case 1:
      return void(instrument_heatmap(module, source, probe,
                                     {bit(3) ? Metric::Time : Metric::Instructions}));
    case 2:
      return void(instrument_printf(module, source, probe,
                                    bit(3) ? std::optional(LogPoint{line, {name}}) : std::nullopt));
    case 3:
      if (bit(14)) return experiment(module, source, entry, choice >> 16);
      if (bit(13))
        return void(
            instrument_lanes(module, source, probe, {.watched = {{{0, line.line}, bit(3)}}}));
      if (bit(15)) return void(with_uniforms(module, find_setting(module, entry, name, "1")));
      return trace(module, source, probe);
    case 4:
      if (bit(13)) return void(instrument_fingerprints(module, source, probe));
      if (bit(14)) return void(instrument_check(module, source, probe, {.kinds = {Fault::Race}}));
      return void(instrument_check(module, source, probe,
                                   bit(15) ? every_check(module, choice) : CheckOptions()));
    case 5:
      return void(instrument_watch(module, source, probe,
                                   {name, bit(3) ? std::optional(line) : std::nullopt}));
    case 6:
      check_can_stand_in(module, entry, module, entry);
      return void(with_loop_limit(module, 10));
    default:
      return trace(module, source, probe);
  }
}

void read_debug_info(std::string_view input) {
  const spirv::Module module = spirv::Module::from_bytes(input);
  const SourceMap source = map_source(module);
  if (module.words()[2] % 2 != 0) return trace(module, source, {});
  std::ostringstream out;
  write_profile_table_json(out, instrument_counts(module, source, {}).table, {{"format", 1}});
}

}  // namespace shaderprobe::fuzz
