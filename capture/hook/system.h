#pragma once

// The hook's calls to the operating system.

#include <renderdoc_app.h>

#include <filesystem>

#include "capture/hook/outcome.h"

namespace shaderprobe::hook {

/// The oldest version that can add comments to a capture.
using RenderDoc = RENDERDOC_API_1_2_0;

/// RenderDoc's API if the library is in the process, where it then stays. Never loads it.
const RenderDoc* find_renderdoc();

Outcome load_renderdoc(const char* library);
Outcome load_renderdoc_for_opengl(const char* library);

/// Why a file cannot be made at `path`, if it cannot.
Outcome check_writable(const std::filesystem::path& path);

/// RenderDoc does not say when it runs out of room, so this tries whether the file could grow.
std::error_code check_not_cut_short(const std::filesystem::path& capture);

/// The start of a hidden name beside `path` that no other capture uses.
std::filesystem::path temporary_stem(const std::filesystem::path& path);

}  // namespace shaderprobe::hook
