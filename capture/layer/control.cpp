#include "capture/layer/control.h"

#include <sys/mman.h>
#include <unistd.h>

#include "capture/layer/archive.h"
#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

void answer(Decoder& request, Encoder& reply) {
  Device* device = newest_device();
  if (device == nullptr) {
    throw std::runtime_error("the Vulkan loader did not put shaderprobe's layer beneath RenderDoc");
  }
  const std::lock_guard lock(device->mutex);
  const auto call = request.read<Call>();
  if (call == Call::Arm) {
    device->arm(request.read<Plan>());
  } else if (call == Call::Collect) {
    reply << device->collect();
  } else {
    device->answer(call, request, reply);
  }
}

}  // namespace
}  // namespace shaderprobe::layer

int64_t shaderprobe_layer_call(int file, uint64_t size) {
  void* request = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (request == MAP_FAILED) return -1;
  using namespace shaderprobe::layer;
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
