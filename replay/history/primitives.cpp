#include "replay/history/primitives.h"

#include <algorithm>
#include <cmath>

#include "replay/analysis/watch.h"

namespace shaderprobe {
namespace {

using Position = std::array<double, 4>;

struct Primitive {
  uint32_t instance;
  std::vector<uint32_t> indices;
  std::vector<Position> corners;
};

/// Gives each primitive's indices, wound as the first one is.
void assemble(std::string_view topology, std::span<const uint32_t> indices,
              const std::function<void(std::vector<uint32_t>)>& visit) {
  const size_t corners = topology.starts_with("Triangle") ? 3
                         : topology.starts_with("Line")   ? 2
                                                          : 1;
  const bool is_list = topology.ends_with("List");
  for (size_t first = 0, start = 0; first + corners <= indices.size();
       first += is_list ? corners : 1) {
    std::vector<uint32_t> own(&indices[first], &indices[first] + corners);
    if (!is_list && own[0] == kNone) start = first + 1;
    if (std::ranges::count(own, kNone) != 0) continue;
    if (topology == "TriangleFan") own[0] = indices[start];
    if (topology == "TriangleStrip" && (first - start) % 2 == 1) std::swap(own[0], own[1]);
    visit(std::move(own));
  }
}

/// Returns false if the primitives are not the vertex shader's.
bool for_each_primitive(FrameReader& frame, const ShaderEvent& work,
                        const std::function<void(const Primitive&)>& visit) {
  const std::string topology = frame.state(work.event.id).at("topology");
  if (work.use_of(Stage::Vertex) == nullptr || work.use_of(Stage::TessEval) != nullptr ||
      work.use_of(Stage::Geometry) != nullptr || topology.ends_with("Adj"))
    return false;
  const Event& event = work.event;
  if (event.vertices == 0 || event.instances == 0) return true;
  const std::vector<uint32_t> indices = frame.session.vertex_indices(event.id);
  // Engines keep many meshes in one buffer, and many draws' instances in another.
  const uint32_t lowest = indices.empty() ? 0 : std::ranges::min(indices);

  const Watch positions =
      run(frame.session, WatchRequest{.event = event.id,
                                      .selection = {.stages = {Stage::Vertex}},
                                      .variable = "gl_Position",
                                      .may_recompute = false,
                                      .origin = {lowest, event.first_instance}});
  for (uint32_t instance = event.first_instance; instance - event.first_instance < event.instances;
       ++instance) {
    assemble(topology, indices, [&](std::vector<uint32_t> own) {
      Primitive primitive{instance, std::move(own)};
      for (const uint32_t index : primitive.indices) {
        Position& corner = primitive.corners.emplace_back();
        const size_t column = index - lowest, row = instance - event.first_instance;
        const bool has_run = column < positions.width && row < positions.height;
        for (size_t i = 0; i < corner.size(); ++i)
          corner[i] = has_run ? positions.at(row * positions.width + column, i).value_or(NAN) : NAN;
      }
      visit(primitive);
    });
  }
  return true;
}

/// Twice the area in clip space, scaled by the corners' w. So its sign holds behind the camera too.
double determinant(const Position& a, const Position& b, const Position& c) {
  return a[0] * (b[1] * c[3] - c[1] * b[3]) - b[0] * (a[1] * c[3] - c[1] * a[3]) +
         c[0] * (a[1] * b[3] - b[1] * a[3]);
}

bool is_outside(const Primitive& primitive, bool is_opengl) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const double low = axis < 2 || is_opengl ? -1 : 0;
    if (std::ranges::all_of(primitive.corners,
                            [&](const Position& at) { return at[axis] > at[3]; }) ||
        std::ranges::all_of(primitive.corners,
                            [&](const Position& at) { return at[axis] < low * at[3]; }))
      return true;
  }
  return false;
}

bool is_culled(const Primitive& triangle, const Json& state, bool is_opengl) {
  const std::vector<Position>& at = triangle.corners;
  // Vulkan's y points down, unless the viewport's height is negative.
  const bool is_y_up = is_opengl || state.at("viewport").at("height") < 0;
  const bool is_counter_clockwise = (determinant(at[0], at[1], at[2]) > 0) == is_y_up;
  const bool is_front = is_counter_clockwise == (state.at("front_face") == "counter-clockwise");
  return state.at("cull") == "FrontAndBack" || state["cull"] == (is_front ? "Front" : "Back");
}

}  // namespace

std::optional<PrimitiveCounts> count_primitives(FrameReader& frame, const ShaderEvent& work) {
  const bool is_opengl = frame.session.device().caps.glsl_version != 0;
  const Json& state = frame.state(work.event.id);
  PrimitiveCounts counts;
  const bool is_known = for_each_primitive(frame, work, [&](const Primitive& primitive) {
    const std::vector<Position>& at = primitive.corners;
    const auto is_finite = [](const Position& corner) {
      return std::isfinite(corner[0] + corner[1] + corner[2] + corner[3]);
    };
    ++counts.all;
    if (is_outside(primitive, is_opengl)) {
      ++counts.outside;
    } else if (!std::ranges::all_of(at, is_finite) ||
               (at.size() == 3 && determinant(at[0], at[1], at[2]) == 0)) {
      ++counts.degenerate;
    } else if (at.size() == 3 && is_culled(primitive, state, is_opengl)) {
      ++counts.culled;
    }
  });
  return is_known ? std::optional(counts) : std::nullopt;
}

std::vector<std::array<uint32_t, 2>> vertices_under(FrameReader& frame, const ShaderEvent& work,
                                                    const Invocation& fragment) {
  const bool is_opengl = frame.session.device().caps.glsl_version != 0;
  const Json& state = frame.state(work.event.id);
  const Json& port = state.at("viewport");
  const layer::Surface& surface = work.command.target;
  const auto clip = [&](uint32_t pixel, const char* start, const char* size) {
    return 2 * (pixel + 0.5 - port.at(start).get<double>()) / port.at(size).get<double>() - 1;
  };
  const Position pixel = {
      clip(fragment.key.x, "x", "width"),
      clip(surface.is_bottom_up ? surface.height - 1 - fragment.key.y : fragment.key.y, "y",
           "height"),
      0, 1};
  std::vector<std::array<uint32_t, 2>> found;
  double nearest = INFINITY;
  for_each_primitive(frame, work, [&](const Primitive& triangle) {
    const std::vector<Position>& at = triangle.corners;
    if (at.size() != 3 || is_culled(triangle, state, is_opengl)) return;
    const double whole = determinant(at[0], at[1], at[2]);
    const std::array weights = {determinant(pixel, at[1], at[2]) / whole,
                                determinant(at[0], pixel, at[2]) / whole,
                                determinant(at[0], at[1], pixel) / whole};
    double z = 0;
    for (size_t i = 0; i < 3; ++i) z += weights[i] >= 0 ? weights[i] * at[i][2] : NAN;
    const double depth = std::lerp(port.at("min_depth").get<double>(),
                                   port.at("max_depth").get<double>(), is_opengl ? z / 2 + 0.5 : z);
    // Of several that cover the pixel, the fragment's is the one with its depth.
    if (std::isnan(depth) || std::abs(depth - fragment.depth) > nearest) return;
    nearest = std::abs(depth - fragment.depth);
    found.clear();
    for (const uint32_t index : triangle.indices) found.push_back({index, triangle.instance});
  });
  return found;
}

}  // namespace shaderprobe
