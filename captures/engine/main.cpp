// An engine that probes its own shader: it binds the record buffer, and reads it back.

#include <shaderprobe/instrument.h>

#include <iostream>

#include "captures/gpu/gpu.h"

namespace {

namespace engine = shaderprobe::engine;
namespace gpu = shaderprobe::gpu;

const std::vector<uint32_t> kCollatz = {
#include "collatz.comp.inc"
};

engine::Results run(gpu::Device& device, engine::Mode mode, const engine::Request& request) {
  const engine::ProbedShader shader(kCollatz, {.mode = mode, .set = 0, .binding = 1});
  const gpu::Buffer lengths(device, {.size = 8 * sizeof(uint32_t)});
  const auto records = gpu::Buffer::holding(device, shader.records(request));
  const gpu::Pipeline pipeline(
      device, {.compute = {shader.spirv()},
               .bindings = {gpu::storage_buffer(lengths), gpu::storage_buffer(records)}});
  device.submit([&](VkCommandBuffer cmd) { pipeline.dispatch(cmd, 1); });
  return shader.read(request, records.read<uint32_t>());
}

}  // namespace

int main() try {
  gpu::Device device;
  const engine::Results traced =
      run(device, engine::Mode::Trace, {.first = {5, 0, 0}, .last = {5, 0, 0}});
  std::cout << "In thread 5, n is";
  for (const engine::Step& step : traced.invocations.at(0).steps) {
    if (step.kind == "value" && step.name == "n" && step.place.line > 8)
      std::cout << ' ' << step.value;
  }
  std::cout << '\n';
  for (const engine::Function& function : run(device, engine::Mode::Counts, {}).functions)
    std::cout << function.name << " is called " << function.calls << " times\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "shaderprobe-engine-example: " << error.what() << '\n';
  return 1;
}
