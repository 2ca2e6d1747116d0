#include "replay/session/open_capture.h"

#include <fmt/format.h>

#include <utf8.h>
#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "replay/os/files.h"
#include "replay/session/replies.h"

namespace shaderprobe {
namespace {

std::string on_one_line(const std::string& text) {
  std::string line;
  for (const char letter : text) {
    const bool is_space = letter == '\n' || letter == ' ';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return line.substr(0, line.find_last_not_of(" .") + 1);
}

[[noreturn]] void explain(const WorkerFailure& failure, const std::string& path,
                          const RenderDocHost& host) {
  const std::string detail = on_one_line(failure.what());
  if (failure.kind.ends_with("IncompatibleVersion")) {
    throw InputError(fmt::format(
        "{} was made by a version of RenderDoc that {} cannot read, most likely a newer one ({})",
        path, host.version, detail));
  }
  if (failure.kind.starts_with("input:")) {
    throw InputError(fmt::format("{} is damaged or cut short ({})", path, detail));
  }
  if (failure.kind == "APIHardwareUnsupported") {
    throw ReplayError(fmt::format(
        "{} needs what this device does not support; replay it on a GPU like the one that made it, "
        "or pick one with --device ({})",
        path, detail));
  }
  throw WorkerFailure(
      failure.kind,
      fmt::format("cannot replay {}: {}; `shaderprobe info` shows what works here", path, detail));
}

}  // namespace

void check_capture_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic(4, '\0');
  if (!file || (!file.read(magic.data(), 4) && file.bad())) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  if (magic != "RDOC") throw InputError(path.string() + " is not a RenderDoc capture");
}

std::vector<Event> open_capture(Worker& worker, const std::filesystem::path& path,
                                std::string* api) {
  const std::string activity = "opening " + path.string();
  std::vector<Event> events;
  try {
    // RenderDoc's Python API takes only UTF-8.
    const auto [file, alias] = os::open_under_alias(path);
    const std::string name = worker.call(
        "open_file", {{"path", utf8::is_valid(path.native()) ? path : alias}}, activity);
    if (api != nullptr) *api = name;
    if (name != kVulkan && !name.starts_with("OpenGL")) {
      throw InputError(fmt::format("{} is a capture of {}{}; only Vulkan and OpenGL are supported",
                                   path.string(), name,
                                   name.starts_with("D3D") ? ", which is Direct3D" : ""));
    }
    events = events_in(worker.call("open_replay", {}, activity));
  } catch (const WorkerFailure& failure) {
    explain(failure, path, worker.host());
  }
  if (events.empty()) throw InputError(path.string() + " has no events");
  return events;
}

}  // namespace shaderprobe
