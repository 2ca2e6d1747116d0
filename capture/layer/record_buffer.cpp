#include "capture/layer/record_buffer.h"

#include <cstring>

namespace shaderprobe::layer {
namespace {

constexpr VkDeviceSize kWord = 4;
/// A buffer above this size is given back as soon as a smaller one will do.
constexpr VkDeviceSize kLargeBuffer = 128 << 20;

}  // namespace

Owned<VkDescriptorSetLayout> create_set_layout(const DeviceContext& device,
                                               std::optional<VkDescriptorType> type,
                                               VkDescriptorSetLayoutCreateFlags flags) {
  const DeviceFunctions& vk = device.vk;
  // Given VK_SHADER_STAGE_ALL for a descriptor buffer, lavapipe 25 writes past its arrays.
  const VkDescriptorSetLayoutBinding binding{0, type.value_or(VK_DESCRIPTOR_TYPE_SAMPLER), 1,
                                             device.limits.stages};
  const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             nullptr, flags, type ? 1U : 0U, &binding};
  return {vk.handle, vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout, info,
          "create a set layout"};
}

Owned<VkCommandPool> create_command_pool(const DeviceFunctions& vk, uint32_t family) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
  return {vk.handle, vk.CreateCommandPool, vk.DestroyCommandPool, pool, "create a command pool"};
}

VkCommandBuffer allocate_commands(const DeviceContext& device, VkCommandPool pool) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(device.vk.AllocateCommandBuffers(device.vk.handle, &info, &commands),
        "allocate a command buffer");
  device.set_loader_data(device.vk.handle, commands);
  return commands;
}

RecordBuffer::RecordBuffer(const DeviceContext& device) : device_(device), vk_(device.vk) {
  create_set();
  VkQueue queue = VK_NULL_HANDLE;
  vk_.GetDeviceQueue(vk_.handle, device_.families[0], 0, &queue);
  device_.set_loader_data(vk_.handle, queue);
  use_queue(queue, device_.families[0]);
}

void RecordBuffer::create_set() {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1};
  set_layout_ = create_set_layout(device_, size.type);
  empty_layout_ = create_set_layout(device_, std::nullopt);

  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  descriptor_pool_ = {vk_.handle, vk_.CreateDescriptorPool, vk_.DestroyDescriptorPool, pool,
                      "create a descriptor pool"};
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        descriptor_pool_.get(), 1, &set_layout_.get()};
  check(vk_.AllocateDescriptorSets(vk_.handle, &set, &set_), "allocate a descriptor set");
}

void RecordBuffer::use_queue(VkQueue queue, uint32_t family) {
  queue_ = queue;
  command_pool_ = create_command_pool(vk_, family);
  commands_ = allocate_commands(device_, command_pool_.get());
}

void RecordBuffer::reserve(GpuBuffer& buffer, VkDeviceSize size, bool on_host) {
  const bool fits = size <= buffer.size && (buffer.size <= kLargeBuffer || size > buffer.size / 2);
  if (size == 0 || (fits && on_host == (buffer.mapped != nullptr))) return;
  buffer = {};
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (&buffer == &records_ && device_.report.caps.addresses)
    usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  buffer = {device_, size, usage, on_host ? Placement::Host : Placement::Device};
}

void RecordBuffer::barrier(VkCommandBuffer commands) const {
  const VkMemoryBarrier all{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vk_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, 0, nullptr);
}

void RecordBuffer::fill(VkCommandBuffer commands,
                        const std::function<void(VkCommandBuffer)>& record) const {
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.BeginCommandBuffer(commands, &begin), "begin a command buffer");
  barrier(commands);
  record(commands);
  barrier(commands);
  check(vk_.EndCommandBuffer(commands), "end a command buffer");
}

void RecordBuffer::submit(const std::function<void(VkCommandBuffer)>& record) {
  fill(commands_, record);
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  check(vk_.QueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit to the device");
  check(vk_.QueueWaitIdle(queue_), "wait for the device");
}

void RecordBuffer::prepare(uint32_t words, uint32_t last_slot, const std::vector<Upload>& uploads,
                           bool on_host) {
  // A dynamic offset moves the whole range, which has to stay inside the buffer.
  reserve(records_, (VkDeviceSize{words} + last_slot) * kWord, on_host);
  words_ = words;
  const VkDescriptorBufferInfo range{records_.buffer.get(), 0, words * kWord};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set_,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
                                   .pBufferInfo = &range};
  vk_.UpdateDescriptorSets(vk_.handle, 1, &write, 0, nullptr);

  std::vector<VkBufferCopy> copies;
  VkDeviceSize total = 0;
  for (const Upload& upload : uploads) {
    if (upload.offset + upload.words.size() > words)
      throw std::out_of_range("an upload is too long");
    copies.push_back({total, upload.offset * kWord, upload.words.size() * kWord});
    total += copies.back().size;
  }
  reserve(staging_, total, true);
  for (size_t i = 0; i < uploads.size(); ++i) {
    std::memcpy(static_cast<char*>(staging_.mapped) + copies[i].srcOffset, uploads[i].words.data(),
                copies[i].size);
  }
  submit([&](VkCommandBuffer commands) {
    vk_.CmdFillBuffer(commands, records_.buffer.get(), 0, words * kWord, 0);
    if (copies.empty()) return;
    barrier(commands);
    vk_.CmdCopyBuffer(commands, staging_.buffer.get(), records_.buffer.get(),
                      static_cast<uint32_t>(copies.size()), copies.data());
  });
}

Words RecordBuffer::read_mapped(const std::vector<Range>& ranges) {
  // An empty submission is a barrier, which makes the probes' writes visible to the host.
  if (vk_.DeviceWaitIdle(vk_.handle) != VK_ERROR_DEVICE_LOST) submit([](VkCommandBuffer) {});
  const auto* all = static_cast<const uint32_t*>(records_.mapped);
  Words words;
  for (const Range& range : ranges)
    words.insert(words.end(), all + range.offset, all + range.offset + range.words);
  return words;
}

Words RecordBuffer::read(const std::vector<Range>& ranges) {
  std::vector<VkBufferCopy> copies;
  VkDeviceSize total = 0;
  for (const Range& range : ranges) {
    if (uint64_t{range.offset} + range.words > words_)
      throw std::out_of_range("a read is too long");
    if (range.words != 0) copies.push_back({range.offset * kWord, total, range.words * kWord});
    total += range.words * kWord;
  }
  if (total == 0) return {};
  if (records_.mapped != nullptr) return read_mapped(ranges);
  reserve(staging_, total, true);
  submit([&](VkCommandBuffer commands) {
    vk_.CmdCopyBuffer(commands, records_.buffer.get(), staging_.buffer.get(),
                      static_cast<uint32_t>(copies.size()), copies.data());
  });
  const auto* first = static_cast<const uint32_t*>(staging_.mapped);
  return {first, first + total / kWord};
}

}  // namespace shaderprobe::layer
