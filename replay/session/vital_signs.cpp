#include "replay/session/vital_signs.h"

#include <sys/mman.h>

#include <array>
#include <new>
#include <utility>

namespace shaderprobe {

SharedPulse::SharedPulse() : file_(os::Descriptor::memory_file("shaderprobe-pulse")) {
  file_.overwrite(std::array<std::byte, sizeof(layer::Pulse)>());
  void* page =
      mmap(nullptr, sizeof(layer::Pulse), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  pulse_ = new (page) layer::Pulse;
}

SharedPulse::~SharedPulse() {
  munmap(pulse_, sizeof(layer::Pulse));
}

void VitalSigns::update() {
  constexpr auto kInterval = std::chrono::milliseconds(250);
  constexpr uint64_t kIdleFaults = 16;
  if (Clock::now() - updated_ < kInterval) return;
  updated_ = Clock::now();
  // A CPU driver compiles a shader when it first runs, in the middle of a submission. All that
  // shows of it is more machine code in the process.
  const uint64_t progress = pulse_.beats + process_.code_kilobytes();
  if (std::exchange(progress_, progress) != progress) progressed_ = updated_;
  const uint64_t faults = process_.page_faults();
  if (faults > std::exchange(faults_, faults) + kIdleFaults) worked_ = updated_;
}

}  // namespace shaderprobe
