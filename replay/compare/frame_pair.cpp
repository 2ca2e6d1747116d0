#include "replay/compare/frame_pair.h"

#include <algorithm>

namespace shaderprobe {

Written written_in(FrameReader& frame, uint32_t event) {
  Written found;
  const Event* action = frame.event(event);
  if (action == nullptr || action->traces_rays()) return found;
  if (!action->runs_shaders()) {
    if (const auto image = find_written_image(frame.session, event)) found.images = {*image};
    return found;
  }
  const auto add = [&](const Json& view) {
    if (view.is_null() || !frame.session.resources().contains(view.at("id"))) return;
    const Subimage image{view["id"], view.value("mip", 0U), view.value("layer", 0U)};
    if (!view.contains("format")) found.buffers.push_back(image.resource);
    if (view.contains("format")) found.images.push_back(image);
  };
  const Json& state = frame.state(event);
  for (const Json& target : state.value("targets", Json::array())) add(target);
  add(state.value("depth_target", Json()));
  for (const Json& shader : state.at("shaders")) {
    for (const Json& resource : shader.at("resources")) {
      for (const Json& view :
           resource.at("writable") == true ? resource.at("bound") : Json::array())
        add(view);
    }
  }
  return found;
}

}  // namespace shaderprobe
