#pragma once

#include <array>
#include <string>

#include <optional>
#include "capture/layer/control.h"

namespace shaderprobe {

/// One of RenderDoc's actions, or a command or marker of a live run.
struct Event {
  uint32_t id = 0;
  std::string kind;  ///< "draw", "dispatch", "clear", "marker" and so on.
  std::string name;
  uint32_t parent = 0;  ///< The id of the marker around it, or 0.

  uint32_t vertices = 0;  ///< Or indices.
  uint32_t instances = 0;
  uint32_t first_vertex = 0;
  uint32_t first_instance = 0;
  bool indexed = false;
  std::string target;  ///< The name of a draw's first target, where RenderDoc gives it.

  std::array<uint32_t, 3> groups{};  ///< Of a dispatch or a mesh draw. Of a launch, its rays.
  std::array<uint32_t, 3> first_group{};
  bool is_mesh = false;
  /// Its size is in a buffer, which a live run does not read. The counts above are then 0.
  bool size_unknown = false;

  bool is_draw() const { return kind == "draw"; }
  bool is_dispatch() const { return kind == "dispatch"; }
  bool traces_rays() const { return kind == "trace-rays"; }
  bool runs_shaders() const { return is_draw() || is_dispatch() || traces_rays(); }
  bool is_bookkeeping() const { return kind == "end-marker" || kind == "command-buffer"; }
};

/// A draw, a dispatch or a launch of rays, with what the layer saw of it.
struct ShaderEvent {
  Event event;
  layer::Command command;
  layer::PipelineReport pipeline;
  /// Whether `command` is from a replay of the whole frame, and can have a slot of its own in one.
  bool in_frame = false;
  /// Which of the command's draws it is.
  uint32_t draw_index = 0;

  const layer::ShaderUse* use_of(Stage stage) const {
    for (const layer::ShaderUse& use : pipeline.shaders) {
      if (use.stage == stage) return &use;
    }
    return nullptr;
  }
  /// Each of its shaders once, in pipeline order. A ray tracing pipeline may have several of a
  /// stage.
  std::vector<const layer::ShaderUse*> distinct_shaders() const {
    std::vector<const layer::ShaderUse*> uses;
    for (const layer::ShaderUse& use : pipeline.shaders) {
      if (&pipeline.shaders[index_of(use)] == &use) uses.push_back(&use);
    }
    return uses;
  }
  /// That of the first shader with the same code.
  uint32_t index_of(const layer::ShaderUse& use) const {
    uint32_t index = 0;
    while (!pipeline.shaders.at(index).same_code(use)) ++index;
    return index;
  }
  bool has_tests() const {
    return command.target.has_depth && (command.depth.test || command.depth.stencil);
  }
  /// Whether a fragment that passes the tests may change what later ones are tested against.
  bool tests_write() const { return has_tests() && (command.depth.stencil || command.depth.write); }
};

using ShaderEvents = std::vector<const ShaderEvent*>;

/// The events with ids from `first` to `last`. One id alone must run shaders.
struct EventRange {
  uint32_t first = 0, last = ~0U;

  /// One event, or else all.
  static EventRange of(std::optional<uint32_t> id) { return {id.value_or(0), id.value_or(~0U)}; }
  std::optional<uint32_t> single() const {
    return first == last ? std::optional(first) : std::nullopt;
  }
  bool contains(uint32_t id) const { return id >= first && id <= last; }
};

}  // namespace shaderprobe
