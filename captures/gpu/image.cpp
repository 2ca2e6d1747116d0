#include "captures/gpu/image.h"

#include <array>
#include <stdexcept>

#include "captures/gpu/buffer.h"

namespace shaderprobe::gpu {
namespace {

/// Core formats are numbered in runs of one size; each entry is the last of its run.
constexpr std::array<std::pair<VkFormat, size_t>, 22> kTexelSizes{{
    {VK_FORMAT_R4G4_UNORM_PACK8, 1},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2},
    {VK_FORMAT_R8_SRGB, 1},
    {VK_FORMAT_R8G8_SRGB, 2},
    {VK_FORMAT_B8G8R8_SRGB, 3},
    {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4},
    {VK_FORMAT_R16_SFLOAT, 2},
    {VK_FORMAT_R16G16_SFLOAT, 4},
    {VK_FORMAT_R16G16B16_SFLOAT, 6},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
    {VK_FORMAT_R32_SFLOAT, 4},
    {VK_FORMAT_R32G32_SFLOAT, 8},
    {VK_FORMAT_R32G32B32_SFLOAT, 12},
    {VK_FORMAT_R32G32B32A32_SFLOAT, 16},
    {VK_FORMAT_R64_SFLOAT, 8},
    {VK_FORMAT_R64G64_SFLOAT, 16},
    {VK_FORMAT_R64G64B64_SFLOAT, 24},
    {VK_FORMAT_R64G64B64A64_SFLOAT, 32},
    {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4},
    {VK_FORMAT_D16_UNORM, 2},
    {VK_FORMAT_D32_SFLOAT, 4},
    {VK_FORMAT_D16_UNORM_S8_UINT, 2},
}};

size_t texel_size(VkFormat format, VkImageAspectFlags aspect) {
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) return 1;
  for (const auto& [last, size] : kTexelSizes) {
    if (format <= last) return size;
  }
  if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT) return 4;
  throw std::runtime_error("the texel size of format " + std::to_string(format) + " is unknown");
}

VkImageUsageFlags possible_usage(const Device& device, const ImageDescription& description) {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(device.physical(), description.format, &properties);
  if (properties.optimalTilingFeatures == 0) {
    throw std::runtime_error("the device lacks format " + std::to_string(description.format));
  }
  VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  const auto allow = [&](VkFormatFeatureFlags feature, VkImageUsageFlags use) {
    if ((properties.optimalTilingFeatures & feature) != 0) usage |= use;
  };
  allow(VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, VK_IMAGE_USAGE_SAMPLED_BIT);
  allow(VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
  allow(VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
        VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  if (description.samples == VK_SAMPLE_COUNT_1_BIT) {
    allow(VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, VK_IMAGE_USAGE_STORAGE_BIT);
  }
  return usage;
}

}  // namespace

Image::Image(Device& device, const ImageDescription& description)
    : device_(&device), description_(description) {
  image_ = device.make(vkCreateImage, vkDestroyImage,
                       {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                        .imageType = VK_IMAGE_TYPE_2D,
                        .format = description.format,
                        .extent = {description.width, description.height, 1},
                        .mipLevels = 1,
                        .arrayLayers = description.layers,
                        .samples = description.samples,
                        .usage = possible_usage(device, description)});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device.handle(), image_, &needs);
  VkDeviceMemory memory = device.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vkBindImageMemory(device.handle(), image_, memory, 0), "bind an image's memory");
  device.name(VK_OBJECT_TYPE_IMAGE, image_, description.name);
  view_ = create_view(aspects());
  shader_view_ = one_aspect(0) == aspects() ? view_ : create_view(one_aspect(0));
  device.submit([&](VkCommandBuffer cmd) { initialise(cmd); });
}

VkImageAspectFlags Image::aspects() const {
  const VkFormat format = description_.format;
  if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT) {
    return VK_IMAGE_ASPECT_COLOR_BIT;
  }
  if (format < VK_FORMAT_S8_UINT) return VK_IMAGE_ASPECT_DEPTH_BIT;
  if (format == VK_FORMAT_S8_UINT) return VK_IMAGE_ASPECT_STENCIL_BIT;
  return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
}

VkImageAspectFlags Image::one_aspect(VkImageAspectFlags asked) const {
  if (asked != 0) return asked;
  const VkImageAspectFlags depth = aspects() & VK_IMAGE_ASPECT_DEPTH_BIT;
  return depth != 0 ? depth : aspects();
}

size_t Image::byte_size(VkImageAspectFlags aspect) const {
  return texel_size(description_.format, one_aspect(aspect)) * description_.width *
         description_.height * description_.layers;
}

VkImageView Image::create_view(VkImageAspectFlags aspect) const {
  const uint32_t layers = description_.layers;
  return device_->make(
      vkCreateImageView, vkDestroyImageView,
      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
       .image = image_,
       .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
       .format = description_.format,
       .subresourceRange = {aspect, 0, 1, 0, layers}});
}

void Image::initialise(VkCommandBuffer cmd) const {
  const VkImageSubresourceRange all{aspects(), 0, 1, 0, description_.layers};
  const VkImageMemoryBarrier to_general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = image_,
                                        .subresourceRange = all};
  vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                       nullptr, 0, nullptr, 1, &to_general);
  const VkClearValue zero{};
  if (aspects() == VK_IMAGE_ASPECT_COLOR_BIT) {
    vkCmdClearColorImage(cmd, image_, VK_IMAGE_LAYOUT_GENERAL, &zero.color, 1, &all);
  } else {
    vkCmdClearDepthStencilImage(cmd, image_, VK_IMAGE_LAYOUT_GENERAL, &zero.depthStencil, 1, &all);
  }
}

VkBufferImageCopy Image::whole(VkImageAspectFlags aspect) const {
  return {.imageSubresource = {one_aspect(aspect), 0, 0, description_.layers},
          .imageExtent = {description_.width, description_.height, 1}};
}

void Image::upload_bytes(std::span<const std::byte> bytes, VkImageAspectFlags aspect) const {
  if (bytes.size() != byte_size(aspect) || description_.samples != VK_SAMPLE_COUNT_1_BIT) {
    throw std::runtime_error("an upload must fill the whole of a single-sampled image");
  }
  const Device::Scope scope(*device_);
  const Buffer staging(*device_, {.size = bytes.size()});
  staging.upload_bytes(bytes);
  const VkBufferImageCopy region = whole(aspect);
  device_->submit([&](VkCommandBuffer cmd) {
    vkCmdCopyBufferToImage(cmd, staging.handle(), image_, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  });
}

Image Image::resolved() const {
  if (aspects() != VK_IMAGE_ASPECT_COLOR_BIT) {
    throw std::runtime_error("multisampled depth and stencil cannot be read back");
  }
  ImageDescription single = description_;
  single.samples = VK_SAMPLE_COUNT_1_BIT;
  Image result(*device_, single);
  const VkBufferImageCopy all = whole(0);
  const VkImageResolve region{.srcSubresource = all.imageSubresource,
                              .dstSubresource = all.imageSubresource,
                              .extent = all.imageExtent};
  device_->submit([&](VkCommandBuffer cmd) {
    vkCmdResolveImage(cmd, image_, VK_IMAGE_LAYOUT_GENERAL, result.image_, VK_IMAGE_LAYOUT_GENERAL,
                      1, &region);
  });
  return result;
}

void Image::read_bytes(std::span<std::byte> bytes, VkImageAspectFlags aspect) const {
  const Device::Scope scope(*device_);
  VkImage source = description_.samples == VK_SAMPLE_COUNT_1_BIT ? image_ : resolved().image_;
  const Buffer staging(*device_, {.size = byte_size(aspect)});
  const VkBufferImageCopy region = whole(aspect);
  device_->submit([&](VkCommandBuffer cmd) {
    vkCmdCopyImageToBuffer(cmd, source, VK_IMAGE_LAYOUT_GENERAL, staging.handle(), 1, &region);
  });
  staging.read_bytes(bytes);
}

}  // namespace shaderprobe::gpu
