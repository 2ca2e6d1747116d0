#include "tests/breadcrumbs/bench_frames.h"

#include <chrono>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "captures/gpu/gpu.h"

namespace shaderprobe::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Vector = std::array<float, 4>;

constexpr uint32_t kWidth = 1920;
constexpr uint32_t kHeight = 1080;
constexpr uint32_t kMaterials = 20;
constexpr size_t kWarmUpFrames = 4;

const std::vector<uint32_t> kVertex = {
#include "ball.vert.inc"
};
const std::vector<uint32_t> kFragment = {
#include "ball.frag.inc"
};

std::vector<Vector> ball_vertices(uint32_t segments) {
  std::vector<Vector> vertices;
  const float step = std::numbers::pi_v<float> / static_cast<float>(segments);
  for (uint32_t i = 0; i < (segments + 1) * (segments + 1); ++i) {
    const uint32_t row = i / (segments + 1);
    const float down = step * static_cast<float>(row);
    const float around = 2 * step * static_cast<float>(i % (segments + 1));
    vertices.push_back(
        {std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)});
  }
  return vertices;
}

std::vector<uint32_t> ball_indices(uint32_t segments) {
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < segments * segments; ++i) {
    const uint32_t corner = i + i / segments;
    const uint32_t below = corner + segments + 1;
    indices.insert(indices.end(), {corner, corner + 1, below, below, corner + 1, below + 1});
  }
  return indices;
}

class Painter {
 public:
  Painter(gpu::Device& device, const Scene& scene, const Load& load)
      : pass_(device, {.colors = {gpu::Image(device, {.width = kWidth, .height = kHeight})},
                       .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, kWidth, kHeight})}),
        vertices_(
            gpu::Buffer::holding(device, ball_vertices(scene.segments), {.device_local = true})),
        indices_(
            gpu::Buffer::holding(device, ball_indices(scene.segments), {.device_local = true})),
        markers_(device, {.size = 8}),
        bare_markers_(load.bare_markers),
        balls_(load.draws) {
    std::mt19937 random(1);
    std::vector<uint32_t> texels(size_t{256} * 256);
    for (uint32_t& texel : texels) texel = random();
    const gpu::Image texture(device, {.width = 256, .height = 256});
    texture.upload(texels);
    for (uint32_t material = 0; material < kMaterials; ++material) {
      pipelines_.emplace_back(
          pass_,
          gpu::GraphicsDescription{.vertex = {kVertex},
                                   .fragment = {.words = kFragment, .constants = {{0, material}}},
                                   .bindings = {gpu::sampled_image(texture, VK_FILTER_LINEAR)},
                                   .attributes = {{VK_FORMAT_R32G32B32_SFLOAT}},
                                   .vertex_stride = sizeof(Vector),
                                   .cull = VK_CULL_MODE_BACK_BIT,
                                   .depth_test = true});
    }
    std::uniform_real_distribution<float> place(-1, 1);
    for (Vector& ball : balls_) {
      ball = {place(random), place(random), 0.5F + 0.4F * place(random), scene.radius};
    }
  }

  void record(VkCommandBuffer cmd) const {
    pass_.begin(cmd);
    vertices_.bind_vertices(cmd);
    indices_.bind_indices(cmd);
    const gpu::Pipeline* bound = nullptr;
    for (uint32_t draw = 0; draw < balls_.size(); ++draw) {
      const gpu::Pipeline& pipeline = pipelines_[draw * size_t{kMaterials} / balls_.size()];
      if (std::exchange(bound, &pipeline) != &pipeline) pipeline.bind(cmd);
      pipeline.push(cmd, balls_[draw]);
      mark(cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0, draw);
      vkCmdDrawIndexed(cmd, indices_.size() / sizeof(uint32_t), 1, 0, 0, 0);
      mark(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 4, draw);
    }
    pass_.end(cmd);
  }

 private:
  void mark(VkCommandBuffer cmd, VkPipelineStageFlagBits stage, uint32_t offset,
            uint32_t draw) const {
    if (bare_markers_) vkCmdWriteBufferMarkerAMD(cmd, stage, markers_.handle(), offset, draw);
  }

  gpu::Pass pass_;
  gpu::Buffer vertices_;
  gpu::Buffer indices_;
  gpu::Buffer markers_;
  bool bare_markers_;
  std::vector<gpu::Pipeline> pipelines_;
  std::vector<Vector> balls_;
};

/// A command buffer with the fence of its latest submission.
class Frame {
 public:
  explicit Frame(gpu::Device& device) : device_(device) {
    pool_ = device.make(vkCreateCommandPool, vkDestroyCommandPool,
                        {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    fence_ =
        device.make(vkCreateFence, vkDestroyFence,
                    {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, VK_FENCE_CREATE_SIGNALED_BIT});
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_,
                                           .commandBufferCount = 1};
    gpu::check(vkAllocateCommandBuffers(device.handle(), &info, &cmd_), "allocate");
  }

  void wait() const {
    gpu::check(vkWaitForFences(device_.handle(), 1, &fence_, VK_TRUE, UINT64_MAX), "wait");
  }

  void submit(const Painter& painter) const {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    gpu::check(vkResetFences(device_.handle(), 1, &fence_), "reset a fence");
    gpu::check(vkResetCommandPool(device_.handle(), pool_, 0), "reset a pool");
    gpu::check(vkBeginCommandBuffer(cmd_, &begin), "begin");
    painter.record(cmd_);
    gpu::check(vkEndCommandBuffer(cmd_), "end");
    const VkSubmitInfo batch{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &cmd_};
    gpu::check(vkQueueSubmit(device_.queue(), 1, &batch, fence_), "submit");
  }

 private:
  gpu::Device& device_;
  VkCommandPool pool_;
  VkFence fence_;
  VkCommandBuffer cmd_ = VK_NULL_HANDLE;
};

double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

Times time_scene(gpu::Device& device, const Painter& painter, double seconds) {
  const std::array frames{Frame(device), Frame(device)};
  Clock::time_point start;
  Clock::duration recording{};
  for (size_t count = 0;; ++count) {
    frames[count % 2].wait();
    const Clock::time_point now = Clock::now();
    if (count == kWarmUpFrames) start = now;
    if (count > kWarmUpFrames && milliseconds(now - start) >= seconds * 1000) {
      frames[(count + 1) % 2].wait();
      const auto timed = static_cast<double>(count - kWarmUpFrames);
      return {milliseconds(now - start) / timed, milliseconds(recording) / timed};
    }
    frames[count % 2].submit(painter);
    if (count >= kWarmUpFrames) recording += Clock::now() - now;
  }
}

}  // namespace

std::array<Times, kScenes.size()> time_scenes(const Load& load, std::string& name) {
  gpu::DeviceOptions options;
  if (load.bare_markers) options.extensions = {VK_AMD_BUFFER_MARKER_EXTENSION_NAME};
  gpu::Device device(options);
  name = device.properties().deviceName;
  std::array<Times, kScenes.size()> times;
  for (size_t i = 0; i < kScenes.size(); ++i) {
    const gpu::Device::Scope scope(device);
    times[i] = time_scene(device, Painter(device, kScenes[i], load), load.seconds);
  }
  return times;
}

}  // namespace shaderprobe::bench
