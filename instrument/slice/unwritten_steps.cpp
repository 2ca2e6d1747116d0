#include "instrument/slice/unwritten_steps.h"

#include <algorithm>

namespace shaderprobe {

void mark_unwritten(const DataFlow& flow, Invocation& invocation) {
  std::vector<bool> is_unwritten(flow.nodes.size());
  for (size_t index = 0; index < flow.nodes.size(); ++index) {
    const FlowNode& node = flow.nodes[index];
    // What is read from outside is what it is, wherever it is read.
    is_unwritten[index] =
        node.is_unwritten ||
        (node.access == kNone && std::ranges::any_of(node.edges, [&](const FlowNode::Edge& edge) {
           return edge.weight > 0 && is_unwritten[edge.node];
         }));
  }
  if (std::ranges::count(is_unwritten, true) == 0) return;
  std::map<uint32_t, FlowNodes> shown = flow.shown;
  invocation.steps.for_each([&](uint32_t index, const Step& step) {
    const std::optional<uint32_t> location = step.site().interface_location;
    if (step.kind() == StepKind::Output && location && flow.outputs.contains(*location))
      shown[index] = flow.outputs.at(*location);
  });
  const TypeTable& types = invocation.steps.table().types;
  for (const auto& [step, nodes] : shown) {
    const TypeId type = invocation.steps[step].site().type;
    std::vector<Part> scalars;
    if (type != kNone) for_each_scalar(types, {type}, [&](Part part) { scalars.push_back(part); });
    uint64_t words = 0;
    for (size_t i = 0; scalars.size() == nodes.size() && i < nodes.size() && scalars[i].offset < 63;
         ++i)
      words |= is_unwritten[nodes[i]]
                   ? uint64_t{types[scalars[i].type].words == 2 ? 3U : 1U} << scalars[i].offset
                   : 0;
    invocation.steps.mark_unset(step, words);
  }
}

}  // namespace shaderprobe
