#pragma once

#include <mutex>
#include <set>

#include "capture/layer/live_link.h"
#include "capture/layer/record_buffer.h"
#include "capture/layer/recording.h"
#include "capture/layer/work_call.h"

namespace shaderprobe::layer {

class Device;
struct LiveVariant;

/// The layer's part in probing one frame of a running program. Callers hold the device's mutex.
///
/// A command gets a variant of its pipeline, and a slot, when it is recorded, which may be long
/// before that frame. A slot does nothing until a command buffer
/// of ours, submitted in front of the program's, points it to its headers.
class Live {
 public:
  /// Throws std::runtime_error if shaderprobe cannot be reached.
  Live(Device& device, const std::string& address);

  std::map<VkQueue, uint32_t> families;
  std::map<VkCommandPool, std::set<VkCommandBuffer>> pools;

  /// Runs `work`, whose exceptions must not reach the program: they end the probing, and
  /// shaderprobe is told. Returns whether there was none.
  bool attempt(const std::function<void()>& work);
  void start();
  int process() const { return link_.process(); }

  void take_back(const std::vector<uint32_t>& slots);

  void begin_recording(Recording& recording, VkCommandBufferUsageFlags usage) const;
  void record(VkCommandBuffer commands, Recording& recording, const WorkCall& call);
  Recording::Held variant_for_feedback(const Recording& recording, const PipelinePointer& original);

  bool wants_submissions() const { return state_ == State::Running && is_chosen_frame(); }
  /// The command buffers of one batch, with ours among them.
  std::vector<VkCommandBuffer> arm(VkQueue queue, const std::vector<VkCommandBuffer>& buffers);
  /// After a submission that was armed, to know when it has run.
  void follow(VkQueue queue, VkResult result);
  void submitted();
  void presented();
  /// Hands the records over, once the frame has ended and its work has run. The caller is inside a
  /// call on `queue`, so we may use it.
  void deliver(std::unique_lock<std::mutex>& lock, VkQueue queue);
  /// The program is done with the device.
  void end(std::unique_lock<std::mutex>& lock);

 private:
  enum class State : uint8_t { Running, FrameEnded, Waiting, Done };

  template <class Answer, class... Argument>
  Answer ask(Notice notice, const Argument&... argument);
  std::vector<Swap> swaps_for(const NewVariant& wanted);
  /// An offset in the buffer. Throws std::runtime_error if none is left.
  uint32_t take_slot();
  Route route_for(const Recording& recording, const PipelineRecord& original) const;
  const LiveVariant& variant_for(const Recording& recording, const PipelineRecord& original,
                                 const Command& command);
  bool is_chosen_frame() const { return progress_.frames == settings_.frame; }
  void end_frame();
  void arm_group(VkQueue queue, std::span<const VkCommandBuffer> group,
                 std::vector<VkCommandBuffer>& out);
  VkCommandBuffer own_commands(VkQueue queue, const std::function<void(VkCommandBuffer)>& record);
  bool wait_for_work(std::unique_lock<std::mutex>& lock, uint64_t nanoseconds);

  Device& device_;
  const DeviceFunctions& vk_;
  LiveLink link_;
  LiveSettings settings_;
  State state_ = State::Running;
  Progress progress_;
  uint32_t next_slot_ = 1;
  std::vector<uint32_t> free_slots_;
  std::map<uint32_t, Owned<VkCommandPool>> own_pools_;
  std::vector<Owned<VkFence>> fences_;
  /// The queues on which armed work is being submitted, and has no fence yet.
  std::set<VkQueue> unfollowed_;
};

/// Makes `device` part of a live run, which ends with end_live or with the process.
void start_live(Device& device, const std::string& address);
void end_live(Device& device);

}  // namespace shaderprobe::layer
