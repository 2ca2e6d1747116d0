#include "tests/support/workers.h"

#include <filesystem>
#include <fstream>

namespace shaderprobe::test {
namespace fs = std::filesystem;

std::vector<int> marked_processes(const std::string& mark) {
  std::vector<int> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const int id = static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::ifstream variables(entry.path() / "environ");
    for (std::string variable; id > 0 && std::getline(variables, variable, '\0');) {
      if (variable == "TEST_MARK=" + mark) found.push_back(id);
    }
  }
  return found;
}

}  // namespace shaderprobe::test
