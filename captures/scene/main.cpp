// Draws one frame with no window, and captures itself through the in-app hook.

#include <shaderprobe/scoped_capture.h>

#include <charconv>
#include <cstdio>
#include <optional>
#include <span>
#include <stdexcept>

#include "captures/scene/scene.h"

namespace shaderprobe::scene {
namespace {

constexpr const char* kUsage =
    "usage: shaderprobe-sample [-o SCENE.rdc] [--png PICTURE.png] [--size WxH] [--stripped]\n"
    "                          [--overcast]\n"
    "  -o          capture the frame with RenderDoc\n"
    "  --png       save the picture\n"
    "  --size      the picture's size; 640x360 by default\n"
    "  --stripped  use shaders that have no debug info or names\n"
    "  --overcast  draw more clouds, for a second capture to compare\n";

/// Every Vulkan device can draw at this size.
constexpr uint32_t kLargestSide = 4096;

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Options {
  std::string capture;
  std::string png;
  uint32_t width = 640;
  uint32_t height = 360;
  bool stripped = false;
  bool overcast = false;
  bool help = false;
};

uint32_t parse_side(std::string_view text) {
  uint32_t side = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, side).ptr != end || side < 1 || side > kLargestSide) {
    throw UsageError("--size takes WxH, each from 1 to " + std::to_string(kLargestSide));
  }
  return side;
}

void parse_size(std::string_view text, Options& options) {
  const size_t cross = text.find('x');
  options.width = parse_side(text.substr(0, cross));
  options.height = parse_side(cross != std::string_view::npos ? text.substr(cross + 1) : "");
}

Options parse(std::span<char*> arguments) {
  Options options;
  for (size_t next = 1; next < arguments.size();) {
    const std::string flag = arguments[next++];
    const auto value = [&] {
      if (next == arguments.size()) throw UsageError(flag + " needs a value");
      return arguments[next++];
    };
    if (flag == "-o") {
      options.capture = value();
    } else if (flag == "--png") {
      options.png = value();
    } else if (flag == "--size") {
      parse_size(value(), options);
    } else if (flag == "--stripped") {
      options.stripped = true;
    } else if (flag == "--overcast") {
      options.overcast = true;
    } else if (flag == "-h" || flag == "--help") {
      options.help = true;
    } else {
      throw UsageError("unknown argument " + flag);
    }
  }
  return options;
}

void run(const Options& options) {
  const bool capturing = !options.capture.empty();
  if (capturing && shaderprobe_load_renderdoc(nullptr) != SHADERPROBE_OK) {
    throw std::runtime_error(shaderprobe_last_error());
  }
  gpu::Device device({.bare = true});
  const Scene scene(device, options.stripped ? stripped_shaders() : debug_shaders(), options.width,
                    options.height, options.overcast);
  std::optional<ScopedCapture> capture;
  if (capturing) capture.emplace(options.capture, "A fjord at sunset, from shaderprobe-sample.");
  device.submit([&](VkCommandBuffer cmd) { scene.record(cmd); });
  if (capture && capture->finish() != SHADERPROBE_OK) throw std::runtime_error(capture->error());
  if (!options.png.empty()) write_png(options.png, scene.picture());
}

}  // namespace
}  // namespace shaderprobe::scene

int main(int argc, char** argv) {
  using namespace shaderprobe::scene;
  try {
    const Options options = parse({argv, static_cast<size_t>(argc)});
    if (options.help) {
      std::fputs(kUsage, stdout);
    } else if (options.capture.empty() && options.png.empty()) {
      throw UsageError("give -o, --png or both");
    } else {
      run(options);
    }
    return 0;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "shaderprobe-sample: %s\n%s", error.what(), kUsage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "shaderprobe-sample: %s\n", error.what());
    return 1;
  }
}
