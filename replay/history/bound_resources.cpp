#include "replay/history/bound_resources.h"

#include <algorithm>
#include <cmath>

#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "replay/session/declarations.h"

namespace shaderprobe {
namespace {

/// A direction as the two coordinates on a cube's face, and the face, by the table that Vulkan and
/// OpenGL share.
std::array<double, 3> on_cube(double x, double y, double z) {
  const auto on = [](double s, double t, double major, int axis) {
    return std::array{s / std::abs(major) / 2 + 0.5, t / std::abs(major) / 2 + 0.5,
                      2.0 * axis + (major < 0 ? 1 : 0)};
  };
  if (std::abs(z) >= std::max(std::abs(x), std::abs(y))) return on(z < 0 ? -x : x, -y, z, 2);
  return std::abs(y) >= std::abs(x) ? on(x, y < 0 ? -z : z, y, 1) : on(x < 0 ? z : -z, -y, x, 0);
}

}  // namespace

BoundResources::BoundResources(Session& session, const ShaderEvent& work, Stage stage,
                               const Json& state)
    : session_(session), module_(session.shader(work, stage).module()) {
  const bool by_name = session.device().caps.glsl_version != 0;
  for (const Json& shader : state.at("shaders")) {
    for (const Json& entry :
         shader.at("stage") == name_of(stage) ? shader.at("resources") : Json::array()) {
      const std::vector<std::string> path = split_path(entry.at("name").get<std::string>());
      for (const spirv::Instruction* variable : variables_of(module_, entry, by_name)) {
        if (entry.at("writable") == true) writable_.insert(variable->result());
        // OpenGL lists each element of an array by itself.
        size_t element = by_name && path.size() == 2 ? path_index(path[1]).value_or(0) : 0;
        std::vector<std::optional<View>>& views = views_[variable->result()];
        views.resize(std::max(views.size(), element + entry.at("bound").size()));
        for (const Json& view : entry["bound"]) {
          if (!view.is_null() && session.resources().contains(view.at("id")))
            views[element] = {{view["id"], view.value("mip", 0U), view.value("layer", 0U)},
                              view.value("offset", uint64_t{0})};
          ++element;
        }
      }
    }
  }
}

std::optional<BoundResources::View> BoundResources::view_of(const FlowAccess& access) const {
  const auto found = views_.find(access.variable);
  return found != views_.end() && access.element < found->second.size()
             ? found->second[access.element]
             : std::nullopt;
}

std::optional<Texel> BoundResources::texel_of(const FlowAccess& access,
                                              const Invocation& invocation, bool clamps) const {
  const std::optional<View> view = view_of(access);
  if (!view || access.coordinate.empty() ||
      !session_.resources().at(view->image.resource).is_image())
    return std::nullopt;
  const Resource& resource = session_.resources().at(view->image.resource);
  const spirv::Instruction& type = module_.definition(access.image_type);
  const auto dimension = static_cast<spv::Dim>(type[kImageDim]);
  const bool is_sampled = spirv::samples_image(module_[access.position].op());
  const auto given = [&](size_t axis) {
    return axis < access.coordinate.size() ? access.coordinate[axis] : 0;
  };

  std::array<double, 3> at = {
      given(0), given(1),
      type[kImageArrayed] != 0 || dimension == spv::Dim::Dim3D || dimension == spv::Dim::Cube
          ? given(2)
          : 0};
  if (dimension == spv::Dim::Dim1D) at = {given(0), 0, type[kImageArrayed] != 0 ? given(1) : 0};
  if (dimension == spv::Dim::SubpassData)
    at = {at[0] + invocation.key.x, at[1] + invocation.key.y, 1.0 * invocation.key.z};
  if (dimension == spv::Dim::Cube && is_sampled) {
    at = on_cube(given(0), given(1), given(2));
    at[2] += type[kImageArrayed] != 0 ? 6 * std::round(given(3)) : 0;
  }
  Subimage image = view->image;
  const double lod = std::isfinite(access.lod.value_or(0)) ? std::round(access.lod.value_or(0)) : 0;
  image.mip = static_cast<uint32_t>(
      std::clamp<double>(image.mip + lod, image.mip, std::max(resource.mips - 1, image.mip)));
  image.sample = std::min(access.sample, std::max(resource.samples, 1U) - 1);
  const std::array<uint32_t, 3> size = resource.size_at(image.mip);
  std::array<uint32_t, 3> texel{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const bool is_layer = axis == 2 && dimension != spv::Dim::Dim3D;
    const double scale = is_sampled && dimension != spv::Dim::Rect ? size[axis] : 1;
    const double index = is_layer
                             ? std::round(at[axis]) + image.layer
                             : std::floor(at[axis] * scale) + (axis < 2 ? access.shift[axis] : 0);
    const double inside = std::clamp<double>(index, 0, size[axis] - 1);
    if (std::isnan(index) || (inside != index && !(is_sampled && (clamps || is_layer))))
      return std::nullopt;
    texel[axis] = static_cast<uint32_t>(inside);
  }
  image.layer = texel[2];
  return Texel{image, texel[0], flipped_row(session_, image, texel[1])};
}

bool BoundResources::knows_mip(const FlowAccess& access) const {
  const std::optional<View> view = view_of(access);
  return access.lod ||
         (view && session_.resources().at(view->image.resource).mips <= view->image.mip + 1);
}

std::multimap<spirv::Id, BoundResources::View> BoundResources::writers_of(uint64_t resource) const {
  std::multimap<spirv::Id, View> found;
  for (const spirv::Id variable : writable_) {
    for (const std::optional<View>& view : views_.at(variable)) {
      if (view && view->image.resource == resource) found.emplace(variable, *view);
    }
  }
  return found;
}

}  // namespace shaderprobe
