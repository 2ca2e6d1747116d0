// The program that the breadcrumbs tests watch. subject.h describes its frames.
//
//   breadcrumbs-subject [NAME=VALUE...]
//
//   frames=N     3 by default
//   reuse=1      records once, and submits all frames before it waits for any
//   fault=KIND   event, secondary: a wait on an event that is not set, in step or in "inner"
//                rerun: with reuse=1, that wait holds up only the second frame
//                dispatch, draw: the command that is fatal under the faulty layer
//   report=FILE  the event is set once this file has contents
//   api=1        uses the C API, with timeout=SECONDS and extensions=1, and reports to that file

#include "tests/breadcrumbs/subject.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <thread>

#include "tests/breadcrumbs/faulty.h"
#include "tests/breadcrumbs/subject_marks.h"

namespace shaderprobe::test {
namespace {

using Settings = std::map<std::string, std::string>;

const std::vector<uint32_t> kCompute = {
#include "count.comp.inc"
};
const std::vector<uint32_t> kVertex = {
#include "cover.vert.inc"
};
const std::vector<uint32_t> kFragment = {
#include "flat.frag.inc"
};

struct Worker {
  VkCommandBuffer primary = VK_NULL_HANDLE;
  VkCommandBuffer secondary = VK_NULL_HANDLE;
};

Worker make_worker(gpu::Device& device) {
  VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = device.make(vkCreateCommandPool, vkDestroyCommandPool,
                                 {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT}),
      .commandBufferCount = 1};
  Worker worker;
  gpu::check(vkAllocateCommandBuffers(device.handle(), &info, &worker.primary), "allocate");
  info.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  gpu::check(vkAllocateCommandBuffers(device.handle(), &info, &worker.secondary), "allocate");
  return worker;
}

gpu::DeviceOptions device_options(const Settings& settings) {
  if (settings.at("extensions") != "1") return {};
  return {.extensions = {VK_AMD_BUFFER_MARKER_EXTENSION_NAME, VK_EXT_DEVICE_FAULT_EXTENSION_NAME}};
}

class Subject {
 public:
  explicit Subject(const Settings& settings)
      : settings_(settings),
        device_(device_options(settings)),
        counter_(device_, {.size = 4}),
        pass_(device_, {.colors = {gpu::Image(device_, {.width = 8, .height = 8})}}),
        count_(device_, {.compute = {.words = kCompute, .name = "count.comp"},
                         .bindings = {gpu::storage_buffer(counter_)},
                         .name = "counting"}),
        paint_(pass_, {.vertex = {kVertex},
                       .fragment = {.words = kFragment, .name = "flat.frag"},
                       .name = "painting"}),
        event_(device_.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO})),
        fence_(device_.make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})),
        marks_(device_) {
    for (uint32_t i = 0; i < kWorkers; ++i) workers_.push_back(make_worker(device_));
    device_.name(VK_OBJECT_TYPE_QUEUE, device_.queue(), "main");
    if (settings.at("api") != "1") return;
    marks_.start_api(settings.at("extensions") == "1", std::stod(settings.at("timeout")),
                     settings.at("report"));
    marks_.name_pipeline(count_, "counting", VK_SHADER_STAGE_COMPUTE_BIT, "count.comp");
    marks_.name_pipeline(paint_, "painting", VK_SHADER_STAGE_FRAGMENT_BIT, "flat.frag");
  }

  void run() {
    const int frames = std::stoi(settings_.at("frames"));
    const bool reuse = settings_.at("reuse") == "1";
    const std::string& fault = settings_.at("fault");
    if (fault == "rerun") vkSetEvent(device_.handle(), event_);
    std::vector<VkCommandBuffer> buffers;
    for (int frame = 0; frame < frames; ++frame) {
      const bool last = frame == frames - 1;
      if (frame == 0 || !reuse) buffers = record_frame(last || reuse ? fault : "");
      end_if_lost(marks_.submit(buffers, last || !reuse ? fence_ : VK_NULL_HANDLE));
      if (last || !reuse) wait();
    }
    if (fault.empty()) marks_.report();
    std::cout << "counted " << counter_.read<uint32_t>().at(0) << '\n';
  }

 private:
  std::vector<VkCommandBuffer> record_frame(const std::string& fault) const {
    std::vector<VkCommandBuffer> buffers;
    std::vector<std::jthread> threads;
    for (uint32_t index = 0; index < kWorkers; ++index) {
      threads.emplace_back([&, index] { record(index, index == kFaultyWorker ? fault : ""); });
      buffers.push_back(workers_[index].primary);
    }
    return buffers;
  }

  void record(uint32_t index, const std::string& fault) const {
    VkCommandBuffer cmd = workers_[index].primary;
    VkCommandBuffer nested = workers_[index].secondary;
    marks_.record(nested, "nested " + std::to_string(index), [&] {
      marks_.region(nested, "inner", count_.handle(), [&] {
        if (fault == "secondary") wait_for_event(nested);
        count_.dispatch(nested, index + 1, kInnerGroups);
      });
    });
    marks_.record(cmd, "worker " + std::to_string(index), [&] {
      marks_.region(cmd, "compute", VK_NULL_HANDLE, [&] { record_steps(cmd, index, fault); });
      marks_.execute(cmd, nested);
      marks_.pass(cmd, [&] { pass_.run(cmd, [&] { record_draws(cmd, fault); }); });
    });
  }

  void record_steps(VkCommandBuffer cmd, uint32_t index, const std::string& fault) const {
    for (uint32_t step = 0; step < kSteps; ++step) {
      const std::string here = step == kFaultyStep ? fault : "";
      marks_.region(cmd, "step " + std::to_string(step), count_.handle(), [&] {
        if (here == "event" || here == "rerun") wait_for_event(cmd);
        if (here == "rerun") vkCmdResetEvent(cmd, event_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
        count_.dispatch(cmd, index + 1, step + 1, here == "dispatch" ? kFatal : 1);
      });
    }
    gpu::barrier(cmd);
  }

  void record_draws(VkCommandBuffer cmd, const std::string& fault) const {
    for (uint32_t step = 0; step < kSteps; ++step) {
      const uint32_t instances = step == kFaultyStep && fault == "draw" ? kFatal : step + 1;
      marks_.region(cmd, "draw " + std::to_string(step), paint_.handle(),
                    [&] { paint_.draw(cmd, 3, instances); });
    }
  }

  void wait_for_event(VkCommandBuffer cmd) const {
    vkCmdWaitEvents(cmd, 1, &event_, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                    0, nullptr, 0, nullptr, 0, nullptr);
  }

  void wait() const {
    constexpr uint64_t kSlice = 20'000'000;
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT) {
      std::error_code missing;
      if (std::filesystem::file_size(settings_.at("report"), missing) > 0 && !missing) {
        vkSetEvent(device_.handle(), event_);
      }
      result = marks_.check(vkWaitForFences(device_.handle(), 1, &fence_, VK_TRUE, kSlice));
    }
    end_if_lost(result);
    gpu::check(vkResetFences(device_.handle(), 1, &fence_), "reset a fence");
  }

  /// Lavapipe is still running what the faulty layer calls lost, so nothing may be destroyed.
  static void end_if_lost(VkResult result) {
    if (result == VK_ERROR_DEVICE_LOST) std::_Exit(kLostStatus);
    gpu::check(result, "run a frame");
  }

  const Settings& settings_;
  gpu::Device device_;
  gpu::Buffer counter_;
  gpu::Pass pass_;
  gpu::Pipeline count_;
  gpu::Pipeline paint_;
  VkEvent event_;
  VkFence fence_;
  Marks marks_;
  std::vector<Worker> workers_;
};

}  // namespace
}  // namespace shaderprobe::test

int main(int count, char** arguments) try {
  shaderprobe::test::Settings settings = {{"frames", "3"},    {"reuse", "0"}, {"fault", ""},
                                          {"report", ""},     {"api", "0"},   {"timeout", "0"},
                                          {"extensions", "0"}};
  for (int i = 1; i < count; ++i) {
    const std::string argument = arguments[i];
    const size_t equals = argument.find('=');
    settings.at(argument.substr(0, equals)) = argument.substr(equals + 1);
  }
  shaderprobe::test::Subject(settings).run();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "breadcrumbs-subject: " << error.what() << '\n';
  return 1;
}
