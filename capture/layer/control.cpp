#include "capture/layer/control.h"

#include "capture/layer/exchange.h"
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
    device->arm(request.read<ReplayPlan>());
  } else if (call == Call::Collect) {
    reply << device->collect();
  } else {
    device->answer(call, request, reply);
  }
}

}  // namespace
}  // namespace shaderprobe::layer

int64_t shaderprobe_layer_call(int file, uint64_t size) {
  return shaderprobe::layer::exchange(file, size, shaderprobe::layer::answer);
}
