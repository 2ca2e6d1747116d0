#include "replay/history/annotations.h"

#include "instrument/slice/unwritten_steps.h"
#include "replay/history/frame_reader.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kMostWalkedSteps = 200'000;

}  // namespace

void annotate(Session& session, const TraceRequest& request, Trace& trace) {
  // A marked trace lacks the steps of its pauses.
  if (request.detail != Detail::Everything || request.selection.marked ||
      session.event(request.event).traces_rays())
    return;
  FrameReader frame(session);
  uint64_t walked = 0;
  for (Invocation& invocation : trace.invocations) {
    if ((walked += invocation.steps.size()) > kMostWalkedSteps) return;
    if (invocation.truncated) continue;
    const auto followed = frame.follow(request.event, invocation);
    mark_unwritten(followed->flow, invocation);
    for (const FlowAccess& access : followed->flow.accesses) {
      const auto view = followed->bound.view_of(access);
      if (!view || access.step == kNone) continue;
      const Resource& resource = frame.resource(view->image.resource);
      Touch touch{.resource = resource.name, .id = resource.id};
      if (access.offset) touch.offset = view->offset + *access.offset;
      if (const std::optional<Texel> texel = followed->bound.texel_of(access, invocation, false)) {
        touch.texel = {texel->x, texel->y};
        touch.layer = texel->image.layer;
        if (followed->bound.knows_mip(access)) touch.mip = texel->image.mip;
      }
      invocation.steps.mark_touch(access.step, std::move(touch));
    }
  }
}

}  // namespace shaderprobe
