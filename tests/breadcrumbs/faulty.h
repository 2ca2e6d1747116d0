#pragma once

// How tests speak to faulty_layer.cpp.

#include <cstdint>

namespace shaderprobe::test {

/// The device never gets past a draw of this many instances, or a dispatch of this many groups in
/// z.
constexpr uint32_t kFatal = 7;

/// Holds any of these words:
///   lose        the device is lost at the fatal command, where it would otherwise hang
///   probed      a command is fatal only once shaderprobe's probes have been bound
///   extensions  the device has VK_AMD_buffer_marker and VK_EXT_device_fault
///   count       the number of allocations of memory is printed at the end
constexpr const char* kFaultVariable = "TEST_FAULT";

constexpr const char* kFaultDescription = "played page fault";
constexpr uint64_t kFaultAddress = 0xBAD000;

}  // namespace shaderprobe::test
