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
  switch (request.read<Call>()) {
    case Call::Describe:
      reply << device->describe();
      break;
    case Call::Arm:
      device->arm(request.read<Plan>());
      break;
    case Call::Collect:
      reply << device->collect();
      break;
    case Call::Module:
      reply << device->pipelines.code(request.read<uint64_t>());
      break;
    case Call::Read:
      reply << device->read(request.read<std::vector<Range>>());
      break;
    case Call::Dispatch:
      reply << device->run(request.read<Job>());
      break;
    default:
      throw std::runtime_error("the layer is of another version than the session");
  }
}

Encoder reply_to(std::span<const std::byte> bytes) {
  Decoder request(bytes);
  Encoder reply;
  try {
    answer(request, reply << std::string());
  } catch (const std::exception& error) {
    (reply = {}) << std::string(error.what());
  }
  return reply;
}

}  // namespace
}  // namespace shaderprobe::layer

int64_t shaderprobe_layer_call(int file, uint64_t size) {
  void* request = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (request == MAP_FAILED) return -1;
  const auto reply = shaderprobe::layer::reply_to({static_cast<const std::byte*>(request), size});
  munmap(request, size);
  const std::vector<std::byte>& bytes = reply.bytes();
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (count <= 0) return -1;
    done += count;
  }
  return static_cast<int64_t>(bytes.size());
}
