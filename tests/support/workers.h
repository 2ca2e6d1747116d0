#pragma once

#include <string>
#include <vector>

namespace shaderprobe::test {

/// The processes that were started with `mark` in their environment.
std::vector<int> marked_processes(const std::string& mark);
/// Those of them that we started RenderDoc in.
std::vector<int> marked_workers(const std::string& mark);

/// Whether the process has a TCP socket that listens. False if it has ended.
bool is_listening(int process);

}  // namespace shaderprobe::test
