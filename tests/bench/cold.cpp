// How long the first answer takes on an engine-sized shader, with the driver's caches off.

#include <fmt/format.h>

#include <bit>

#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

constexpr uint32_t kSide = 64;
constexpr int kTextures = 12;

/// Inlined and without debug info, as engines ship their shaders.
test::Capture capture_material(Context& context) {
  // A normal map, Burley's diffuse term and the lamps' shadows; four lamps and two decals.
  std::vector<uint32_t> scene = {1 << 3 | 1 << 10 | 1 << 16, 4, 2, 0};
  for (int i = 0; i < 1024; ++i)
    scene.push_back(std::bit_cast<uint32_t>(static_cast<float>(1 + i * 7 % 11) / 12));
  std::vector bindings = {gpu::uniform_buffer(gpu::Buffer::holding(context.device, scene))};
  for (int i = 0; i < kTextures; ++i)
    bindings.push_back(gpu::sampled_image(noise_texture(context.device, kSide), VK_FILTER_LINEAR));
  const test::Words shader = test::optimise(compile("material.frag", "material.frag", kSide, kSide),
                                            {"--strip-debug", "-O"});
  return test::capture_fragments(context.device, shader, kSide, kSide, bindings);
}

}  // namespace

void measure_first_answers(Context& context) {
  const test::Capture capture = capture_material(context);
  const auto cold = [&](const std::string& command, const test::Arguments& more) {
    return seconds_of([&] {
      const test::Run run = test::shaderprobe(
          capture.on(command, 0, more),
          {{"MESA_SHADER_CACHE_DISABLE", "true"}, {"__GL_SHADER_DISK_CACHE", "0"}});
      if (run.status != 0) throw std::runtime_error(command + ": " + run.out + run.err);
    });
  };
  const test::Arguments picture = {"-o", context.device.folder() / "picture.png"};
  // The first run fills RenderDoc's own cache.
  cold("picture", picture);
  const double plain = cold("picture", picture);
  for (const auto& [command, more] : std::vector<std::pair<std::string, test::Arguments>>{
           {"trace", {"--pixel", "20,40"}}, {"profile", {}}, {"check", {}}}) {
    const double seconds = cold(command, more);
    context.report(command + " over picture, which compiles the plain shader", seconds / plain, "x",
                   Context::Bound::None, 0, fmt::format("{:.2f} s; {:.2f} s", seconds, plain));
  }
}

}  // namespace shaderprobe::bench
