#include "capture/layer/exchange.h"

#include <sys/mman.h>
#include <unistd.h>

namespace shaderprobe::layer {

int64_t exchange(int file, uint64_t size, const std::function<void(Decoder&, Encoder&)>& answer) {
  void* request = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (request == MAP_FAILED) return -1;
  Decoder decoder({static_cast<const std::byte*>(request), size});
  const Encoder reply = reply_with([&](Encoder& result) { answer(decoder, result); });
  munmap(request, size);
  const std::vector<std::byte>& bytes = reply.bytes();
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (count <= 0) return -1;
    done += count;
  }
  return static_cast<int64_t>(bytes.size());
}

}  // namespace shaderprobe::layer
