#pragma once

#include <span>

#include "replay/target/record_space.h"
#include "replay/target/stage_setup.h"

namespace shaderprobe {

/// The stages that are probed if a selection names none.
enum class Stages : uint8_t {
  Implied,  ///< Those of implied_stages. The request must fit them all.
  Single,   ///< That of single_stage_for.
  All,      ///< Unless it narrows, every stage that the request fits.
};

/// What an analysis wants of a Target.
struct ProbePlan {
  EventRange events;
  Selection selection;
  Stages stages = Stages::Implied;
  /// The result has values of invocations, and not only their cost. So they are told apart fully.
  bool shows_values = false;
  bool keeps_early_tests = true;
  /// The most words that the records of one run may take. A live run sets them all aside.
  uint64_t record_words = 0;
  /// A live run must calibrate before it knows the frame.
  bool needs_clocks = false;

  // A live run can do none of these.
  bool checks_fidelity = true;
  bool timed = false;
  bool counts_samples = false;
  /// See ProbedRun::failure.
  bool survives_loss = false;

  /// If given: whether an event of the range is probed at all, and whether `selection` applies.
  std::function<bool(const ShaderEvent&)> wants, selects;
  /// Calls StageSetup::instrument, or returns false for a shader that needs no probes. Throws
  /// InputError if the request does not fit it. A live run does not yet know the event.
  std::function<bool(StageSetup&)> instrument;
  /// Finds space for the records of one event's stages, and fills in their headers.
  std::function<void(std::span<StageSetup>, RecordSpace&)> arm;
  /// If given, only these records are read back for a stage.
  std::function<std::vector<WordRange>(const StageSetup&, const RecordReader&)> used;
};

/// What one run of the frame with probes has left. It does not depend on later calls.
struct ProbedRun {
  ShaderEvents works;
  /// By event, and then in pipeline order.
  std::vector<StageSetup> stages;
  Records records;
  /// The GPU time of all the probed commands, if it was asked for and could be measured.
  std::optional<double> nanoseconds;
  int64_t samples_passed = -1;
  /// If not empty, why the run failed. The records are from before that; the headers as armed.
  std::string failure;
  Provenance info;
};

/// For a plan of one event, which takes one run. It has no stages if none needed probes.
ProbedRun probe_event(Target& target, const ProbePlan& plan);

// The rest is what the kinds of Target share.

/// The shaders of an event that a plan asks for and that `instrument` has given probes. Throws
/// InputError if the plan does not fit the event.
std::vector<StageSetup> set_up_event(Target& target, const ProbePlan& plan, const ShaderEvent& work,
                                     const std::function<bool(StageSetup&)>& instrument);

/// Arms an event's stages, and adds them to the run.
void arm_event(const ProbePlan& plan, std::vector<StageSetup> stages, RecordSpace& space,
               ProbedRun& run);

/// Once its headers are back: reads the run's records, and notes what the headers tell.
void finish_run(const ProbePlan& plan, const RecordSpace& space, const RecordReader& read,
                ProbedRun& run);

/// Of the reasons why a request does not fit some shaders or events, the one that says the most.
class Misfit {
 public:
  /// Call it while `error` is being handled.
  void note(const InputError& error);
  void throw_if_any() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

/// Runs `action` for one event of a range, so that it does not cost the others their result. If it
/// cannot be probed, it is listed in `about`; if the request does not fit it, it is passed over.
void try_event(const ShaderEvent& work, Provenance& info, Misfit& misfit,
               const std::function<void()>& action);

}  // namespace shaderprobe
