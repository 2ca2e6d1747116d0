#include "capture/breadcrumbs/markers.h"

#include <array>
#include <atomic>
#include <numeric>

namespace shaderprobe::breadcrumbs {
namespace {

/// A cache line, so that the host never writes one that the device is writing.
constexpr uint32_t kSlotWords = 16;
constexpr uint32_t kBlockSlots = 1024;
constexpr uint32_t kGuardWord = 2;
constexpr uint32_t kGuard = 0xB7EADC7B;

void barrier(const Gpu& gpu, VkCommandBuffer commands, VkPipelineStageFlags from,
             VkPipelineStageFlags to, VkAccessFlags access) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = access};
  gpu.CmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void wait_for_earlier_work(const Gpu& gpu, VkCommandBuffer commands) {
  barrier(gpu, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_ACCESS_TRANSFER_WRITE_BIT);
}

/// The device's own memory may be wiped or out of reach once it is reset, so the host's is best.
/// On AMD, other memory than the device-coherent kind leaves a marker in a cache that a hang loses.
uint32_t choose_memory(const Gpu& gpu, uint32_t allowed) {
  constexpr VkMemoryPropertyFlags kReadable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  for (const VkMemoryPropertyFlags needed :
       {kReadable | (gpu.coherent_memory ? kCoherent : 0), kReadable}) {
    for (const VkMemoryPropertyFlags avoided :
         {uint32_t{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}, 0U}) {
      for (uint32_t type = 0; type < gpu.memory.memoryTypeCount; ++type) {
        const VkMemoryPropertyFlags flags = gpu.memory.memoryTypes[type].propertyFlags;
        if ((allowed >> type & 1) != 0 && (flags & (kReadable | kCoherent | avoided)) == needed)
          return type;
      }
    }
  }
  throw std::runtime_error("the device has no memory that the host can read");
}

}  // namespace

Slot::Slot(const Gpu& gpu, VkBuffer buffer, VkDeviceSize offset, uint32_t* words)
    : gpu_(&gpu), buffer_(buffer), offset_(offset), words_(words) {
  words_[kGuardWord] = kGuard;
  clear();
}

uint32_t Slot::read(Counter counter) const {
  return std::atomic_ref(words_[counter]).load(std::memory_order_acquire);
}

bool Slot::intact() const {
  return std::atomic_ref(words_[kGuardWord]).load(std::memory_order_acquire) == kGuard;
}

void Slot::clear() const {
  std::atomic_ref(words_[kBegun]).store(0);
  std::atomic_ref(words_[kEnded]).store(0);
}

void Slot::mark(VkCommandBuffer commands, Counter counter, uint32_t value) const {
  if (gpu_->buffer_markers) {
    const VkPipelineStageFlagBits stage = counter == kBegun ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT
                                                            : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    gpu_->CmdWriteBufferMarkerAMD(commands, stage, buffer_, offset_ + counter * sizeof value,
                                  value);
  } else {
    // Even kBegun waits, or a command would be blamed for unmarked work that hangs before it.
    mark_in_order(commands, counter, value);
  }
}

void Slot::mark_in_order(VkCommandBuffer commands, Counter counter, uint32_t value) const {
  wait_for_earlier_work(*gpu_, commands);
  write(commands, counter, 1, &value);
}

void Slot::clear_in_order(VkCommandBuffer commands) const {
  constexpr std::array<uint32_t, 2> kZeros{};
  wait_for_earlier_work(*gpu_, commands);
  write(commands, kBegun, kZeros.size(), kZeros.data());
}

void Slot::write(VkCommandBuffer commands, Counter first, uint32_t count,
                 const uint32_t* values) const {
  // Unlike a fill, an update is allowed on every queue that can copy, also in Vulkan 1.0.
  gpu_->CmdUpdateBuffer(commands, buffer_, offset_ + first * sizeof *values, count * sizeof *values,
                        values);
  // The host must be able to see the value before a later command has the chance to hang.
  barrier(*gpu_, commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

Slot MarkerMemory::allocate() {
  const std::lock_guard lock(mutex_);
  try {
    if (blocks_.empty() || blocks_.back().used == kBlockSlots) blocks_.push_back(create_block());
  } catch (const std::runtime_error&) {
    // The program goes on, and a report shows these commands as unknown.
    return {};
  }
  Block& block = blocks_.back();
  const uint32_t word = block.used++ * kSlotWords;
  return {gpu_, block.buffer.get(), word * sizeof(uint32_t), block.words + word};
}

MarkerMemory::Block MarkerMemory::create_block() const {
  std::vector<uint32_t> families(gpu_.families.size());
  std::iota(families.begin(), families.end(), 0);
  const VkBufferCreateInfo buffer{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = sizeof(uint32_t) * kSlotWords * kBlockSlots,
      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
      .sharingMode = families.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<uint32_t>(families.size()),
      .pQueueFamilyIndices = families.data()};
  Block block;
  block.buffer = {gpu_.device, gpu_.CreateBuffer, gpu_.DestroyBuffer, buffer, "create a buffer"};
  VkMemoryRequirements needs;
  gpu_.GetBufferMemoryRequirements(gpu_.device, block.buffer.get(), &needs);
  const VkMemoryAllocateInfo memory{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = choose_memory(gpu_, needs.memoryTypeBits)};
  block.memory = {gpu_.device, gpu_.AllocateMemory, gpu_.FreeMemory, memory, "allocate markers"};
  layer::check(gpu_.BindBufferMemory(gpu_.device, block.buffer.get(), block.memory.get(), 0),
               "bind the markers' memory");
  // Mapped now, since mapping may fail once the device is lost.
  void* mapped = nullptr;
  layer::check(gpu_.MapMemory(gpu_.device, block.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
               "map the markers");
  block.words = static_cast<uint32_t*>(mapped);
  return block;
}

}  // namespace shaderprobe::breadcrumbs
