#include "capture/layer/variant_cache.h"

#include <algorithm>
#include <set>
#include <thread>

#include "capture/layer/device.h"
#include "capture/layer/pulse.h"

namespace shaderprobe::layer {
namespace {

/// Beyond this many, the variants of earlier plans are dropped.
constexpr size_t kKeptVariants = 512;

struct BuildJob {
  PipelinePointer original;
  uint32_t variant;
  /// The words to compile. 0 if another job has the same shaders, which the driver then has cached.
  size_t size;
  std::optional<BuiltVariant> built;
};

size_t size_of(const Variant& variant) {
  size_t words = 0;
  for (const Swap& swap : variant.swaps) words += swap.words.size();
  return words;
}

}  // namespace

VariantCache::Key VariantCache::key_of(const PipelineRecord& original,
                                       const Variant& variant) const {
  return {original.serial, variant.key,
          original.report.free_set == kNoSet ? device_.buffer().address() : 0};
}

BuiltVariant VariantCache::build(const PipelineRecord& original, const Variant& variant) const {
  const uint32_t set = original.report.free_set;
  BuiltVariant built =
      build_variant(device_, original, variant.swaps,
                    {set == kNoSet ? Route::Kind::Address : Route::Kind::Set, set});
  ++pulse().beats;
  return built;
}

const BuiltVariant& VariantCache::get(const PipelineRecord& original, const Variant& variant) {
  const Key key = key_of(original, variant);
  if (!built_.contains(key)) {
    built_.emplace(key, build(original, variant));
    ++count_;
  }
  return built_.at(key);
}

PipelinePointer VariantCache::original(PipelineName name) const {
  const auto known = originals_.find(name.serial);
  const PipelinePointer found = known == originals_.end() ? nullptr : known->second.lock();
  const auto is_meant = [&](const auto& entry) { return entry.second->id == name.id; };
  return found && std::ranges::any_of(found->reports, is_meant) ? found : nullptr;
}

void VariantCache::prepare(const ReplayPlan& plan) {
  if (built_.size() > kKeptVariants + plan.variants.size()) built_.clear();
  std::erase_if(originals_, [](const auto& entry) { return entry.second.expired(); });
  std::vector<BuildJob> jobs;
  std::set<Key> planned;
  std::set<uint64_t> shaders;
  for (const Probe& probe : plan.probes) {
    const Variant& variant = plan.variants[probe.variant];
    const PipelinePointer original = this->original({variant.pipeline, probe.pipeline_serial});
    if (!original) continue;
    const Key key = key_of(*original, variant);
    if (built_.contains(key) || !planned.insert(key).second) continue;
    jobs.push_back(
        {original, probe.variant, shaders.insert(variant.key).second ? size_of(variant) : 0});
  }
  std::ranges::sort(jobs, std::greater(), &BuildJob::size);

  Pulse& shared = pulse();
  shared.started = 0;
  shared.total = static_cast<uint32_t>(jobs.size());
  const auto work = [&] {
    for (uint32_t next = 0; !shared.abandoned && (next = shared.started++) < jobs.size();) {
      BuildJob& job = jobs[next];
      shared.variant = job.variant;
      try {
        job.built = build(*job.original, plan.variants[job.variant]);
      } catch (const std::exception&) {
        // It fails again in get(), where the session hears of it.
      }
    }
  };
  {
    const size_t threads = std::min<size_t>(jobs.size(), std::thread::hardware_concurrency());
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
    work();
  }
  shared.total = 0;
  for (BuildJob& job : jobs) {
    if (!job.built) continue;
    built_.emplace(key_of(*job.original, plan.variants[job.variant]), std::move(*job.built));
    ++count_;
  }
}

}  // namespace shaderprobe::layer
