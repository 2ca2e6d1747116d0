#include "instrument/trace/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace shaderprobe {
namespace {

/// Keeps the last step of each name, in the order in which the names first came.
class LatestSteps {
 public:
  void add(const Step& step) {
    const Value value = step.value();
    if (!value.unset.empty() && std::ranges::count(value.unset, false) == 0) return;
    const auto [found, is_new] = places_.try_emplace(step.name(), steps_.size());
    if (is_new) steps_.push_back(step);
    steps_[found->second] = step;
  }

  std::vector<Step> take() {
    places_.clear();
    return std::exchange(steps_, {});
  }

 private:
  std::vector<Step> steps_;
  std::map<std::string, size_t> places_;
};

std::vector<Step> latest_of_kind(const Invocation& invocation, StepKind kind) {
  LatestSteps latest;
  invocation.steps.for_each([&](uint32_t, const Step& step) {
    if (step.kind() == kind) latest.add(step);
  });
  return latest.take();
}

}  // namespace

size_t visible_invocation(const Trace& trace) {
  if (traces_rays(trace.invocations[0].stage)) return reading_order(trace)[0];
  for (size_t index = trace.invocations.size(); index-- > 0;) {
    const Invocation& invocation = trace.invocations[index];
    if (invocation.rejected != true && !invocation.discarded()) return index;
  }
  return trace.invocations.size() - 1;
}

std::vector<size_t> reading_order(const Trace& trace) {
  const std::vector<Invocation>& all = trace.invocations;
  std::vector<size_t> indices(all.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (all.empty() || !traces_rays(all[0].stage)) return indices;
  std::ranges::stable_sort(indices, [&](size_t a, size_t b) {
    return all[a].key != all[b].key ? all[a].key < all[b].key : all[a].order < all[b].order;
  });
  return indices;
}

std::string describe(const Invocation& invocation) {
  const Key& key = invocation.key;
  const Stage stage = invocation.stage;
  std::string text(name_of(stage));
  if (has_threads(stage)) return text + fmt::format(" thread {},{},{}", key.x, key.y, key.z);
  if (stage == Stage::Vertex) {
    text += fmt::format(" {}, instance {}", key.x, key.y);
  } else if (stage == Stage::Fragment) {
    text += fmt::format(" at pixel {},{}", key.x, key.y);
    if (invocation.has_primitive) text += fmt::format(", primitive {}", key.primitive);
    if (invocation.has_sample) text += fmt::format(", sample {}", key.sample);
  } else if (stage == Stage::TessEval) {
    text += fmt::format(" of primitive {} at {:.3g},{:.3g}", key.primitive,
                        (key.sample & 0xFFFF) / 65535.0, (key.sample >> 16) / 65535.0);
  } else {
    text += fmt::format(" of primitive {}, invocation {}", key.primitive, key.sample);
  }
  if (invocation.has_layer) text += fmt::format(", layer {}", key.z);
  return text;
}

std::vector<Step> inputs_of(const Invocation& invocation) {
  return latest_of_kind(invocation, StepKind::Input);
}

std::vector<Step> outputs_of(const Invocation& invocation) {
  if (invocation.stage != Stage::Geometry) return latest_of_kind(invocation, StepKind::Output);
  std::vector<std::vector<Step>> vertices = vertices_of(invocation);
  return vertices.empty() ? std::vector<Step>() : std::move(vertices.back());
}

std::vector<std::vector<Step>> vertices_of(const Invocation& invocation) {
  std::vector<std::vector<Step>> vertices;
  LatestSteps latest;
  invocation.steps.for_each([&](uint32_t, const Step& step) {
    if (step.kind() == StepKind::Output) latest.add(step);
    if (step.kind() == StepKind::Emit && step.site().name == "vertex") {
      vertices.push_back(latest.take());
    }
  });
  return vertices;
}

}  // namespace shaderprobe
