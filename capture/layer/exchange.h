#pragma once

#include <functional>

#include "capture/layer/archive.h"

namespace shaderprobe::layer {

/// The body of shaderprobe_layer_call: reads the request from `file`, and puts the reply there.
int64_t exchange(int file, uint64_t size, const std::function<void(Decoder&, Encoder&)>& answer);

}  // namespace shaderprobe::layer
