#pragma once

#include "replay/analysis/timing.h"
#include "tests/support/replaying.h"

namespace shaderprobe::bench {

struct Context {
  test::CapturingDevice device;
  /// Lavapipe gets smaller workloads, and its times are held to no target for GPUs.
  bool is_cpu = device.properties().deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  int missed = 0;

  enum class Bound { None, AtMost, AtLeast };
  void report(const std::string& what, double figure, const std::string& unit, Bound bound,
              double target, const std::string& detail);
  Bound on_gpu(Bound bound) const { return is_cpu ? Bound::None : bound; }
};

void measure_overhead(Context& context);
void measure_shares(Context& context);
void measure_savings(Context& context);
void measure_hidden_draws(Context& context);
void measure_trace_speed(Context& context);
void measure_first_answers(Context& context);
void measure_serving(Context& context);
void measure_scaling(Context& context);
void measure_instrumenting(Context& context);
void measure_panel(Context& context);

/// One of the files in shaders/ or beneath it.
std::string shader_text(const std::string& file);
/// The same, compiled under `name` for a size of `width` by `height`.
test::Words compile(const std::string& file, const std::string& name, uint32_t width,
                    uint32_t height, const std::vector<std::string>& defines = {});

gpu::Image noise_texture(gpu::Device& device, uint32_t side);
/// Three draws that cover the target, with a texture of noise at binding 1. Under the depth test
/// the last two are hidden.
test::Capture capture_draws(Context& context, const test::Words& fragment, uint32_t width,
                            uint32_t height, bool depth_test = false);
/// One thread for each cell of a square, with three such squares of floats at binding 0.
test::Capture capture_square(Context& context, const test::Words& compute, uint32_t side);
test::Capture capture_many_draws(Context& context, uint32_t draws);
/// One thread, whose trace has about a million steps.
test::Capture capture_million_steps(Context& context);

std::string fidelity_of(const Provenance& info);
double seconds_of(const std::function<void()>& work);
/// The two numbers that one of the Python scripts here prints.
std::array<double, 2> run_script(const std::string& name,
                                 const std::vector<std::string>& arguments);

}  // namespace shaderprobe::bench
