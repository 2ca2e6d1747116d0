#pragma once

#include "capture/layer/archive.h"
#include "replay/error.h"

namespace shaderprobe {

/// The result in a layer's reply to a call. Throws ReplayError.
template <class Result>
Result layer_result(std::span<const std::byte> reply) {
  try {
    return layer::result_in<Result>(reply);
  } catch (const layer::CallFailed& error) {
    throw ReplayError(error.what(),
                      error.is_device_lost ? ErrorCode::DeviceLost : ErrorCode::ReplayFailed);
  } catch (const std::length_error& error) {
    throw ReplayError(error.what());
  }
}

}  // namespace shaderprobe
