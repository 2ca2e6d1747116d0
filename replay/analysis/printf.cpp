#include "replay/analysis/printf.h"

#include <fmt/format.h>

#include <algorithm>

#include "instrument/messages/format.h"
#include "replay/analysis/recompute.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kFirstCapacity = 1U << 18;

/// Turns the records of one or more runs into a result's messages and origins.
class MessageDecoder {
 public:
  explicit MessageDecoder(const PrintfRequest& request) : request_(request) {}

  void add(const ProbedRun& run) {
    std::vector<const MessageTable*> tables;
    std::vector<uint32_t> firsts;
    uint64_t printed = 0, needed = 0;
    for (const StageSetup& setup : run.stages) {
      tables.push_back(&setup.module<PrintfModule>()->table);
      firsts.push_back(origins_of(setup));
      const auto part = setup.header.part<PrintfPart>();
      printed += part.messages;
      needed += part.needed_words;
      matched_ |= part.matched != 0;
    }
    std::vector<RawMessage> raw =
        decode_messages(message_words(run.stages[0].header, run.records), tables);
    raw.resize(std::min<size_t>(raw.size(), request_.limit - result.messages.size()));
    for (const RawMessage& message : raw) {
      const StageSetup& setup = run.stages[message.tag];
      const uint32_t origin = firsts[message.tag] + message.site;
      result.messages.push_back({setup.work->event.id, InvocationId::of(setup, message.key), origin,
                                 formats_[origin].text(message.values)});
    }
    result.failure = run.failure;
    if (run.failure.empty()) result.dropped += printed - raw.size();
    needed_ = std::max(needed_, needed);
  }

  /// For the run that needed the most, but no more than the messages that may be kept can take. A
  /// condition is known to hold only afterwards, so then all need space.
  uint64_t wanted_words() const {
    if (request_.selection.when || request_.selection.marked) return needed_;
    return std::min(needed_, uint64_t{request_.limit} * (kMessageHeaderWords + longest_));
  }

  void finish(Provenance info) {
    add_warnings(info.warnings, result.info.warnings);
    result.info = std::move(info);
    result.matched =
        matched_ || !request_.selection.narrows() || modules_.empty() || !result.failure.empty();
    std::ranges::stable_sort(result.messages, {}, &Message::event);
    std::vector<std::string>& warnings = result.info.warnings;
    if (result.dropped != 0)
      warnings.push_back(
          fmt::format("{} messages were dropped; select less, or raise --limit or --max-bytes",
                      result.dropped));
    if (modules_.empty() && result.info.skipped.empty())
      warnings.emplace_back("no shader calls printf; --at and --var print variables without it");
  }

  PrintfResult result;

 private:
  /// The index of the first of a shader's origins, which are added if it is new.
  uint32_t origins_of(const StageSetup& setup) {
    const auto [found, is_new] = first_origins_.try_emplace(setup.shader, result.origins.size());
    if (!is_new) return found->second;
    const MessageTable& table = modules_.emplace_back(setup.module<PrintfModule>())->table;
    add_warnings(result.info.warnings, table.warnings);
    for (const MessageSite& site : table.sites) {
      longest_ = std::max(longest_, site.words);
      const MessageFormat& format = formats_.emplace_back(table.types, site);
      const std::string file(table.source.file_name(site.location));
      result.origins.push_back({file, site.location.line, site.format, format.mismatches()});
      for (const std::string& mismatch : format.mismatches()) {
        add_warnings(result.info.warnings,
                     {fmt::format("the printf at {}:{} does not match its arguments: {}", file,
                                  site.location.line, mismatch)});
      }
    }
    return found->second;
  }

  const PrintfRequest& request_;
  std::map<const Shader*, uint32_t> first_origins_;
  std::vector<std::shared_ptr<const PrintfModule>> modules_;
  std::vector<MessageFormat> formats_;  ///< By origin.
  uint64_t needed_ = 0;
  uint32_t longest_ = 0;
  bool matched_ = false;
};

PrintfResult collect_messages(Target& target, const PrintfRequest& request, bool recompute) {
  const bool is_bare_line = request.point && request.point->line.file.empty();
  if (is_bare_line && !request.event) throw InputError("a line without a file needs --event");
  const uint64_t max_words = request.max_bytes / 4;
  uint64_t capacity = target.can_replay() ? std::min(kFirstCapacity, max_words) : max_words;
  const ProbePlan plan{
      .events = EventRange::of(request.event),
      .selection = request.selection,
      .stages = is_bare_line ? Stages::Implied : Stages::All,
      .shows_values = true,
      .record_words = max_words + 2 * kMessageCursorWords,
      .survives_loss = true,
      .instrument =
          [&](StageSetup& setup) {
            setup.options.recompute = recompute;
            return (request.point || has_printf(setup.shader->module())) &&
                   !setup.instrument(instrument_printf, request.point).table.sites.empty();
          },
      .arm =
          [&](std::span<StageSetup> stages, RecordSpace& space) {
            const WordRange all =
                space.share({}, std::clamp<uint64_t>(space.left(), kMessageCursorWords,
                                                     capacity + kMessageCursorWords));
            for (StageSetup& setup : stages) {
              setup.header.data = all.offset;
              setup.header.set_part(
                  PrintfPart{.capacity = all.words - kMessageCursorWords,
                             .tag = setup.index,
                             .notes_match = request.selection.narrows() ? 1U : 0U});
            }
          },
      .used =
          [](const StageSetup& setup, const RecordReader& read) {
            return setup.index == 0 ? std::vector{used_by_messages(setup.header, read)}
                                    : std::vector<WordRange>();
          }};
  for (uint64_t attempt = 1;; ++attempt) {
    MessageDecoder decoder(request);
    decoder.finish(target.probe(plan, [&](const ProbedRun& run) { decoder.add(run); }));
    const uint64_t wanted = std::min(decoder.wanted_words(), max_words);
    if (wanted <= capacity || attempt == 3 || !decoder.result.failure.empty())
      return std::move(decoder.result);
    // With atomics or races, the next replay may print more.
    capacity = std::min(attempt * wanted, max_words);
  }
}

}  // namespace

PrintfResult run(Target& target, const PrintfRequest& request) {
  PrintfResult result = retry_if_outputs_change(request.may_recompute, [&](bool recompute) {
    return collect_messages(target, request, recompute);
  });
  std::vector<InvocationId> shown;
  for (const Message& message : result.messages) shown.push_back(message.id);
  note_shown(result.info, shown);
  if (result.messages.empty()) result.info.fidelity.uncaptured.clear();
  return result;
}

}  // namespace shaderprobe
