#include "replay/analysis/printf.h"

#include <fmt/core.h>

#include "instrument/messages/decode.h"
#include "instrument/messages/format.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kFirstCapacity = 1U << 18;

class Collector {
 public:
  Collector(Session& session, const PrintfRequest& request, const Sweep& sweep, bool recompute)
      : session_(session),
        request_(request),
        sweep_(sweep),
        recompute_(recompute),
        result_{Provenance::of(session, request.event)} {
    result_.about.warnings = sweep.warnings();
    result_.matched = !request.selection.narrows() || sweep.works().empty();
  }

  PrintfResult run() {
    try {
      for_each_batch(session_, sweep_.works(), [&](const auto& batch) { collect(batch); });
    } catch (const ReplayLost& lost) {
      result_.failure = lost.what();
      result_.matched = true;
      result_.about.fidelity = {.identical = false};
      keep(std::span(lost.data).subspan(cursor_at_ + kMessageCursorWords));
    }
    std::ranges::stable_sort(result_.messages, {}, &Message::event);
    if (result_.dropped > 0) {
      result_.about.warnings.push_back(
          fmt::format("{} messages were dropped; select less, or raise --limit or --max-bytes",
                      result_.dropped));
    }
    return std::move(result_);
  }

 private:
  /// One stage of one event. Its index is its header's tag.
  struct Speaker {
    uint32_t event;
    StageSetup setup;
    std::shared_ptr<const PrintfModule> module;
  };

  ProbeRequest request_for(const std::vector<const Work*>& batch, uint64_t capacity) {
    ProbeRequest probes{.survives_loss = true};
    cursor_at_ = probes.allocate(kMessageCursorWords + capacity);
    speakers_.clear();
    for (const Work* work : batch) {
      EventProbe& event = probes.events.emplace_back(EventProbe{work});
      for (StageSetup& setup : sweep_.setups(*work)) {
        setup.options.recompute = recompute_;
        setup.header.data = cursor_at_;
        setup.header.capacity = static_cast<uint32_t>(capacity);
        setup.header.tag = static_cast<uint32_t>(speakers_.size());
        setup.header.max_matches = request_.selection.narrows() ? 1 : 0;
        speakers_.push_back(
            {work->event.id, setup, setup.shader->printing(setup.options, request_.point)});
        event.stages.push_back({setup.stage, &speakers_.back().module->words, setup.header});
      }
    }
    return probes;
  }

  /// Enough for the messages that may still be kept. A condition is known to hold only afterwards,
  /// so then all need room.
  uint64_t most_words(size_t events) const {
    uint64_t longest = 0;
    for (const Speaker& speaker : speakers_) {
      for (const MessageSite& site : speaker.module->table.sites)
        longest = std::max<uint64_t>(longest, site.words);
    }
    const uint64_t room =
        std::min(request_.max_bytes / 4, session_.buffer_limit() - events * kSlotWords - 8);
    if (request_.selection.when || request_.selection.marked) return room;
    return std::min(room,
                    (request_.limit - result_.messages.size()) * (kMessageHeaderWords + longest));
  }

  void collect(const std::vector<const Work*>& batch) {
    uint64_t capacity = std::min(kFirstCapacity, request_.max_bytes / 4);
    for (int attempt = 0;; ++attempt) {
      const ProbeResult found = session_.probe(request_for(batch, capacity));
      uint64_t count = 0;
      uint64_t needed = 0;
      for (const std::vector<StageHeader>& headers : found.headers) {
        for (const StageHeader& header : headers) {
          count += header.total;
          needed += header.message_words;
          result_.matched |= header.matches != 0;
        }
      }
      // With atomics or races, the next replay may print more.
      const uint64_t wanted = std::min(needed + attempt * needed, most_words(batch.size()));
      if (needed > capacity && wanted > capacity && attempt < 2) {
        capacity = wanted;
        continue;
      }
      const auto used = static_cast<uint32_t>(std::min(needed, capacity));
      result_.dropped += count - keep(session_.read({{cursor_at_ + kMessageCursorWords, used}}));
      return result_.about.fidelity.merge(session_.check_fidelity());
    }
  }

  /// The index of the first of a module's origins, which are added if it is new.
  uint32_t origins_of(const std::shared_ptr<const PrintfModule>& module, const Shader* shader) {
    const auto [found, is_new] = first_origins_.try_emplace(shader, result_.origins.size());
    if (!is_new) return found->second;
    const MessageTable& table = modules_.emplace_back(module)->table;
    add_warnings(result_.about.warnings, table.warnings);
    for (const MessageSite& site : table.sites) {
      const MessageFormat& format = formats_.emplace_back(table.types, site);
      const std::string file(table.source.file_name(site.location));
      result_.origins.push_back({file, site.location.line, site.format, format.mismatches()});
      for (const std::string& mismatch : format.mismatches()) {
        add_warnings(result_.about.warnings,
                     {fmt::format("the printf at {}:{} does not match its arguments: {}", file,
                                  site.location.line, mismatch)});
      }
    }
    return found->second;
  }

  /// Returns how many messages it kept.
  size_t keep(std::span<const uint32_t> words) {
    std::vector<const MessageTable*> tables;
    std::vector<uint32_t> firsts;
    for (const Speaker& speaker : speakers_) {
      tables.push_back(&speaker.module->table);
      firsts.push_back(origins_of(speaker.module, speaker.setup.shader));
    }
    std::vector<RawMessage> raw = decode_messages(words, tables);
    raw.resize(std::min(raw.size(), request_.limit - result_.messages.size()));
    for (const RawMessage& message : raw) {
      const Speaker& speaker = speakers_[message.tag];
      const uint32_t origin = firsts[message.tag] + message.site;
      result_.messages.push_back({speaker.event, InvocationId::of(speaker.setup, message.key),
                                  origin, formats_[origin].text(message.values)});
    }
    return raw.size();
  }

  Session& session_;
  const PrintfRequest& request_;
  const Sweep& sweep_;
  bool recompute_;
  PrintfResult result_;
  std::vector<Speaker> speakers_;
  uint32_t cursor_at_ = 0;
  std::map<const Shader*, uint32_t> first_origins_;
  std::vector<std::shared_ptr<const PrintfModule>> modules_;
  std::vector<MessageFormat> formats_;  ///< By origin.
};

}  // namespace

PrintfResult collect_messages(Session& session, const PrintfRequest& request) {
  Selection selection = request.selection;
  if (request.point && request.point->line.file.empty()) {
    if (!request.event) throw InputError("a line without a file needs --event");
    selection.stages = stages_for(session, session.work(*request.event), selection);
  }
  const Sweep sweep(session, request.event, selection, [&](StageSetup& setup) {
    if (!request.point && !has_printf(setup.shader->module())) return false;
    return !setup.shader->printing(setup.options, request.point)->table.sites.empty();
  });
  PrintfResult result = faithfully(request.may_recompute, [&](bool recompute) {
    return Collector(session, request, sweep, recompute).run();
  });
  if (sweep.works().empty())
    result.about.warnings.emplace_back(
        "no shader calls printf; --at and --var print variables without it");
  return result;
}

}  // namespace shaderprobe
