#include "capture/layer/workarounds.h"

#include <algorithm>

namespace shaderprobe::layer {

void OpenQueries::begin(VkCommandBuffer commands, Query query) {
  Buffer& buffer = buffers_[commands];
  query.is_in_pass = buffer.is_in_pass;
  buffer.queries.push_back(query);
}

void OpenQueries::end(VkCommandBuffer commands, VkQueryPool pool, uint32_t number) {
  std::erase_if(buffers_[commands].queries,
                [&](const Query& query) { return query.pool == pool && query.number == number; });
}

void OpenQueries::end_all(const DeviceFunctions& vk, VkCommandBuffer commands, bool only_in_pass) {
  std::erase_if(buffers_[commands].queries, [&](const Query& query) {
    if (only_in_pass && !query.is_in_pass) return false;
    query.stream ? vk.CmdEndQueryIndexedEXT(commands, query.pool, query.number, *query.stream)
                 : vk.CmdEndQuery(commands, query.pool, query.number);
    return true;
  });
}

void OpenQueries::end_pass(const DeviceFunctions& vk, VkCommandBuffer commands) {
  end_all(vk, commands, true);
  buffers_[commands].is_in_pass = false;
}

void OpenQueries::end_buffer(const DeviceFunctions& vk, VkCommandBuffer commands) {
  end_all(vk, commands, false);
  buffers_.erase(commands);
}

void StaleViews::add(VkImage image, const VkImageCreateInfo& info) {
  if (info.samples != VK_SAMPLE_COUNT_1_BIT) multisampled_.insert(image);
}

void StaleViews::add(VkImageView view, const VkImageViewCreateInfo& info) {
  if (multisampled_.contains(info.image)) views_[view] = info.image;
}

void StaleViews::write(const DeviceFunctions& vk, std::span<const VkWriteDescriptorSet> writes) {
  if (views_.empty()) return;
  for (const VkWriteDescriptorSet& write : writes) {
    if (write.descriptorType < VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ||
        write.descriptorType > VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
      continue;
    }
    for (uint32_t i = 0; i < write.descriptorCount; ++i) {
      const Descriptor descriptor{write.dstSet, write.dstBinding, write.dstArrayElement + i};
      descriptors_.erase(descriptor);
      if (views_.contains(write.pImageInfo[i].imageView))
        descriptors_[descriptor] = write.pImageInfo[i].imageView;
    }
  }
  destroy_unnamed(vk);
}

bool StaleViews::is_named(VkImageView view) const {
  return std::ranges::any_of(descriptors_, [&](const auto& entry) { return entry.second == view; });
}

bool StaleViews::keeps(VkImageView view) {
  if (views_.contains(view) && is_named(view)) return kept_.insert(view).second;
  views_.erase(view);
  return false;
}

void StaleViews::destroy_unnamed(const DeviceFunctions& vk) {
  std::erase_if(kept_, [&](VkImageView view) {
    if (is_named(view)) return false;
    vk.DestroyImageView(vk.handle, view, nullptr);
    views_.erase(view);
    return true;
  });
}

void StaleViews::remove(const DeviceFunctions& vk, VkImage image) {
  if (multisampled_.erase(image) == 0) return;
  std::erase_if(descriptors_, [&](const auto& entry) { return views_.at(entry.second) == image; });
  destroy_unnamed(vk);
}

void StaleViews::release(const DeviceFunctions& vk) {
  descriptors_.clear();
  destroy_unnamed(vk);
}

}  // namespace shaderprobe::layer
