#include "capture/layer/swapped_stage.h"

#include "instrument/record_layout.h"

namespace shaderprobe::layer {

Owned<VkShaderModule> create_module(const DeviceFunctions& vk, const Words& words) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * 4, words.data()};
  return {vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule, info, "create a probed shader"};
}

SwappedStage::SwappedStage(const CreateInfo::StageInfo& original, VkDeviceAddress address,
                           const std::optional<newer::BindingMapping>& mapping)
    : info(original.info), mappings_(original.mappings.begin(), original.mappings.end()) {
  if (mapping) mappings_.push_back(*mapping);
  if (!mappings_.empty()) {
    mapping_info_ = {.pNext = info.pNext,
                     .mappingCount = static_cast<uint32_t>(mappings_.size()),
                     .pMappings = mappings_.data()};
    info.pNext = &mapping_info_;
  }
  specialise(address);
}

void SwappedStage::specialise(VkDeviceAddress address) {
  if (const VkSpecializationInfo* own = info.pSpecializationInfo) {
    entries_.assign(own->pMapEntries, own->pMapEntries + own->mapEntryCount);
    const auto* data = static_cast<const char*>(own->pData);
    values_.assign(data, data + own->dataSize);
  }
  values_.resize((values_.size() + 3) / 4 * 4);
  const auto offset = static_cast<uint32_t>(values_.size());
  entries_.push_back({kAddressLowSpecId, offset, 4});
  entries_.push_back({kAddressHighSpecId, offset + 4, 4});
  for (int byte = 0; byte < 8; ++byte) values_.push_back(static_cast<char>(address >> (8 * byte)));
  specialisation_ = {static_cast<uint32_t>(entries_.size()), entries_.data(), values_.size(),
                     values_.data()};
  info.pSpecializationInfo = &specialisation_;
}

}  // namespace shaderprobe::layer
