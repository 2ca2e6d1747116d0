#pragma once

#include <functional>

#include "capture/layer/binding_tables.h"

namespace shaderprobe::layer {

/// The program's call of a command that runs shaders.
struct WorkCall {
  const char* name;
  Command command;
  /// Records `count` draws of a multi-draw, from `first` on. Other commands ignore the two.
  std::function<void(uint32_t first, uint32_t count)> issue;
  /// For rays: the tables that `issue` reads.
  BindingTables* tables = nullptr;
  /// If not null, why it cannot run with a variant.
  const char* problem = nullptr;

  void issue_whole() const { issue(0, command.draws); }
};

}  // namespace shaderprobe::layer
