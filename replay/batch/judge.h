#pragma once

#include <set>

#include "replay/batch/budget.h"
#include "replay/batch/folder.h"

namespace shaderprobe::batch {

struct Standards {
  std::optional<Folder> baseline;
  Budget budget;
  /// Instructions and findings always are.
  bool gates_pictures = false;
  bool gates_time = false;
};

/// Sets a record's `regressions`, its `notes` and its `baseline`, and its events' `before`. Adds
/// the indices of the rules that match any of it to `used`.
void judge(Json& record, const Json* before, const Standards& standards, std::set<size_t>& used);

}  // namespace shaderprobe::batch
