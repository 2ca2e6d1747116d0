#include "capture/trigger/mailbox.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace shaderprobe::trigger {
namespace {

static_assert(std::atomic<uint64_t>::is_always_lock_free, "processes cannot share a lock");

MappedMailbox map(const std::filesystem::path& folder, int flags) {
  const int file = open((folder / kMailboxFile).c_str(), O_RDWR | O_CLOEXEC | flags, 0600);
  if (file < 0) return nullptr;
  // With its blocks reserved, a full disk is an error here and not a SIGBUS later.
  int error = (flags & O_CREAT) != 0 ? posix_fallocate(file, 0, sizeof(Mailbox)) : 0;
  void* address = MAP_FAILED;
  if (error == 0) {
    address = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    error = errno;
  }
  close(file);
  errno = error;
  return MappedMailbox(address != MAP_FAILED ? static_cast<Mailbox*>(address) : nullptr);
}

}  // namespace

void Unmap::operator()(Mailbox* mailbox) const {
  munmap(mailbox, sizeof(Mailbox));
}

MappedMailbox create_mailbox(const std::filesystem::path& folder) {
  return map(folder, O_CREAT | O_EXCL);
}

MappedMailbox open_mailbox(const std::filesystem::path& folder) {
  return map(folder, 0);
}

}  // namespace shaderprobe::trigger
