#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "instrument/check/check_pass.h"
#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/printf_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/passes/runtime.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/profile/table_json.h"
#include "instrument/source/source_json.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/validate.h"
#include "instrument/trace/trace_json.h"
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct InstrumentCommand {
  std::filesystem::path input, output, sites;
  std::string mode;
  ProbeOptions probe;
  std::optional<uint32_t> set;
  Detail detail = Detail::Everything;
  Metric metric = Metric::Time;
  /// For a profile, it asks for the module that times in place of the one that counts.
  std::optional<Clock> clock;
  bool decompile = false;
  bool validate = false;
  std::optional<LogPoint> point;
};

void declare(OptionKit& kit, InstrumentCommand& to) {
  kit.path("module", "A SPIR-V module", to.input)->required();
  kit.path("-o,--output", "The module to write", to.output)->required();
  kit.text("--mode", "trace|profile|heatmap|printf|check", "The probes to add", to.mode)
      ->required();
  kit.value("--entry", "NAME", "Only this entry point (all)",
            [&to](const std::string& given) { to.probe.entry = given; });
  kit.choice<Stage>("--stage", kStageNames, "Only entry points of this stage", to.probe.stage)
      ->type_name("STAGE");
  kit.path("--sites", "The site table to write (OUTPUT.json)", to.sites);
  kit.choice<Detail>("--detail", kDetailNames, "Of a trace (everything)", to.detail, 1);
  // Shares need a device that is known, and cells that the host works out.
  static constexpr std::array kSums = {kMetricNames[0], kMetricNames[1], kMetricNames[2]};
  kit.choice<Metric>("--metric", kSums, "Of a heatmap (time)", to.metric);
  kit.choice<Clock>("--clock", kClockNames, "Time with this clock; without it, a profile counts",
                    to.clock);
  kit.add_log_point(to.point);
  kit.number("--set", "The record buffer's descriptor set (7, or the first above the module's)",
             to.set);
  kit.number("--binding", "Its binding (0)", to.probe.binding);
  kit.flag("--by-address", "Reach it through an address in specialisation constants",
           to.probe.by_address);
  kit.flag("--recompute", "Record sums and products from a copy of the arithmetic",
           to.probe.recompute);
  kit.flag("--decompile", "Give a module that has no source the lines of decompiled GLSL",
           to.decompile);
  kit.flag("--validate", "Check the module before and after with the built-in validator",
           to.validate);
  kit.add_source_directories();
}

struct Instrumented {
  spirv::Words words;
  /// Writes the site table, after the fields of `head`.
  std::function<void(std::ostream&, const Json& head)> write_table;
};

/// What all site tables start with.
template <class Table>
Json table_start(const Table& table) {
  Json json = source_to_json(table.source);
  json.update({{"types", types_to_json(table.types)},
               {"warnings", table.warnings},
               {"sites", Json::array()}});
  return json;
}

Json table_to_json(const MessageTable& table) {
  Json json = table_start(table);
  for (const MessageSite& site : table.sites) {
    Json entry = {{"format", site.format ? Json(*site.format) : Json()},
                  {"words", site.words},
                  {"arguments", Json::array()}};
    add_location(entry, table.source, site.location);
    for (const auto& [type, text] : site.arguments)
      entry["arguments"].push_back({{"type_index", type == kNone ? Json() : Json(type)},
                                    {"text", text ? Json(*text) : Json()}});
    json["sites"].push_back(std::move(entry));
  }
  return json;
}

Json table_to_json(const FaultTable& table) {
  Json json = table_start(table);
  json["words"] = table.words;
  for (const FaultSite& site : table.sites) {
    Json entry = {{"kind", kFaultNames[static_cast<size_t>(site.fault)]},
                  {"read", site.is_read},
                  {"written", site.is_write},
                  {"operation", site.operation},
                  {"function", site.function},
                  {"offset", site.offset},
                  {"operands", Json::array()}};
    add_location(entry, table.source, site.location);
    for (const auto& [name, type] : site.operands)
      entry["operands"].push_back({{"name", name}, {"type_index", type}});
    json["sites"].push_back(std::move(entry));
  }
  return json;
}

uint32_t first_free_set(const spirv::Module& module) {
  uint32_t set = ProbeOptions().set;
  for (const spirv::Instruction& in : module.instructions()) {
    if (in.op() == spirv::Op::OpDecorate &&
        in[kDecorationKind] == spirv::word(spv::Decoration::DescriptorSet)) {
      set = std::max(set, in[kDecorationValue] + 1);
    }
  }
  return set;
}

Instrumented apply(const spirv::Module& module, const SourceMap& source, const ProbeOptions& probe,
                   const InstrumentCommand& command) {
  const ClockOptions clock{command.clock.value_or(Clock::Subgroup)};
  if (command.mode == "trace") {
    auto result = std::make_shared<TraceModule>(
        instrument_trace(module, source, probe, {.detail = command.detail, .packs = false}));
    return {std::move(result->words), [result](std::ostream& out, const Json& head) {
              write_site_table_json(out, result->table, head);
            }};
  }
  if (command.mode == "profile") {
    auto result = std::make_shared<ProfileModule>(
        command.clock ? instrument_times(module, source, probe, clock)
                      : instrument_counts(module, source, probe));
    return {std::move(result->words), [result](std::ostream& out, Json head) {
              head["sums"] = result->sums;
              write_profile_table_json(out, result->table, head);
            }};
  }
  if (command.mode == "printf") {
    auto result =
        std::make_shared<PrintfModule>(instrument_printf(module, source, probe, command.point));
    return {std::move(result->words), [result](std::ostream& out, Json head) {
              head.update(table_to_json(result->table));
              out << dump(head) << '\n';
            }};
  }
  if (command.mode == "check") {
    auto result = std::make_shared<CheckModule>(instrument_check(module, source, probe));
    return {std::move(result->words), [result](std::ostream& out, Json head) {
              head.update(table_to_json(result->table));
              out << dump(head) << '\n';
            }};
  }
  return {instrument_heatmap(module, source, probe,
                             {.metric = command.metric, .clock = clock, .tiled = true})
              .words,
          [&command](std::ostream& out, Json head) {
            head["metric"] = kMetricNames[static_cast<size_t>(command.metric)];
            out << dump(head) << '\n';
          }};
}

/// Returns whether the validator could judge it.
bool check_input(const spirv::Module& module) {
  const spirv::Validation result = spirv::validate(module.words());
  if (result.verdict == spirv::Validation::Verdict::Invalid)
    throw InputError("not valid SPIR-V: " + result.message);
  if (result.verdict == spirv::Validation::Verdict::Valid) return true;
  print_diagnostic(
      "warning: the module is unvalidated, as it is newer than the built-in validator: " +
      result.message);
  return false;
}

int execute(Context& context, const InstrumentCommand& command) {
  const Common& common = context.common;
  constexpr std::array kModes = {"trace", "profile", "heatmap", "printf", "check"};
  if (std::ranges::count(kModes, command.mode) == 0)
    throw InputError("--mode takes trace|profile|heatmap|printf|check, not '" + command.mode + "'");
  const bool to_device = std::filesystem::is_other(command.output);
  const std::filesystem::path sites = !command.sites.empty() ? command.sites
                                      : to_device
                                          ? command.output
                                          : std::filesystem::path(command.output) += ".json";
  check_outputs(common, {command.output, sites}, {command.input});
  const std::string bytes = os::read_file(command.input, limits::kModuleBytes);
  Json head = {{"format", kJsonFormat}, {"mode", command.mode}, {"entry_points", Json::array()}};
  Instrumented result;
  try {
    const spirv::Module module = spirv::Module::from_bytes(bytes);
    const auto entries = chosen_entry_points(module, command.probe);
    const bool validates = command.validate && check_input(module);
    ProbeOptions probe = command.probe;
    probe.set = command.set.value_or(first_free_set(module));
    const SourceMap source =
        map_source(module, {common.source_directories, command.decompile ? entries[0] : nullptr});
    print_warnings(source.warnings);
    result = apply(module, source, probe, command);
    if (const auto after = validates ? spirv::validate(result.words) : spirv::Validation{};
        !after.message.empty()) {
      throw ReplayError("the probes made the module invalid, which is a bug in shaderprobe: " +
                        after.message);
    }
    if (!probe.by_address) head.update({{"set", probe.set}, {"binding", probe.binding}});
    for (const spirv::EntryPoint* entry : entries) {
      head["entry_points"].push_back({{"name", entry->name},
                                      {"stage", name_of(entry->stage)},
                                      {"header", header_offset(entry->stage)}});
    }
  } catch (const InputError& error) {
    throw InputError(command.input.string() + ": " + error.what());
  }
  os::write_atomically(sites, [&](std::ostream& out) { result.write_table(out, head); });
  os::write_atomically(command.output, [&](std::ostream& out) {
    out.write(reinterpret_cast<const char*>(result.words.data()),
              static_cast<std::streamsize>(result.words.size() * 4));
  });
  if (common.json) {
    head.update({{"output", command.output}, {"sites", sites}});
    print_json(head);
  } else {
    std::cout << printable(fmt::format("Wrote {} and {}", command.output.string(), sites.string()))
              << '\n';
  }
  return kSuccess;
}

const Registered kInstrumentCommand(
    160, {.name = "instrument",
          .help = "Add probes to a SPIR-V module, and write its site table",
          .serving = Serving::InChild,
          .result = R"({"mode": "string", "set?": "integer", "binding?": "integer",
      "entry_points": [{"name": "string", "stage": "string", "header": "integer"}],
      "output": "string", "sites": "string"})",
          .declare = declared<InstrumentCommand>});

}  // namespace
}  // namespace shaderprobe::cli
