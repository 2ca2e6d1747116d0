#include "capture/layer/live.h"

#include <algorithm>
#include <cstdlib>

#include "capture/layer/device.h"

namespace shaderprobe::layer {
namespace {

/// The frame's work may wait for something that the program has yet to do. So after this long the
/// program goes on, and we look again at its next submission.
constexpr uint64_t kPatience = 2'000'000'000;
/// Of vkCmdUpdateBuffer.
constexpr size_t kMaxUpdateWords = 16384;

struct Registry {
  std::mutex mutex;
  std::set<Device*> devices;
};
// Never destroyed, since programs release Vulkan from their own static destructors.
Registry& registry = *new Registry;

void append(Submission& submission, const Recording& recording, const Targets& targets) {
  for (Item item : recording.items) {
    if (item.kind == Item::Kind::Command) {
      item.target = targets.name_of(recording.commands[item.command].target);
      item.command += submission.commands.size();
    }
    submission.items.push_back(std::move(item));
  }
  submission.commands.insert(submission.commands.end(), recording.commands.begin(),
                             recording.commands.end());
  for (const auto& [id, pipeline] : recording.pipelines) submission.pipelines.push_back(*pipeline);
}

}  // namespace

Live::Live(Device& device, const std::string& address)
    : device_(device), vk_(device.vk), link_(address) {}

template <class Answer, class... Argument>
Answer Live::ask(Notice notice, const Argument&... argument) {
  Encoder message;
  ((message << notice) << ... << argument);
  link_.send(message.bytes());
  while (true) {
    const std::vector<std::byte> bytes = link_.receive();
    Decoder request(bytes);
    const auto call = request.read<Call>();
    if (call == Call::Resume) {
      if constexpr (std::is_void_v<Answer>)
        return;
      else
        return request.read<Answer>();
    }
    link_.send(reply_with([&](Encoder& reply) { device_.answer(call, request, reply); }).bytes());
  }
}

bool Live::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (std::exchange(state_, State::Done) != State::Done)
      attempt([&] { ask<void>(Notice::Failed, std::string(error.what())); });
    return false;
  }
}

void Live::start() {
  settings_ = ask<LiveSettings>(Notice::Device, link_.process());
  device_.buffer().prepare(kLiveDataStart + settings_.data_words, kLiveDataStart, {});
}

std::vector<Swap> Live::swaps_for(const NewVariant& wanted) {
  std::vector<Swap> swaps;
  attempt([&] { swaps = ask<std::vector<Swap>>(Notice::Variant, wanted); });
  return swaps;
}

/// Ours go only at the ends of the batch, since a pass may be suspended between two of the
/// program's; and in front of a command buffer that comes again.
std::vector<VkCommandBuffer> Live::arm(VkQueue queue, const std::vector<VkCommandBuffer>& buffers) {
  std::vector<VkCommandBuffer> out;
  auto first = buffers.begin();
  for (auto next = first; next != buffers.end(); ++next) {
    if (std::find(first, next, *next) == next) continue;
    arm_group(queue, {first, next}, out);
    first = next;
  }
  arm_group(queue, {first, buffers.end()}, out);
  return out;
}

void Live::arm_group(VkQueue queue, std::span<const VkCommandBuffer> group,
                     std::vector<VkCommandBuffer>& out) {
  Submission submission;
  for (VkCommandBuffer commands : group) {
    if (const Recording* known = device_.recording(commands))
      append(submission, *known, device_.targets);
  }
  Arming arming;
  if (wants_submissions() && !submission.items.empty())
    arming = ask<Arming>(Notice::Submission, submission);
  if (arming.is_last) state_ = State::FrameEnded;
  if (arming.slots.empty()) return void(out.insert(out.end(), group.begin(), group.end()));

  VkBuffer buffer = device_.buffer().handle();
  const auto set_tables = [&](VkCommandBuffer commands, bool armed) {
    for (const auto& [slot, table] : arming.slots) {
      vk_.CmdFillBuffer(commands, buffer, VkDeviceSize{slot} * 4 + offsetof(StageHeader, table), 4,
                        armed ? table : 0);
    }
  };
  out.push_back(own_commands(queue, [&](VkCommandBuffer commands) {
    for (const auto& [offset, words] : arming.uploads) {
      for (size_t done = 0; done < words.size(); done += kMaxUpdateWords) {
        vk_.CmdUpdateBuffer(commands, buffer, (offset + done) * 4,
                            std::min(kMaxUpdateWords, words.size() - done) * 4, &words[done]);
      }
    }
    set_tables(commands, true);
  }));
  out.insert(out.end(), group.begin(), group.end());
  out.push_back(
      own_commands(queue, [&](VkCommandBuffer commands) { set_tables(commands, false); }));
  unfollowed_.insert(queue);
}

VkCommandBuffer Live::own_commands(VkQueue queue,
                                   const std::function<void(VkCommandBuffer)>& record) {
  const uint32_t family = families.at(queue);
  if (!own_pools_.contains(family)) own_pools_[family] = create_command_pool(vk_, family);
  VkCommandBuffer commands = allocate_commands(device_.context(), own_pools_[family].get());
  device_.buffer().fill(commands, record);
  return commands;
}

void Live::follow(VkQueue queue, VkResult result) {
  if (unfollowed_.erase(queue) == 0) return;
  check(result, "submit the frame's work");
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  fences_.emplace_back(vk_.handle, vk_.CreateFence, vk_.DestroyFence, info, "create a fence");
  check(vk_.QueueSubmit(queue, 0, nullptr, fences_.back().get()), "submit the frame's work");
}

void Live::end_frame() {
  if (state_ == State::Running && is_chosen_frame()) state_ = State::FrameEnded;
  ++progress_.frames;
}

void Live::submitted() {
  ++progress_.submissions;
  if (settings_.count_submissions) end_frame();
}

void Live::presented() {
  if (!settings_.count_submissions) end_frame();
}

bool Live::wait_for_work(std::unique_lock<std::mutex>& lock, uint64_t nanoseconds) {
  std::vector<VkFence> fences(fences_.size());
  std::ranges::transform(fences_, fences.begin(), &Owned<VkFence>::get);
  if (fences.empty()) return true;
  state_ = State::Waiting;
  lock.unlock();
  const VkResult result = vk_.WaitForFences(vk_.handle, static_cast<uint32_t>(fences.size()),
                                            fences.data(), VK_TRUE, nanoseconds);
  lock.lock();
  if (state_ != State::Waiting) return false;
  state_ = State::FrameEnded;
  check(result, "finish the frame");
  return result == VK_SUCCESS;
}

void Live::deliver(std::unique_lock<std::mutex>& lock, VkQueue queue) {
  if (state_ != State::FrameEnded || !unfollowed_.empty()) return;
  if (!wait_for_work(lock, queue != VK_NULL_HANDLE ? kPatience : UINT64_MAX)) return;
  if (queue != VK_NULL_HANDLE) device_.buffer().use_queue(queue, families.at(queue));
  state_ = State::Done;
  ask<void>(Notice::Finished);
}

void Live::end(std::unique_lock<std::mutex>& lock) {
  if (!link_.is_own()) return;
  // Frame 0 is all the work of a program that never presents. A later frame that does not end is
  // only the program's clean-up.
  if (state_ == State::Running && settings_.frame == 0 && progress_.submissions > 0) end_frame();
  deliver(lock, VK_NULL_HANDLE);
  if (std::exchange(state_, State::Done) == State::Running) ask<void>(Notice::Ended, progress_);
}

void start_live(Device& device, const std::string& address) {
  {
    const std::lock_guard lock(device.mutex);
    try {
      device.live = std::make_unique<Live>(device, address);
    } catch (const std::runtime_error&) {
      // The run is over, and this is a later device of the program, or of a child of it.
      device.missed_live_run = true;
      return;
    }
    device.live->attempt([&] { device.live->start(); });
  }
  const std::lock_guard lock(registry.mutex);
  registry.devices.insert(&device);
  // Registered this late, it runs before the driver shuts down.
  std::atexit([] {
    std::unique_lock listing(registry.mutex);
    const std::set<Device*> left = registry.devices;
    listing.unlock();
    for (Device* each : left) end_live(*each);
  });
}

void end_live(Device& device) {
  if (const std::lock_guard lock(registry.mutex); registry.devices.erase(&device) == 0) return;
  std::unique_lock lock(device.mutex);
  device.live->attempt([&] { device.live->end(lock); });
}

}  // namespace shaderprobe::layer
