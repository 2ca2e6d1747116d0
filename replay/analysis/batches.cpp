#include "replay/analysis/batches.h"

#include <algorithm>
#include <set>

namespace shaderprobe {
namespace {

void probe_group(Session& session, const WorkList& batch,
                 const std::function<void(const WorkList&)>& probe) {
  if (batch.size() > 1) return probe(batch);
  // Alone, RenderDoc may replay an event with its own copy of the pipeline.
  const Work alone = session.work(batch[0]->event.id);
  probe({&alone});
}

}  // namespace

std::optional<std::string> refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UnreadableShader& error) {
    return error.what();
  } catch (const ShaderRefused& error) {
    return error.what();
  }
  return std::nullopt;
}

WorkList probeable_works(Session& session, std::vector<Skipped>& skipped, uint32_t first,
                         uint32_t last) {
  const auto is_wanted = [&](const Event& event) { return event.id >= first && event.id <= last; };
  WorkList works;
  for (const Work& work : session.frame()) {
    if (!is_wanted(work.event)) continue;
    const auto refusal = refusal_of([&] {
      require_shaders(work);
      for (const layer::ShaderUse& use : work.pipeline.shaders) session.shader(use);
    });
    refusal ? add_skipped(skipped, {{work.event.id, *refusal}}) : works.push_back(&work);
  }
  return works;
}

void for_each_batch(Session& session, const WorkList& works, std::vector<Skipped>* skipped,
                    const std::function<void(const WorkList&)>& probe) {
  for (const WorkList& batch : session.batches(works)) {
    if (skipped == nullptr) {
      probe_group(session, batch, probe);
      continue;
    }
    const auto refusal = refusal_of([&] { probe_group(session, batch, probe); });
    if (!refusal) continue;
    std::set<uint64_t> pipelines;
    for (const Work* work : batch) pipelines.insert(work->pipeline.id);
    if (pipelines.size() == 1) {
      for (const Work* work : batch) add_skipped(*skipped, {{work->event.id, *refusal}});
      continue;
    }
    const uint64_t middle = *std::next(pipelines.begin(), std::ssize(pipelines) / 2);
    std::array<WorkList, 2> halves;
    for (const Work* work : batch) halves[work->pipeline.id < middle ? 0 : 1].push_back(work);
    for (const WorkList& half : halves) for_each_batch(session, half, skipped, probe);
  }
}

}  // namespace shaderprobe
