// Takes an analysis through many events. One that cannot be probed is left out and listed, and does
// not cost the others their result.
#pragma once

#include <functional>
#include <vector>

#include "replay/analysis/result.h"

namespace shaderprobe {

using WorkList = std::vector<const Work*>;

/// The draws and dispatches from `first` to `last` whose shaders can be read. The other events that
/// run shaders are added to `skipped`.
WorkList probeable_works(Session& session, std::vector<Skipped>& skipped, uint32_t first = 0,
                         uint32_t last = ~0U);

/// Runs `probe` for each group of `works` that can share a replay. If it throws ShaderRefused or
/// UnreadableShader, it must have changed nothing: it is called again for the groups without the
/// pipeline at fault, whose events are added to `skipped`. Without that list, the error goes on up.
void for_each_batch(Session& session, const WorkList& works, std::vector<Skipped>* skipped,
                    const std::function<void(const WorkList&)>& probe);

/// Calls `action`. Returns why a shader cannot be probed, if that is what it throws.
std::optional<std::string> refusal_of(const std::function<void()>& action);

}  // namespace shaderprobe
