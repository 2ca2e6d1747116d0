#include "capture/layer/chain_copy.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <span>
#include <system_error>

namespace shaderprobe::layer {
namespace {

/// Copies as much as can be read. Where a plain read would crash, the kernel returns an error. The
/// raw system call keeps a program's sanitizer from objecting.
void copy_readable(const std::byte* from, std::span<std::byte> to) {
  constexpr size_t kSmallestPage = 4096;
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  while (!to.empty()) {
    const size_t size =
        std::min(to.size(), kSmallestPage - reinterpret_cast<uintptr_t>(from) % kSmallestPage);
    if (syscall(SYS_write, pipe[1], from, size) <= 0 || read(pipe[0], to.data(), size) <= 0) break;
    from += size;
    to = to.subspan(size);
  }
  for (const int end : pipe) close(end);
}

}  // namespace

// Nothing tells the size of an unknown struct, but bytes behind its end do no harm in a copy.
ChainCopy::ChainCopy(const void* chain) : first_(chain) {
  for (const void** link = &first_; *link != nullptr;) {
    Struct& copy = structs_.emplace_back();
    copy_readable(static_cast<const std::byte*>(*link), copy.bytes);
    *link = &copy;
    link = reinterpret_cast<const void**>(&copy.bytes[offsetof(VkBaseInStructure, pNext)]);
  }
}

}  // namespace shaderprobe::layer
