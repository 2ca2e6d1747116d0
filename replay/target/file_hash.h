#pragma once

#include <filesystem>

#include "replay/target/hash.h"

namespace shaderprobe {

/// Throws InputError.
Hash hash_of_file(const std::filesystem::path& path);

}  // namespace shaderprobe
