#pragma once

#include "replay/batch/run.h"
#include "replay/batch/sources.h"

namespace shaderprobe::batch {

/// Gives each source a record in the folder: a new one, or one that is still good. Throws
/// ReplayError, with the folder as it was, if it holds a finished run and nothing can be replayed.
void measure_all(const BatchRequest& request, const Folder& folder, std::vector<Source> sources);

}  // namespace shaderprobe::batch
