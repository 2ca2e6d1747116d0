#include "replay/history/frame_reader.h"

#include <algorithm>

namespace shaderprobe {

const Event* FrameReader::event(uint32_t id) const {
  return event_with_id(session.events(), id);
}

const Json& FrameReader::state(uint32_t id) {
  if (!states_.contains(id)) states_[id] = session.state(id);
  return states_[id];
}

TexelValue FrameReader::value_after(uint32_t id, const Texel& texel) {
  if (const auto known = values_.find({id, texel}); known != values_.end()) return known->second;
  const std::optional<Image> image = session.image(id, texel.image);
  TexelValue value;
  for (uint32_t component = 0; image && component < image->components; ++component) {
    const size_t at = size_t{texel.y} * image->width + texel.x;
    value.push_back(image->integers.empty()
                        ? image->texels.at(at)[component]
                        : static_cast<double>(image->integers.at(at)[component]));
  }
  return values_[{id, texel}] = value;
}

Trace FrameReader::trace(uint32_t id, const Selection& selection, Detail detail) {
  // The last bit of a value is not worth up to three more compiles here.
  TraceResult result = run(
      session,
      TraceRequest{.event = id, .selection = selection, .detail = detail, .seeks_fidelity = false});
  info.merge(result.info);
  return std::move(result.trace);
}

std::shared_ptr<const FollowedInvocation> FrameReader::follow(uint32_t id, Invocation invocation) {
  const ShaderEvent& work = session.work(id);
  const Stage stage = invocation.stage;
  const Shader& shader = session.shader(work, stage);
  spirv::Specialisation constants;
  for (const layer::Specialised& constant : work.use_of(stage)->constants)
    constants[static_cast<uint32_t>(constant.id)] = constant.bits;
  DataFlow flow = follow_trace(shader.module(), shader.entry(), invocation, constants);
  return std::make_shared<FollowedInvocation>(
      FollowedInvocation{&work, std::move(invocation), std::move(flow),
                         BoundResources(session, work, stage, state(id))});
}

}  // namespace shaderprobe
