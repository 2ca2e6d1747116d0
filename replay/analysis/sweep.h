#pragma once

// What the analyses share that ask every invocation of an event, or of the frame.

#include "instrument/trace/trace.h"
#include "replay/analysis/batches.h"
#include "replay/analysis/result.h"
#include "replay/analysis/selection.h"

namespace shaderprobe {

/// Names an invocation, as an Invocation does, without its steps.
struct InvocationId {
  Stage stage = Stage::Fragment;
  Key key{};
  bool has_primitive = false, has_layer = false, has_sample = false;

  static InvocationId of(const StageSetup& setup, const Key& key);
  static InvocationId of(const Invocation& whole) {
    return {whole.stage, whole.key, whole.has_primitive, whole.has_layer, whole.has_sample};
  }
  Invocation invocation() const { return {stage, key, has_primitive, has_layer, has_sample}; }
  /// A selection that `trace` finds it with.
  Selection selection() const;
};

/// The stages of one event, or of all, that a selection fits, each set up for probing.
class Sweep {
 public:
  /// Returns false for a stage with nothing to probe. Throws InputError if the request does not
  /// fit.
  using Prepare = std::function<bool(StageSetup& setup)>;

  /// Without a narrower selection, that is every stage. Those that the request does not fit are
  /// left out; if that is all of them, it throws the InputError that says the most.
  Sweep(Session& session, std::optional<uint32_t> event, const Selection& selection,
        const Prepare& prepare);

  const std::vector<std::string>& warnings() const { return warnings_; }
  /// In order, without those that have no stage left.
  const std::vector<const Work*>& works() const { return works_; }
  const std::vector<Skipped>& skipped() const { return skipped_; }
  /// Runs `probe` for some of works(), as in batches.h.
  void for_each_batch(const WorkList& works, const std::function<void(const WorkList&)>& probe);
  /// For one of the works that for_each_batch gives.
  std::vector<StageSetup> setups(const Work& work) const;

 private:
  StageSetup set_up_shader(const Work& work, const layer::ShaderUse& use) const;
  void add(const Work& work);
  bool prepare(StageSetup& setup);
  void note(const InputError& error);

  Session& session_;
  const Selection& selection_;
  Prepare prepare_;
  std::optional<Work> alone_;
  std::vector<const Work*> works_;
  /// By event.
  std::map<uint32_t, std::vector<layer::ShaderUse>> shaders_;
  std::map<const Shader*, bool> prepared_;
  std::map<const Shader*, std::string> refusals_;
  std::vector<Skipped> skipped_;
  std::vector<std::string> warnings_;
  std::string problem_;
};

/// Tells a result's fidelity which invocations it shows, if they are all fragments of one event.
void note_shown(Provenance& about, const std::vector<InvocationId>& shown);

/// Calls `run` with false, and if its probes changed the outputs, with true to have sums and
/// products recomputed. Returns the result that left them alone, or else the first.
template <class Run>
auto faithfully(bool may_recompute, const Run& run) {
  auto direct = run(false);
  const Fidelity& fidelity = direct.about.fidelity;
  if (fidelity.identical || fidelity.deterministic != true || !may_recompute) return direct;
  auto copied = run(true);
  copied.about.fidelity.recomputed = true;
  return copied.about.fidelity.identical ? std::move(copied) : std::move(direct);
}

}  // namespace shaderprobe
