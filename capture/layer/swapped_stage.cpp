#include "capture/layer/swapped_stage.h"

#include <algorithm>

#include "instrument/record_layout.h"

namespace shaderprobe::layer {

Owned<VkShaderModule> create_module(const DeviceFunctions& vk, const Words& words) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * 4, words.data()};
  return {vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule, info, "create a probed shader"};
}

SwappedStage::SwappedStage(const DeviceFunctions& vk,
                           const VkPipelineShaderStageCreateInfo& original, const Words& words,
                           const ShaderUse& use, VkDeviceAddress address)
    : info_(original), module_(create_module(vk, words)) {
  info_.module = module_.get();
  const auto* size = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      info_.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  if (size != nullptr) subgroup_size_ = {size->sType, nullptr, size->requiredSubgroupSize};
  info_.pNext = size != nullptr ? &subgroup_size_ : nullptr;
  specialise(use, address);
}

/// The safe structs do not copy the values of constants, so those come from `use`.
void SwappedStage::specialise(const ShaderUse& use, VkDeviceAddress address) {
  if (const VkSpecializationInfo* own = info_.pSpecializationInfo) {
    entries_.assign(own->pMapEntries, own->pMapEntries + own->mapEntryCount);
    values_.resize(own->dataSize);
  }
  for (const auto& [id, bits] : use.constants) {
    const auto entry = std::ranges::find(entries_, id, &VkSpecializationMapEntry::constantID);
    std::copy_n(reinterpret_cast<const char*>(&bits), entry->size, &values_[entry->offset]);
  }
  values_.resize((values_.size() + 3) / 4 * 4);
  const auto offset = static_cast<uint32_t>(values_.size());
  entries_.push_back({kAddressLowSpecId, offset, 4});
  entries_.push_back({kAddressHighSpecId, offset + 4, 4});
  for (int byte = 0; byte < 8; ++byte) values_.push_back(static_cast<char>(address >> (8 * byte)));
  specialisation_ = {static_cast<uint32_t>(entries_.size()), entries_.data(), values_.size(),
                     values_.data()};
  info_.pSpecializationInfo = &specialisation_;
}

}  // namespace shaderprobe::layer
