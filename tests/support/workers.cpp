#include "tests/support/workers.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "capture/guard/variables.h"

namespace shaderprobe::test {
namespace fs = std::filesystem;

namespace {

std::vector<int> processes_with(const std::vector<std::string>& beginnings) {
  std::vector<int> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const int id = static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::ifstream variables(entry.path() / "environ");
    size_t matched = 0;
    for (std::string variable; id > 0 && std::getline(variables, variable, '\0');) {
      for (const std::string& beginning : beginnings)
        matched += variable.starts_with(beginning) ? 1 : 0;
    }
    if (matched == beginnings.size()) found.push_back(id);
  }
  return found;
}

}  // namespace

std::vector<int> marked_processes(const std::string& mark) {
  return processes_with({"TEST_MARK=" + mark});
}

std::vector<int> marked_workers(const std::string& mark) {
  return processes_with({"TEST_MARK=" + mark, SHADERPROBE_RENDERDOC_HOME_VARIABLE "="});
}

bool is_listening(int process) {
  const fs::path folder = "/proc/" + std::to_string(process);
  std::set<fs::path> open;
  std::error_code gone;
  for (const fs::path& descriptor : fs::directory_iterator(folder / "fd", gone))
    open.insert(fs::read_symlink(descriptor, gone));
  for (const char* table : {"net/tcp", "net/tcp6"}) {
    std::ifstream sockets(folder / table);
    for (std::string line; std::getline(sockets, line);) {
      std::istringstream words(line);
      const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
      if (fields.at(3) == "0A" && open.contains("socket:[" + fields.at(9) + "]")) return true;
    }
  }
  return false;
}

}  // namespace shaderprobe::test
