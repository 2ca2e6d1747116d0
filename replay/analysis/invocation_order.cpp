#include "replay/analysis/invocation_order.h"

#include <algorithm>
#include <bit>

namespace shaderprobe {

void sort_invocations(std::vector<Invocation>& invocations) {
  std::ranges::sort(invocations, [](const Invocation& a, const Invocation& b) {
    if (a.stage != b.stage) return a.stage < b.stage;
    if (a.key != b.key) return a.key < b.key;
    if (a.order != b.order) return a.order < b.order;
    // Nothing tells a fragment its instance, so its depth and its values have to.
    return std::forward_as_tuple(std::bit_cast<uint32_t>(a.depth), a.steps.words()) <
           std::forward_as_tuple(std::bit_cast<uint32_t>(b.depth), b.steps.words());
  });
}

// The GPU numbers the traces of all launch ids together.
void order_rays(Trace& trace) {
  sort_invocations(trace.invocations);
  const Invocation* before = nullptr;
  for (const size_t index : reading_order(trace)) {
    Invocation& call = trace.invocations[index];
    if (!traces_rays(call.stage)) return;
    call.order = before != nullptr && before->key == call.key ? before->order + 1 : 0;
    before = &call;
  }
}

}  // namespace shaderprobe
