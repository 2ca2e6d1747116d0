#include "replay/analysis/printf.h"

#include "replay/analysis/message_book.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kFirstCapacity = 1U << 18;

class Collector {
 public:
  Collector(Session& session, const PrintfRequest& request, Sweep& sweep, bool recompute)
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
      sweep_.for_each_batch(sweep_.works(), [&](const auto& batch) { collect(batch); });
    } catch (const ReplayLost& lost) {
      result_.failure = lost.what();
      result_.matched = true;
      result_.about.fidelity = {.checked = false};
      book_.keep(speakers_, std::span(lost.data).subspan(cursor_at_ + kMessageCursorWords));
    }
    book_.close();
    return std::move(result_);
  }

 private:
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
        event.stages.push_back(setup.probe(speakers_.back().module->words));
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
      result_.dropped +=
          count - book_.keep(speakers_, session_.read({{cursor_at_ + kMessageCursorWords, used}}));
      return result_.about.fidelity.merge(session_.check_fidelity());
    }
  }

  Session& session_;
  const PrintfRequest& request_;
  Sweep& sweep_;
  bool recompute_;
  PrintfResult result_;
  std::vector<Speaker> speakers_;
  uint32_t cursor_at_ = 0;
  MessageBook book_{result_, request_.limit};
};

}  // namespace

PrintfResult collect_messages(Session& session, const PrintfRequest& request) {
  Selection selection = request.selection;
  if (request.point && request.point->line.file.empty()) {
    if (!request.event) throw InputError("a line without a file needs --event");
    selection.stages = stages_for(session, session.work(*request.event), selection);
  }
  Sweep sweep(session, request.event, selection, [&](StageSetup& setup) {
    if (!request.point && !has_printf(setup.shader->module())) return false;
    return !setup.shader->printing(setup.options, request.point)->table.sites.empty();
  });
  PrintfResult result = faithfully(request.may_recompute, [&](bool recompute) {
    return Collector(session, request, sweep, recompute).run();
  });
  result.about.skipped = sweep.skipped();
  std::vector<InvocationId> shown;
  for (const Message& message : result.messages) shown.push_back(message.id);
  note_shown(result.about, shown);
  if (result.messages.empty()) result.about.fidelity.uncaptured.clear();
  if (sweep.works().empty() && sweep.skipped().empty())
    result.about.warnings.emplace_back(kNothingPrints);
  return result;
}

}  // namespace shaderprobe
