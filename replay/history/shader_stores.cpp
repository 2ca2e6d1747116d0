#include "replay/history/shader_stores.h"

#include <algorithm>
#include <cmath>

#include "instrument/passes/writers_pass.h"
#include "replay/analysis/invocation_id.h"

namespace shaderprobe {
namespace {

/// Each takes a replay.
constexpr size_t kMostTracedWriters = 16;

using Wanted = std::function<std::optional<std::array<uint32_t, 3>>(const BoundResources::View&)>;

/// Hands `visit` the invocations that may have made the store, until it returns true.
void for_each_writer(
    FrameReader& frame, uint32_t event, uint64_t resource, const Wanted& wanted_in,
    const std::function<bool(const std::shared_ptr<const FollowedInvocation>&)>& visit) {
  Session& session = frame.session;
  const ShaderEvent& work = session.work(event);
  if (work.event.traces_rays()) return;
  for (const layer::ShaderUse& use : work.pipeline.shaders) {
    for (const auto& [variable, view] :
         BoundResources(session, work, use.stage, frame.state(event)).writers_of(resource)) {
      const auto wanted = wanted_in(view);
      if (!wanted) continue;
      const ProbePlan plan{.events = EventRange::of(event),
                           .selection = {.stages = {use.stage}},
                           .shows_values = true,
                           .record_words = uint64_t{WritersPart::kRoom} * kKeyWords,
                           .checks_fidelity = false,
                           .instrument =
                               [id = variable](StageSetup& setup) {
                                 setup.instrument(instrument_writers, id);
                                 return true;
                               },
                           .arm =
                               [&](std::span<StageSetup> stages, RecordSpace& space) {
                                 stages[0].header.set_part(WritersPart{*wanted});
                                 stages[0].header.data =
                                     space.allocate(uint64_t{WritersPart::kRoom} * kKeyWords);
                               }};
      const ProbedRun run = probe_event(session, plan);
      std::vector<Key> keys = WritersModule::decode(run.stages.at(0).header, run.records);
      std::ranges::sort(keys, std::less());
      keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
      keys.resize(std::min(keys.size(), kMostTracedWriters));
      for (const Key& key : keys) {
        for (Invocation& each :
             frame
                 .trace(event, InvocationId::of(run.stages[0], key).selection(), Detail::Everything)
                 .invocations) {
          if (visit(frame.follow(event, std::move(each)))) return;
        }
      }
    }
  }
}

}  // namespace

std::optional<ShaderStore> find_store(FrameReader& frame, uint32_t event, const Texel& texel,
                                      const TexelValue& result) {
  constexpr double kRounding = 0.01;
  const Wanted wanted =
      [&](const BoundResources::View& view) -> std::optional<std::array<uint32_t, 3>> {
    if (view.image.mip != texel.image.mip || view.image.layer > texel.image.layer)
      return std::nullopt;
    return std::array{texel.x, flipped_row(frame.session, texel.image, texel.y),
                      texel.image.layer - view.image.layer};
  };
  std::optional<ShaderStore> best;
  double least = INFINITY;
  for_each_writer(frame, event, texel.image.resource, wanted, [&](const auto& followed) {
    for (const FlowAccess& access : followed->flow.accesses) {
      if (!access.is_store ||
          followed->bound.texel_of(access, followed->invocation, false) != texel)
        continue;
      double distance = 0;
      for (size_t i = 0; i < std::min(result.size(), access.nodes.size()); ++i)
        distance += std::abs(followed->flow.nodes[access.nodes[i]].value.value_or(0) - result[i]);
      if (distance > least) continue;
      least = std::isnan(distance) ? 0 : distance;
      best = {followed, access.nodes};
    }
    return least < kRounding;
  });
  return best;
}

std::optional<ShaderStore> find_store(FrameReader& frame, uint32_t event, uint64_t buffer,
                                      uint64_t offset, uint32_t word) {
  const Wanted wanted =
      [&](const BoundResources::View& view) -> std::optional<std::array<uint32_t, 3>> {
    if (view.offset > offset) return std::nullopt;
    return std::array{word, static_cast<uint32_t>(offset - view.offset), 0U};
  };
  std::optional<ShaderStore> found;
  for_each_writer(frame, event, buffer, wanted, [&](const auto& followed) {
    for (const FlowAccess& access : followed->flow.accesses) {
      const auto view = followed->bound.view_of(access);
      if (!access.is_store || !view || view->image.resource != buffer || !access.offset) continue;
      const uint64_t start = view->offset + *access.offset;
      const std::vector<uint32_t> words = followed->invocation.steps[access.step].value().words;
      if (start > offset || offset - start >= WritersPart::reach_of(words.size())) continue;
      // Padding may lie before it, so its word may come earlier than its offset says.
      for (size_t i = std::min<size_t>((offset - start) / 4 + 1, words.size()); i-- > 0;) {
        if (words[i] != word || words.size() != access.nodes.size()) continue;
        found = {followed, {access.nodes.begin() + static_cast<ptrdiff_t>(i), access.nodes.end()}};
        break;
      }
    }
    return found.has_value();
  });
  return found;
}

}  // namespace shaderprobe
