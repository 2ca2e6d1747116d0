#include <shaderprobe/instrument.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/error.h"
#include "instrument/messages/decode.h"
#include "instrument/messages/format.h"
#include "instrument/passes/check_pass.h"
#include "instrument/passes/heatmap_pass.h"
#include "instrument/passes/printf_pass.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/passes/runtime.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/profile/profile.h"
#include "instrument/trace/decode.h"
#include "instrument/trace/trace_json.h"

namespace shaderprobe::engine {
namespace {

constexpr uint32_t kShards = 64;
constexpr uint64_t kMostWords = 1U << 30;

using AnyModule =
    std::variant<TraceModule, ProfileModule, HeatmapModule, PrintfModule, CheckModule>;
using Data = std::span<const uint32_t>;

AnyModule instrument(const spirv::Module& module, const SourceMap& source,
                     const ProbeOptions& probe, Mode mode) {
  switch (mode) {
    case Mode::Trace:
      return instrument_trace(module, source, probe);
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

uint64_t data_words(const AnyModule& module, const Request& request) {
  if (const auto* counts = std::get_if<ProfileModule>(&module))
    return uint64_t{kShards} * 2 * counts->sums;
  if (const auto* check = std::get_if<CheckModule>(&module)) return check->table.words;
  if (std::holds_alternative<HeatmapModule>(module))
    return 2 * std::min(uint64_t{request.width} * request.height, kMostWords);
  if (std::holds_alternative<PrintfModule>(module))
    return uint64_t{kMessageCursorWords} + request.words;
  if (request.words <= kTraceHeaderWords) throw InputError("that is too little room for a trace");
  return uint64_t{request.invocations} * request.words;
}

template <class Struct>
Struct struct_at(Data words, size_t offset) {
  Struct result{};
  std::memcpy(static_cast<void*>(&result), &words[offset], sizeof result);
  return result;
}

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
  const Request& request;
  StageHeader after;
  Data data;

  Results operator()(const TraceModule& module) const {
    // It does not own the table, which outlives this call.
    const std::shared_ptr<const SiteTable> table(std::shared_ptr<void>(), &module.table);
    Trace trace{.truncated = after.traces_started > request.invocations,
                .warnings = module.table.warnings};
    for (size_t i = 0; i < std::min(after.traces_started, request.invocations); ++i) {
      const Data room = data.subspan(i * request.words, request.words);
      const auto header = struct_at<TraceHeader>(room, 0);
      DecodedSteps decoded = decode_steps(table, room.subspan(kTraceHeaderWords));
      trace.invocations.push_back(
          {.stage = stage,
           .key = header.key,
           .depth = stage == Stage::Fragment ? std::bit_cast<float>(header.depth) : 0,
           .steps = std::move(decoded.steps),
           .truncated = decoded.cut_short || header.needed_words > request.words});
      trace.truncated |= trace.invocations.back().truncated;
    }
    trace.matched = after.traces_started;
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
        ProfileBuilder(stage, module.table, sum_shards(data, module.sums)).finish();
    Results results{.warnings = module.table.warnings};
    for (const ProfileNode& node : profile.functions) {
      results.functions.push_back(
          {node.name, node.calls, node.total.instructions, node.self.instructions});
    }
    for (const auto& [location, hits] : profile.lines)
      results.lines.push_back({place_of(profile.source, location), hits});
    return results;
  }

  Results operator()(const HeatmapModule&) const {
    Results results{.cells = std::vector<uint64_t>(data.size() / 2),
                    .truncated = after.needed_width != 0};
    for (size_t i = 0; i < results.cells.size(); ++i)
      results.cells[i] = struct_at<uint64_t>(data, 2 * i);
    return results;
  }

  Results operator()(const PrintfModule& module) const {
    const MessageTable& table = module.table;
    Results results{.warnings = table.warnings};
    const Data used =
        data.subspan(kMessageCursorWords, std::min<uint64_t>(after.message_words, request.words));
    for (const RawMessage& message : decode_messages(used, {&table})) {
      const MessageSite& site = table.sites[message.site];
      results.messages.push_back({id_of(message.key),
                                  MessageFormat(table.types, site).text(message.values),
                                  place_of(table.source, site.location)});
    }
    results.truncated = after.total > results.messages.size();
    return results;
  }

  Results operator()(const CheckModule& module) const {
    Results results{.warnings = module.table.warnings};
    for (const FaultSite& site : module.table.sites) {
      const auto record = struct_at<FaultRecord>(data, site.offset);
      if (record.contest.taken == 0) continue;
      results.findings.push_back({std::string(kFaultNames[static_cast<size_t>(site.fault)]),
                                  place_of(module.table.source, site.location),
                                  uint64_t{record.count[1]} << 32 | record.count[0],
                                  id_of(record.key)});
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
  const uint64_t words = kSlotWords + data_words(state_->module, request);
  if (words > kMostWords) throw InputError("the record buffer would take more than 4 GiB");
  const auto& [x, y, z] = request.first;
  const bool has_grid = std::holds_alternative<HeatmapModule>(state_->module);
  const StageHeader header{
      .box = {{x, y, z}, {request.last[0], request.last[1], request.last[2], ~0U, ~0U}},
      .data = kSlotWords,
      .max_traces = request.invocations,
      .trace_words = request.words,
      .width = has_grid ? request.width : 0,
      .height = has_grid ? request.height : 0,
      .shard_mask = kShards - 1,
      .capacity = request.words,
      .loop_limit = request.loop_limit};
  std::vector<uint32_t> buffer(words);
  std::memcpy(&buffer[header_offset(state_->stage)], &header, sizeof header);
  return buffer;
}

Results ProbedShader::read(const Request& request, std::span<const uint32_t> records) const {
  const uint64_t words = data_words(state_->module, request);
  if (records.size() < kSlotWords + words)
    throw InputError("the record buffer is shorter than the request needs");
  const Reader reader{state_->stage, request,
                      struct_at<StageHeader>(records, header_offset(state_->stage)),
                      records.subspan(kSlotWords, words)};
  return std::visit(reader, state_->module);
}

}  // namespace shaderprobe::engine
