#include "replay/history/why_sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "replay/history/primitives.h"

namespace shaderprobe {
namespace {

std::optional<uint32_t> last_writer(FrameReader& frame, uint64_t resource, uint32_t reader) {
  const std::vector<Resource::Use>& uses = frame.resource(resource).uses;
  for (auto use = uses.rbegin(); use != uses.rend(); ++use) {
    if (use->event >= reader || !may_write(*use)) continue;
    // RenderDoc takes every storage buffer and storage image for written.
    const Event* event = frame.event(use->event);
    if (!use->usage.ends_with("RWResource") || event == nullptr || event->traces_rays())
      return use->event;
    const ShaderEvent& work = *std::ranges::find(
        frame.session.frame(), use->event, [](const ShaderEvent& each) { return each.event.id; });
    if (std::ranges::any_of(work.pipeline.shaders, [&](const layer::ShaderUse& shader) {
          return frame.session.shader(shader).behaviour().has_side_effects;
        }))
      return use->event;
  }
  return std::nullopt;
}

void set_numbers(WhySource& source, const TexelValue& numbers) {
  std::vector<float> short_numbers(numbers.begin(), numbers.end());
  for (const float number : short_numbers) source.value.push_back(number_to_json(number));
  source.value_text = fmt::format("{{{}}}", fmt::join(short_numbers, ", "));
  if (numbers.size() != 1) return;
  source.value = Json(source.value[0]);
  source.value_text = fmt::format("{}", short_numbers[0]);
}

}  // namespace

std::vector<WhySource> sources_of(FrameReader& frame, const FollowedInvocation& followed,
                                  const SourceMap& source, const Slice& slice) {
  const Steps& steps = followed.invocation.steps;
  std::vector<WhySource> found;
  for (const Slice::Read& read : slice.reads) {
    const FlowAccess& access = followed.flow.accesses[read.access];
    WhySource& own = found.emplace_back(
        WhySource{.kind = access.kind, .name = access.name, .weight = read.weight});
    if (access.position != kNone) own.location = source.places[access.position].location;
    if (access.step != kNone && steps[access.step].value().exists()) {
      own.value = value_to_json(steps.table().types, steps[access.step].value());
      own.value_text = to_text(steps.table().types, steps[access.step].value());
    } else if (const auto number = followed.flow.nodes[access.nodes.at(0)].value) {
      set_numbers(own, {*number});
    }
    const std::optional<BoundResources::View> view = followed.bound.view_of(access);
    if (!view) continue;
    own.resource = view->image.resource;
    own.written_by = last_writer(frame, view->image.resource, followed.work->event.id);
    if (access.offset) own.offset = view->offset + *access.offset;
    // What a frame draws it nearly always reads with clamping, and its textures with repeating.
    own.texel = followed.bound.texel_of(access, followed.invocation, own.written_by.has_value());
    own.knows_mip = followed.bound.knows_mip(access);
  }
  return found;
}

WhySource copied_source(FrameReader& frame, const Texel& texel, uint32_t event) {
  WhySource source{.kind = FlowAccess::Kind::Texel,
                   .name = frame.resource(texel.image.resource).name,
                   .weight = 1,
                   .resource = texel.image.resource,
                   .texel = texel};
  set_numbers(source, frame.value_after(event, texel));
  return source;
}

void add_vertices(FrameReader& frame, WhyLink& link) {
  constexpr double kColouring = 0.3;
  if (!link.invocation || link.invocation->invocation.stage != Stage::Fragment) return;
  const ShaderEvent& work = *link.invocation->work;
  for (size_t index = 0; index < link.sources.size(); ++index) {
    const Slice::Read& read = link.slice.reads[index];
    const spirv::Id input = link.invocation->flow.accesses[read.access].variable;
    const auto location = frame.session.shader(work, Stage::Fragment)
                              .module()
                              .decoration(input, spv::Decoration::Location);
    const bool matters = index == 0 || read.has_nan || read.hue >= kColouring;
    if (link.sources[index].kind != FlowAccess::Kind::Input || !location || !matters) continue;
    WhySource& source = link.sources[index];
    source.vertices = vertices_under(frame, work, link.invocation->invocation);
    if (source.vertices.empty()) return;
    const Selection first{.vertex = source.vertices[0][0], .instance = source.vertices[0][1]};
    const bool by_name = frame.session.device().caps.glsl_version != 0;
    for (const Invocation& vertex : frame.trace(link.event, first, Detail::Lines).invocations) {
      for (const Step& output : outputs_of(vertex)) {
        if (by_name ? output.name() == source.name : output.site().interface_location == location)
          source.varying = output.name();
      }
    }
  }
}

}  // namespace shaderprobe
