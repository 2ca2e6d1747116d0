#include "replay/history/history.h"

#include <algorithm>
#include "replay/history/candidates.h"

namespace shaderprobe {

std::optional<uint32_t> last_depth_write(FrameReader& frame, const Texel& texel, uint32_t last) {
  // Between two clears or copies depth moves one way, so the last change is found by bisection,
  // without probes. That also finds the draws that have no fragment shader.
  const Resource& resource = frame.resource(texel.image.resource);
  std::vector<uint32_t> draws;
  for (auto use = resource.uses.rbegin();; ++use) {
    const bool is_end = use == resource.uses.rend();
    if (!is_end && (use->event > last || !may_write(*use))) continue;
    if (!is_end && use->usage == "DepthStencilTarget") {
      draws.insert(draws.begin(), use->event);
      continue;
    }
    const TexelValue result = frame.value_after(last, texel);
    if (!draws.empty() && !is_same(frame.value_after(draws[0] - 1, texel), result)) {
      return *std::ranges::partition_point(draws.begin(), draws.end() - 1, [&](uint32_t draw) {
        return !is_same(frame.value_after(draw, texel), result);
      });
    }
    if (is_end) return std::nullopt;
    if (examine(frame, use->event, texel, Detail::Inputs)) return use->event;
    draws.clear();
  }
}

History run(Session& session, const HistoryRequest& request) {
  FrameReader frame(session);
  History history{.texel = choose_texel(session, request.image, request.x, request.y)};
  for (const uint32_t event :
       find_candidates(frame, history.texel, last_event(session, request.image), true)) {
    std::optional<TexelWrite> write = examine(frame, event, history.texel, Detail::Lines);
    if (!write) continue;
    if (write->depth_test && !write->depth_test->written_by)
      write->depth_test->written_by = last_depth_write(frame, write->depth_test->texel, event - 1);
    history.writes.push_back(std::move(*write));
  }
  history.info = std::move(frame.info);
  history.info.event = request.image.event;
  return history;
}

}  // namespace shaderprobe
