#pragma once

#include <filesystem>

#include "replay/os/process.h"

namespace shaderprobe {

/// A program that may be able to run the worker.
struct HostCandidate {
  std::string program;
  bool is_qrenderdoc = false;
  /// What it needs in its environment.
  std::map<std::string, std::optional<std::string>> environment;
};

/// `given`, or else what SHADERPROBE_RENDERDOC says. Empty if the user has named no installation.
std::string chosen_renderdoc(const std::string& given);

/// In the order in which to try them. Throws InputError if the chosen installation is none.
std::vector<HostCandidate> host_candidates(const std::string& given);

/// Nothing unless `folder` is that of a release or a build.
std::optional<std::filesystem::path> library_in_release(const std::filesystem::path& folder);
/// That of the chosen installation, or else the one on PATH.
std::string qrenderdoc_program(const std::string& given);

/// What to tell the user when no candidate works. `reason` is the first one's.
std::string explain_no_host(const std::string& given, const std::string& reason);

/// How to start the worker. qrenderdoc gets `settings`, an empty folder, in place of the user's.
os::Launch worker_launch(const HostCandidate& host, const std::filesystem::path& settings);

}  // namespace shaderprobe
