#pragma once

#include <filesystem>
#include <string>

#include "replay/os/scratch.h"

namespace shaderprobe {

/// The home folder of one worker's RenderDoc, so that the user's settings and cache are neither
/// read nor changed.
///
/// RenderDoc takes a while to compile its own shaders, so workers share that cache: each gets a
/// copy, and one that ends in good order may replace the shared file, whole. RenderDoc crashes on a
/// damaged cache, so the file has a checksum.
class RenderDocHome {
 public:
  RenderDocHome();

  const std::filesystem::path& path() const { return folder_.path(); }
  /// Once RenderDoc has shut down. A cache that cannot be written is no error.
  void share_cache() const;
  /// After a crash that the cache may have caused.
  void drop_shared_cache() const;

 private:
  std::filesystem::path own_cache() const { return path() / ".renderdoc" / "vkshaders.cache"; }

  os::ScratchFolder folder_;
  std::string given_checksum_;
};

}  // namespace shaderprobe
