#include "replay/analysis/invocation_id.h"

namespace shaderprobe {

InvocationId InvocationId::of(const StageSetup& setup, const Key& key) {
  const ProbeOptions& options = setup.options;
  return {setup.stage, key, options.read_primitive, options.read_layer || options.read_view,
          options.read_sample};
}

Selection InvocationId::selection() const {
  Selection found = selection_of(stage, key);
  if (has_primitive) found.primitive = key.primitive;
  if (has_layer) found.layer = key.z;
  if (has_sample) found.sample = key.sample;
  return found;
}

void note_shown(Provenance& info, const std::vector<InvocationId>& shown) {
  if (!info.event || shown.empty()) return;
  std::vector<PixelBox> pixels;
  for (const InvocationId& id : shown) {
    if (id.stage != Stage::Fragment) return;
    pixels.push_back({id.key.x, id.key.y});
  }
  info.fidelity.note_shown(pixels);
}

}  // namespace shaderprobe
