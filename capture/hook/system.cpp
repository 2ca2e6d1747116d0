#include "capture/hook/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "capture/hook/ports.h"
#include "capture/hook/replacing.h"
#include "capture/rebind.h"

namespace shaderprobe::hook {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibrary = "librenderdoc.so";

/// Unlike dlopen with a bare name, this does not search the disk when the library is absent.
const char* loaded_path() {
  const char* path = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* result) {
        if (std::strstr(info->dlpi_name, kLibrary) == nullptr) return 0;
        *static_cast<const char**>(result) = info->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

const RenderDoc* api_of(void* library) {
  if (library == nullptr) return nullptr;
  const auto get = reinterpret_cast<pRENDERDOC_GetAPI>(dlsym(library, "RENDERDOC_GetAPI"));
  void* api = nullptr;
  if (get == nullptr || get(eRENDERDOC_API_Version_1_2_0, &api) != 1) return nullptr;
  return static_cast<const RenderDoc*>(api);
}

std::atomic<const RenderDoc*> known_api;

/// RenderDoc assumes that its launcher changed a variable, and empties it as it loads. That would
/// break the program's children.
class KeptVariable {
 public:
  explicit KeptVariable(const char* name) : name_(name), was_set_(std::getenv(name) != nullptr) {
    if (was_set_) value_ = std::getenv(name);
  }
  KeptVariable(const KeptVariable&) = delete;
  KeptVariable& operator=(const KeptVariable&) = delete;
  ~KeptVariable() { was_set_ ? setenv(name_, value_.c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  bool was_set_;
  std::string value_;
};

Outcome open_library(const char* library) {
  const KeptVariable search_path("LD_LIBRARY_PATH");
  const KeptVariable preload("LD_PRELOAD");
  const NoControlPort no_port;
  // Local, so that RenderDoc's own fork and exec do not replace the program's.
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) {
    return {SHADERPROBE_NO_RENDERDOC, std::string("cannot load RenderDoc: ") + dlerror()};
  }
  known_api = api_of(handle);
  if (known_api != nullptr) return {};
  return {SHADERPROBE_NO_RENDERDOC, std::string(library) + " does not offer RenderDoc's API 1.2"};
}

Outcome open_if_absent(const char* library) {
  if (find_renderdoc() != nullptr) return {};
  return open_library(library != nullptr ? library : kLibrary);
}

/// These stay beneath RenderDoc, and we keep the system's dlopen.
bool is_above_renderdoc(std::string_view file) {
  constexpr std::array kBeneath = {
      "libGL.", "libGLX",    "libGLES", "libGLdispatch", "libOpenGL",      "libEGL", "libglapi",
      "libgbm", "libnvidia", "libc.",   "ld-",           "libshaderprobe", kLibrary};
  return std::ranges::none_of(kBeneath, [&](const char* start) { return file.starts_with(start); });
}

}  // namespace

const RenderDoc* find_renderdoc() {
  if (known_api != nullptr) return known_api;
  if (const char* path = loaded_path()) {
    known_api = api_of(dlopen(path, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE));
  }
  return known_api;
}

Outcome load_renderdoc(const char* library) {
  if (Outcome opened = open_if_absent(library); !opened.ok()) return opened;
  setenv("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1", 1);
  return {};
}

Outcome load_renderdoc_for_opengl(const char* library) {
  if (Outcome opened = open_if_absent(library); !opened.ok()) return opened;
  const char* path = loaded_path();
  if (path == nullptr)
    return {SHADERPROBE_NO_RENDERDOC, std::string("RenderDoc's file must be called ") + kLibrary};
  void* handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  // RenderDoc's dlopen hands out RenderDoc to a program that asks for libGL or libEGL.
  rebind_imports(is_above_renderdoc, [&](const char* name) -> void* {
    const std::string_view text = name;
    if (!text.starts_with("gl") && !text.starts_with("egl") && text != "dlopen") return nullptr;
    void* function = dlsym(handle, name);
    Dl_info owner{};
    return dladdr(function, &owner) != 0 && std::strcmp(owner.dli_fname, path) == 0 ? function
                                                                                    : nullptr;
  });
  return {};
}

Outcome check_writable(const fs::path& path) {
  const auto refuse = [&](const char* why) {
    return Outcome{SHADERPROBE_WRITE_FAILED, "cannot write " + path.string() + ": " + why};
  };
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  // Renaming over a device, such as /dev/null, would replace it.
  if (fs::exists(status) && !fs::is_regular_file(status)) return refuse("not a regular file");
  if (access((link_target(path).parent_path() / ".").c_str(), W_OK) != 0)
    return refuse(std::strerror(errno));
  return {};
}

std::error_code check_not_cut_short(const fs::path& capture) {
  const int file = open(capture.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return {errno, std::generic_category()};
  constexpr off_t kBlock = 4096;
  const off_t size = lseek(file, 0, SEEK_END);
  int error = pwrite(file, "", 1, size + kBlock) == 1 ? 0 : errno;
  if (ftruncate(file, size) != 0 && error == 0) error = errno;
  close(file);
  return {error, std::generic_category()};
}

fs::path temporary_stem(const fs::path& path) {
  static std::atomic<unsigned> count;
  return path.parent_path() /
         (".shaderprobe-capture-" + std::to_string(getpid()) + "-" + std::to_string(count++));
}

}  // namespace shaderprobe::hook
