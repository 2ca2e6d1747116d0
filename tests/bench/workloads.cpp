#include <fmt/format.h>

#include <random>
#include <sstream>

#include "replay/os/files.h"
#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

std::filesystem::path data_file(const std::string& name) {
  return os::private_directory() / "bench" / name;
}

}  // namespace

gpu::Image noise_texture(gpu::Device& device, uint32_t side) {
  std::mt19937 random(1);
  std::vector<uint32_t> texels(size_t{side} * side);
  for (uint32_t& texel : texels) texel = random() | 0xFF000000;
  gpu::Image texture(device, {.width = side, .height = side});
  texture.upload(texels);
  return texture;
}

std::string shader_text(const std::string& file) {
  return os::read_file(data_file(file));
}

test::Words compile(const std::string& file, const std::string& name, uint32_t width,
                    uint32_t height, const std::vector<std::string>& defines) {
  std::vector<std::string> flags = {"-g", fmt::format("-DW={}u", width),
                                    fmt::format("-DH={}u", height)};
  for (const std::string& define : defines) flags.push_back("-D" + define);
  return test::compile_glsl(name, shader_text(file), flags);
}

test::Capture capture_draws(Context& context, const test::Words& fragment, uint32_t width,
                            uint32_t height, bool depth_test) {
  gpu::Device& device = context.device;
  const gpu::Device::Scope scope(device);
  gpu::PassDescription targets{{gpu::Image(device, {.width = width, .height = height})}};
  if (depth_test) targets.depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, width, height});
  const gpu::Pass pass(device, targets);
  const gpu::Image texture = noise_texture(device, width >= 1024 ? 1024 : 64);
  const gpu::Pipeline pipeline(pass,
                               {.vertex = {test::fullscreen_vertex_shader()},
                                .fragment = {fragment},
                                .bindings = {gpu::storage_buffer(gpu::Buffer(device, {.size = 4})),
                                             gpu::sampled_image(texture, VK_FILTER_LINEAR)},
                                .depth_test = depth_test});
  return test::Capture(context.device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      for (uint32_t draw = 0; draw < 3; ++draw) {
        pipeline.push(cmd, draw);
        pipeline.draw(cmd, 3);
      }
    });
  }));
}

test::Capture capture_square(Context& context, const test::Words& compute, uint32_t side) {
  const gpu::Device::Scope scope(context.device);
  std::vector<float> cells(size_t{3} * side * side);
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = static_cast<float>(i % 7);
  const gpu::Buffer buffer = gpu::Buffer::holding(context.device, cells, {.device_local = true});
  return test::capture_dispatch(context.device, {{compute}, {gpu::storage_buffer(buffer)}},
                                side / 16, side / 16);
}

test::Capture capture_many_draws(Context& context, uint32_t draws) {
  const gpu::Pass pass(context.device, {{gpu::Image(context.device, {.width = 64, .height = 64})}});
  const gpu::Pipeline pipeline(pass, {.vertex = {test::fullscreen_vertex_shader()},
                                      .fragment = {test::compile_glsl("a.frag", R"(#version 450
    layout(location = 0) out vec4 color;
    void main() { color = gl_FragCoord / 64.0; })")}});
  return test::Capture(context.device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      for (uint32_t draw = 0; draw < draws; ++draw) pipeline.draw(cmd, 3);
    });
  }));
}

test::Capture capture_million_steps(Context& context) {
  return test::capture_dispatch(context.device, {{test::compile_glsl("a.comp", R"(#version 450
    shared uint kept;
    uint mixed(uint a, uint b) {
      uint c = a ^ b;
      uint d = c * 31u;
      uint e = d >> 3;
      return e + c;
    }
    void main() {
      uint hash = gl_GlobalInvocationID.x;
      for (uint i = 0; i < 60000u; i++) {
        hash = mixed(hash, i);
      }
      kept = hash;
    })")}});
}

std::string fidelity_of(const Provenance& info) {
  if (!info.fidelity.identical)
    return fmt::format("{} bytes differ", info.fidelity.differing_bytes);
  return info.fidelity.recomputed ? "identical, recomputed" : "identical";
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::array<double, 2> run_script(const std::string& name,
                                 const std::vector<std::string>& arguments) {
  static const std::string python = Worker({}).host().program;
  os::Launch launch{{python, data_file(name)}};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  const os::Output output = os::run(launch);
  std::array<double, 2> numbers{};
  if (!output.status.ok() || !(std::istringstream(output.out) >> numbers[0] >> numbers[1])) {
    throw std::runtime_error(name + " " + output.status.describe() + ": " + output.err);
  }
  return numbers;
}

}  // namespace shaderprobe::bench
