#pragma once

#include "replay/analysis/tracer.h"

namespace shaderprobe {

/// One shader's share of the buffer, which follows what the runs say that it needs.
class StageTracer {
 public:
  /// `budget` is in words.
  StageTracer(const StageSetup& setup, const TracerJob& job, uint32_t limit, uint64_t budget);

  /// Takes all the space that it may, as there will be no second try. `invocations` is a guess at
  /// how many the event has.
  void size_for_one_run(uint64_t invocations);
  void arm(StageSetup& setup, RecordSpace& space);
  /// Returns whether another run would do better than this one; if it is the `last`, says no.
  bool review(const StageHeader& after, const Records& records, bool last);
  /// `stages` is the number of tracers that share the buffer.
  void collect(const StageHeader& after, const Records& records, Trace& trace, size_t stages) const;

 private:
  uint64_t needed_budget() const;
  uint64_t input_words() const;
  void filter_to(const std::vector<Key>& keys);
  bool make_room(const StageHeader& after, const Records& records);
  size_t merge_repeats(std::vector<Invocation>& invocations) const;

  StageSetup setup_;
  std::shared_ptr<const TraceModule> module_;
  TracePart part_;
  Detail detail_;
  uint32_t limit_;
  uint64_t budget_;
  uint64_t wanted_words_ = 0;
  uint32_t asked_for_all_ = 0;
  layer::Words filter_;
  bool is_one_run_ = false;

  // From the last run.
  uint32_t matches_ = 0;
  uint32_t started_ = 0;
  uint64_t needed_words_ = 0;
};

}  // namespace shaderprobe
