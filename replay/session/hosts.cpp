#include "replay/session/hosts.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "replay/error.h"
#include "replay/os/files.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;
using Candidates = std::vector<HostCandidate>;

constexpr const char* kQrenderdoc = "qrenderdoc";
constexpr const char* kOwnPython = "bin/python3.11";

/// RenderDoc's module is built for one Python: usually the system's, not the first on PATH.
Candidates pythons() {
  if (const auto chosen = os::environment("SHADERPROBE_PYTHON")) return {{*chosen}};
  Candidates all = {{"/usr/bin/python3"}, {"python3"}};
  for (int minor = 15; minor >= 6; --minor) all.push_back({fmt::format("python3.{}", minor)});
  return all;
}

/// A Qt that is linked in may have no other platform than X.
void add_qrenderdoc(Candidates& to, const std::string& program) {
  to.push_back({program, true, {{"QT_QPA_PLATFORM", "offscreen"}}});
  if (os::environment("DISPLAY")) to.push_back({program, true, {{"QT_QPA_PLATFORM", "xcb"}}});
}

Candidates candidates_at(const fs::path& path) {
  std::error_code ignored;
  Candidates found;
  if (fs::is_regular_file(path, ignored)) {
    if (!path.filename().string().starts_with(kQrenderdoc)) return {{fs::absolute(path)}};
    add_qrenderdoc(found, fs::absolute(path));
  }
  // What our scripts unpack brings the Python that its module was built for.
  if (fs::exists(path / kOwnPython, ignored)) found.push_back({fs::absolute(path / kOwnPython)});
  for (const fs::path& folder : {path, path / "lib"}) {
    if (!fs::exists(folder / "renderdoc.so", ignored)) continue;
    for (HostCandidate& python : pythons()) {
      for (const char* list : {"PYTHONPATH", "LD_LIBRARY_PATH"})
        python.environment[list] = os::prepend_to_list(fs::absolute(folder), list);
      found.push_back(std::move(python));
    }
  }
  for (const fs::path& program : {path / kQrenderdoc, path / "bin" / kQrenderdoc}) {
    if (fs::is_regular_file(program, ignored)) add_qrenderdoc(found, fs::absolute(program));
  }
  return found;
}

/// As qrenderdoc starts, Python's readline and RenderDoc's thread that lists GPUs both set
/// variables. A new one moves the environment, which crashes the other thread if it is reading, so
/// they are there from the start.
void add_variables_that_qrenderdoc_sets(os::Launch& launch) {
  launch.environment.insert({{"LINES", "24"},
                             {"COLUMNS", "80"},
                             {"ENABLE_VULKAN_RENDERDOC_CAPTURE", "0"},
                             {"DISABLE_LAYER_NV_OPTIMUS_1", ""}});
  for (const char* name :
       {"DISABLE_RTSS_LAYER", "DISABLE_VULKAN_OBS_CAPTURE", "DISABLE_VULKAN_OW_OBS_CAPTURE",
        "NODEVICE_SELECT", "DISABLE_LAYER_AMD_SWITCHABLE_GRAPHICS_1",
        "VK_LAYER_bandicam_helper_DEBUG_1", "DISABLE_SAMPLE_LAYER", "DISABLE_GAMEPP_LAYER",
        "DISABLE_LAYER"})
    launch.environment.emplace(name, "1");
}

}  // namespace

std::string chosen_renderdoc(const std::string& given) {
  return given.empty() ? os::environment("SHADERPROBE_RENDERDOC").value_or("") : given;
}

Candidates host_candidates(const std::string& given) {
  const std::string chosen = chosen_renderdoc(given);
  Candidates found = chosen.empty() ? pythons() : candidates_at(chosen);
  if (chosen.empty() && !os::environment("SHADERPROBE_PYTHON")) {
    add_qrenderdoc(found, kQrenderdoc);
    const fs::path beside_us = os::private_directory().parent_path().parent_path() / "renderdoc";
    std::ranges::move(candidates_at(beside_us), std::back_inserter(found));
  }
  if (!found.empty()) return found;
  throw InputError(fmt::format(
      "there is no RenderDoc at {}; {} takes qrenderdoc, the folder of a release or a build, or a "
      "Python that has the renderdoc module",
      chosen, given.empty() ? "SHADERPROBE_RENDERDOC" : "--renderdoc"));
}

std::optional<fs::path> library_in_release(const fs::path& folder) {
  std::error_code ignored;
  for (const char* name : {"lib/librenderdoc.so", "librenderdoc.so"}) {
    if (!folder.empty() && fs::is_regular_file(folder / name, ignored))
      return fs::absolute(folder / name);
  }
  return std::nullopt;
}

std::string qrenderdoc_program(const std::string& given) {
  for (const HostCandidate& host : host_candidates(given)) {
    if (host.is_qrenderdoc) return host.program;
  }
  return kQrenderdoc;
}

std::string explain_no_host(const std::string& given, const std::string& reason) {
  if (const std::string chosen = chosen_renderdoc(given); !chosen.empty())
    return fmt::format("cannot use the RenderDoc at {} ({})", chosen, reason);
  return fmt::format(
      "found no Python with RenderDoc's module ({}); install python3-renderdoc, name such a "
      "Python in SHADERPROBE_PYTHON, or give the folder of a RenderDoc release with --renderdoc",
      reason);
}

os::Launch worker_launch(const HostCandidate& host, const fs::path& settings) {
  const fs::path folder = os::private_directory() / "worker";
  os::Launch launch{{host.program, host.is_qrenderdoc ? "--python" : "-B", folder / "main.py"},
                    host.environment};
  launch.environment["SHADERPROBE_WORKER"] = folder;
  if (!host.is_qrenderdoc) return launch;
  // Without these answers it would ask the user, look for updates, and listen for a debugger.
  fs::create_directories(settings / kQrenderdoc);
  os::write_atomically(settings / kQrenderdoc / "UI.config", [](std::ostream& out) {
    out << R"({"rdocConfigData": 1, "Analytics_TotalOptOut": true,)"
        << R"( "CheckUpdate_AllowChecks": false, "Tips_HasSeenFirst": true,)"
        << R"( "Python_DebugEnabled": false})";
  });
  launch.environment.insert({
      {"XDG_DATA_HOME", settings},
      // The Vulkan loader looks there for the user's drivers and layers, so the worker restores it.
      {"SHADERPROBE_DATA_HOME", os::environment("XDG_DATA_HOME").value_or("")},
      {"XDG_RUNTIME_DIR", os::environment("XDG_RUNTIME_DIR").value_or(settings)},
      {"RENDERDOC_TEMP", settings},
      // Qt reads the script's path in the locale's encoding.
      {"LC_ALL", "C.UTF-8"},
  });
  add_variables_that_qrenderdoc_sets(launch);
  return launch;
}

}  // namespace shaderprobe
