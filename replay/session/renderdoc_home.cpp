#include "replay/session/renderdoc_home.h"

#include <ostream>

#include "replay/os/files.h"
#include "replay/target/hash.h"

namespace shaderprobe {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChecksumLength = 16;

/// Empty if the user has no folder for caches.
fs::path shared_cache() {
  const auto caches = os::environment("XDG_CACHE_HOME");
  const auto home = os::environment("HOME");
  if (!caches && !home) return {};
  return (caches ? fs::path(*caches) : fs::path(*home) / ".cache") / "shaderprobe" /
         "renderdoc-shaders";
}

}  // namespace

RenderDocHome::RenderDocHome() {
  try {
    const std::string stored = os::read_file(shared_cache());
    const std::string_view cache =
        std::string_view(stored).substr(std::min(stored.size(), kChecksumLength));
    const std::string checksum = Hash().add(cache).text();
    if (!stored.starts_with(checksum)) return;
    fs::create_directories(own_cache().parent_path());
    os::write_atomically(own_cache(), [&](std::ostream& out) { out << cache; });
    given_checksum_ = checksum;
  } catch (const std::runtime_error&) {
    // RenderDoc makes a new one.
  }
}

void RenderDocHome::share_cache() const {
  try {
    const std::string cache = os::read_file(own_cache());
    const std::string checksum = Hash().add(cache).text();
    if (checksum == given_checksum_ || shared_cache().empty()) return;
    // RenderDoc does not say when a full disk has cut its file short.
    os::write_atomically(path() / "room", [](std::ostream& out) { out << '.'; });
    fs::create_directories(shared_cache().parent_path());
    os::write_atomically(shared_cache(), [&](std::ostream& out) { out << checksum << cache; });
  } catch (const std::runtime_error&) {
    // The next worker starts more slowly.
  }
}

void RenderDocHome::drop_shared_cache() const {
  std::error_code ignored;
  if (!given_checksum_.empty()) fs::remove(shared_cache(), ignored);
}

}  // namespace shaderprobe
