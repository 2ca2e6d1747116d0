#include <shaderprobe/instrument.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/check/check_pass.h"
#include "instrument/error.h"
#include "instrument/messages/format.h"
#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/printf_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/passes/runtime.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/profile/profile.h"
#include "instrument/trace/trace_json.h"

namespace shaderprobe::engine {
namespace {

constexpr uint64_t kMaxWords = 1U << 30;

using AnyModule =
    std::variant<TraceModule, ProfileModule, HeatmapModule, PrintfModule, CheckModule>;

AnyModule instrument(const spirv::Module& module, const SourceMap& source,
                     const ProbeOptions& probe, Mode mode) {
  switch (mode) {
    case Mode::Trace:
      return instrument_trace(module, source, probe, {.packs = false});
    case Mode::Counts:
      return instrument_counts(module, source, probe);
    case Mode::Heatmap:
      return instrument_heatmap(module, source, probe, {Metric::Instructions});
    case Mode::Printf:
      return instrument_printf(module, source, probe);
    case Mode::Check:
      return instrument_check(module, source, probe);
  }
  throw InputError("there is no such mode");
}

/// Fills in the part of each kind of module, and returns the words of its data.
struct HeaderWriter {
  const Request& request;
  StageHeader header{.data = kSlotWords};

  template <class Part>
  Part set(const Part& part) {
    header.set_part(part);
    return part;
  }

  uint64_t operator()(const TraceModule&) {
    if (request.words <= kTraceHeaderWords) throw InputError("that is too little room for a trace");
    return set(TracePart{.max_traces = request.invocations, .trace_words = request.words}).words();
  }
  uint64_t operator()(const ProfileModule& module) { return module.data_words(set(ProfilePart{})); }
  uint64_t operator()(const HeatmapModule&) {
    const HeatmapPart part = set(HeatmapPart{.grid = {request.width, request.height}});
    return part.grid.cells() > kMaxWords ? kMaxWords : part.words();
  }
  uint64_t operator()(const PrintfModule&) {
    return set(PrintfPart{.capacity = request.words}).words();
  }
  uint64_t operator()(const CheckModule& module) {
    return module.data_words(set(CheckPart{.loop_limit = request.loop_limit}));
  }
};

Id id_of(const Key& key) {
  return {key.x, key.y, key.z};
}

Place place_of(const Source& source, Location location) {
  return {std::string(source.file_name(location)), location.line};
}

Invocation to_plain(const shaderprobe::Invocation& whole) {
  Invocation plain{id_of(whole.key), {}, whole.truncated};
  const SiteTable& table = whole.steps.table();
  whole.steps.for_each([&](uint32_t, const shaderprobe::Step& step) {
    const TypeId type = step.site().type;
    plain.steps.push_back({std::string(kStepKindNames[static_cast<size_t>(step.kind())]),
                           step.name(), type == kNone ? "" : table.types[type].name,
                           type == kNone ? "" : to_text(table.types, step.value()),
                           place_of(table.source, step.location())});
  });
  return plain;
}

/// Reads the data of each kind of module.
struct Reader {
  Stage stage;
  /// As it was written. Sizes are never taken from `after`, which the engine may have damaged.
  StageHeader header;
  StageHeader after;
  Records records;

  Results operator()(const TraceModule& module) {
    auto part = header.part<TracePart>();
    part.started = after.part<TracePart>().started;
    header.set_part(part);
    // It does not own the table, which outlives this call.
    const std::shared_ptr<const SiteTable> table(std::shared_ptr<void>(), &module.table);
    Trace trace{.invocations = decode_traces(table, stage, {}, header, records),
                .warnings = module.table.warnings};
    trace.matched = part.started;
    trace.truncated = part.started > part.max_traces ||
                      std::ranges::any_of(trace.invocations, &shaderprobe::Invocation::truncated);
    std::ranges::stable_sort(trace.invocations, std::less(), &shaderprobe::Invocation::key);
    Results results{.truncated = trace.truncated, .warnings = trace.warnings};
    std::ranges::transform(trace.invocations, std::back_inserter(results.invocations), to_plain);
    std::ostringstream json;
    write_trace_json(json, trace, {{"format", 1}, {"fidelity", {{"identical", nullptr}}}});
    results.trace_json = std::move(json).str();
    return results;
  }

  Results operator()(const ProfileModule& module) const {
    const ShaderProfile profile =
        ProfileBuilder(stage, module.table, module.decode(header, records)).finish();
    Results results{.warnings = module.table.warnings};
    for (const ProfileNode& node : profile.functions) {
      results.functions.push_back(
          {node.name, node.calls, node.total.instructions, node.self.instructions});
    }
    for (const LineCost& line : profile.lines)
      results.lines.push_back({place_of(profile.source, line.location), line.hits});
    return results;
  }

  Results operator()(const HeatmapModule&) const {
    return {.cells = decode_heat(header, records),
            .truncated = after.part<HeatmapPart>().grid.is_too_small()};
  }

  Results operator()(const PrintfModule& module) const {
    const MessageTable& table = module.table;
    Results results{.warnings = table.warnings};
    for (const RawMessage& message : decode_messages(message_words(header, records), {&table})) {
      const MessageSite& site = table.sites[message.site];
      results.messages.push_back({id_of(message.key),
                                  MessageFormat(table.types, site).text(message.values),
                                  place_of(table.source, site.location)});
    }
    results.truncated = after.part<PrintfPart>().messages > results.messages.size();
    return results;
  }

  Results operator()(const CheckModule& module) const {
    Results results{.warnings = module.table.warnings};
    for (const RecordedFault& fault : module.decode(header, records)) {
      results.findings.push_back({std::string(kFaultNames[static_cast<size_t>(fault.site->fault)]),
                                  place_of(module.table.source, fault.site->location), fault.count,
                                  id_of(fault.key)});
    }
    return results;
  }
};

}  // namespace

struct ProbedShader::State {
  Stage stage;
  AnyModule module;
};

ProbedShader::ProbedShader(std::span<const uint32_t> spirv, const Options& options) {
  const spirv::Module module(spirv::Words(spirv.begin(), spirv.end()));
  ProbeOptions probe{.set = options.set, .binding = options.binding};
  if (!options.entry.empty()) probe.entry = options.entry;
  if (options.early_tests) probe.early_tests = EarlyTests::Force;
  const std::vector<const spirv::EntryPoint*> entries = chosen_entry_points(module, probe);
  if (entries.size() > 1) throw InputError("the module has several entry points; name one");
  const SourceMap source = map_source(module, {.text_for = entries[0]});
  state_ = std::make_shared<const State>(
      State{entries[0]->stage, instrument(module, source, probe, options.mode)});
}

const std::vector<uint32_t>& ProbedShader::spirv() const {
  return std::visit([](const auto& module) -> const spirv::Words& { return module.words; },
                    state_->module);
}

std::vector<uint32_t> ProbedShader::records(const Request& request) const {
  HeaderWriter writer{request};
  const uint64_t words = kSlotWords + std::visit(writer, state_->module);
  if (words > kMaxWords) throw InputError("the record buffer would take more than 4 GiB");
  const auto& [x, y, z] = request.first;
  writer.header.box = {{x, y, z}, {request.last[0], request.last[1], request.last[2], ~0U, ~0U}};
  std::vector<uint32_t> buffer(words);
  std::memcpy(&buffer[header_offset(state_->stage)], &writer.header, sizeof writer.header);
  return buffer;
}

Results ProbedShader::read(const Request& request, std::span<const uint32_t> records) const {
  HeaderWriter writer{request};
  const uint64_t words = kSlotWords + std::visit(writer, state_->module);
  if (records.size() < words)
    throw InputError("the record buffer is shorter than the request needs");
  Records copy({{0, static_cast<uint32_t>(words)}},
               {records.begin(), records.begin() + static_cast<ptrdiff_t>(words)});
  const auto after = copy.get<StageHeader>(header_offset(state_->stage));
  Reader reader{state_->stage, writer.header, after, std::move(copy)};
  return std::visit(reader, state_->module);
}

}  // namespace shaderprobe::engine
