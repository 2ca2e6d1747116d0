#pragma once

#include <string>
#include <vector>

namespace shaderprobe::test {

/// The processes that were started with `mark` in their environment.
std::vector<int> marked_processes(const std::string& mark);

}  // namespace shaderprobe::test
