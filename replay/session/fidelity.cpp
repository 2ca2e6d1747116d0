#include "replay/session/fidelity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace shaderprobe {
namespace {

void add_new(std::vector<std::string>& to, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(to, name) == 0) to.push_back(name);
  }
}

}  // namespace

void Fidelity::merge(const Fidelity& other) {
  identical &= other.identical;
  checked &= other.checked;
  recomputed |= other.recomputed;
  lacks_state |= other.lacks_state;
  if (other.deterministic) deterministic = deterministic.value_or(false) || *other.deterministic;
  compared_bytes = std::max(compared_bytes, other.compared_bytes);
  differing_bytes = std::max(differing_bytes, other.differing_bytes);
  add_new(differing_resources, other.differing_resources);
  add_new(uncaptured, other.uncaptured);
}

std::string Fidelity::warning() const {
  if (identical) return {};
  const std::string where = fmt::format("{} of {} bytes, in {}", differing_bytes, compared_bytes,
                                        fmt::join(differing_resources, ", "));
  if (deterministic == false) {
    return "the outputs differ from a plain replay's (" + where +
           "), but plain replays also differ from each other: the shader has a race or uses "
           "atomics";
  }
  if (lacks_state) {
    return "the probes changed the outputs (" + where +
           "); the pipeline has state that is newer than shaderprobe, and its probed copy lacks it";
  }
  return "the probes changed the outputs (" + where +
         "); the driver has compiled the arithmetic otherwise, so values may differ from the "
         "program's";
}

Fidelity compare(const Outputs& plain, const Outputs& probed) {
  Fidelity result{.compared_bytes = plain.bytes.size()};
  if (plain.bytes.size() != probed.bytes.size()) {
    return {false, {}, false, plain.bytes.size(), plain.bytes.size(), {"the list of outputs"}};
  }
  size_t offset = 0;
  for (const Outputs::Resource& resource : plain.resources) {
    const std::byte* a = plain.bytes.data() + offset;
    const std::byte* b = probed.bytes.data() + offset;
    offset += resource.size;
    if (std::memcmp(a, b, resource.size) == 0) continue;
    for (size_t i = 0; i < resource.size; ++i) result.differing_bytes += a[i] != b[i] ? 1 : 0;
    result.identical = false;
    result.differing_resources.push_back(resource.name);
  }
  return result;
}

}  // namespace shaderprobe
