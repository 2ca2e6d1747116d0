#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shaderprobe {

/// In pipeline order, which is the order of invocations in a result.
enum class Stage : uint8_t {
  Vertex,
  TessControl,
  TessEval,
  Geometry,
  Task,
  Mesh,
  Fragment,
  Compute,
  RayGen,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
};

inline constexpr std::array<std::string_view, 14> kStageNames = {
    "vertex",  "tess-control", "tess-eval",    "geometry", "task",        "mesh", "fragment",
    "compute", "raygen",       "intersection", "any-hit",  "closest-hit", "miss", "callable"};

constexpr std::string_view name_of(Stage stage) {
  return kStageNames[static_cast<size_t>(stage)];
}

/// The enumerator whose entry in `names` is `name`.
template <class Enum, size_t N>
constexpr std::optional<Enum> enum_named(const std::array<std::string_view, N>& names,
                                         std::string_view name) {
  for (size_t i = 0; i < N; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

constexpr bool has_workgroups(Stage stage) {
  return stage == Stage::Compute || stage == Stage::Task || stage == Stage::Mesh;
}

constexpr bool traces_rays(Stage stage) {
  return stage >= Stage::RayGen;
}

/// Whether `--thread` names the stage's invocations.
constexpr bool has_threads(Stage stage) {
  return has_workgroups(stage) || traces_rays(stage);
}

constexpr bool runs_per_primitive(Stage stage) {
  return stage == Stage::TessControl || stage == Stage::TessEval || stage == Stage::Geometry;
}

}  // namespace shaderprobe
