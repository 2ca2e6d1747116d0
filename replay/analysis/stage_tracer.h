#pragma once

#include "replay/analysis/tracer.h"

namespace shaderprobe {

/// One shader's share of the buffer, which follows what the replays say that it needs.
class StageTracer {
 public:
  /// `setup` must outlive it. `budget` is in words.
  StageTracer(const StageSetup& setup, const TracerJob& job, uint32_t limit, uint64_t budget);

  /// Takes all the room that it may, as there will be no second try. `invocations` is a guess at
  /// how many the event has.
  void size_for_one_run(uint64_t invocations);
  StageProbe add_to(ProbeRequest& request);
  /// Reads what the replay did. Returns whether another one would do better; if `last`, says no.
  bool review(ProbeHost& session, const StageHeader& after, bool last);
  /// `stages` is the number of tracers that share the buffer.
  void collect(ProbeHost& session, Trace& trace, size_t stages) const;
  /// Of invocations that met the selection, traced or not.
  std::vector<Key> matching_keys(ProbeHost& session) const;

 private:
  uint64_t needed_budget() const;
  uint64_t input_words() const;
  void filter_to(const std::vector<Key>& keys);
  bool make_room(ProbeHost& session);
  uint32_t start_of(uint32_t index) const;
  void read_headers(ProbeHost& session);
  std::vector<Invocation> decode(ProbeHost& session) const;
  size_t merge_repeats(std::vector<Invocation>& invocations) const;

  const StageSetup& setup_;
  std::shared_ptr<const TraceModule> module_;
  StageHeader header_;
  Detail detail_;
  uint32_t limit_;
  uint64_t budget_;
  uint64_t wanted_words_ = 0;
  uint32_t asked_for_all_ = 0;
  layer::Words filter_;
  bool is_one_run_ = false;

  uint32_t matches_ = 0;
  uint32_t started_ = 0;
  uint64_t needed_words_ = 0;
  std::vector<std::pair<uint32_t, TraceHeader>> traces_;
};

}  // namespace shaderprobe
