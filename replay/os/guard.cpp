#include "replay/os/guard.h"

#include "capture/guard/variables.h"
#include "replay/os/files.h"

namespace shaderprobe::os {

void guard_renderdoc(Launch& launch, const std::filesystem::path& home) {
  const auto prepend = [&](const std::string& first, const char* name) {
    const std::optional<std::string> rest = variable_of(launch, name);
    launch.environment[name] = rest ? first + ":" + *rest : first;
  };
  std::filesystem::path library = private_directory() / "libshaderprobe_guard.so";
  // LD_PRELOAD cannot hold a path with a space.
  if (library.native().find(' ') != std::string::npos) {
    prepend(library.parent_path(), "LD_LIBRARY_PATH");
    library = library.filename();
  }
  prepend(library, "LD_PRELOAD");
  // A program under AddressSanitizer would refuse to start behind another library.
  prepend("verify_asan_link_order=0", "ASAN_OPTIONS");
  launch.environment[SHADERPROBE_RENDERDOC_HOME_VARIABLE] = home;
}

}  // namespace shaderprobe::os
