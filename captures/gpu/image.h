#pragma once

#include <span>

#include "captures/gpu/device.h"

namespace shaderprobe::gpu {

struct ImageDescription {
  /// Any uncompressed colour, depth or stencil format.
  VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  uint32_t width = 1;
  uint32_t height = 1;
  /// More than one makes the views arrays.
  uint32_t layers = 1;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  std::string name;
};

/// A device-local 2D image that starts as zeros, stays in the GENERAL layout, and has every use
/// that its format allows.
///
/// Texels are read and written tightly packed, layer after layer. `aspect` picks depth or stencil;
/// 0 means colour, or else depth. Reading a multisampled colour image resolves it.
class Image {
 public:
  Image(Device& device, const ImageDescription& description);

  VkImage handle() const { return image_; }
  /// With every aspect, for use as a target.
  VkImageView view() const { return view_; }
  /// With one aspect, for use in a shader.
  VkImageView shader_view() const { return shader_view_; }
  const ImageDescription& description() const { return description_; }
  VkImageAspectFlags aspects() const;
  size_t byte_size(VkImageAspectFlags aspect = 0) const;

  template <typename T>
  void upload(const std::vector<T>& texels, VkImageAspectFlags aspect = 0) const {
    upload_bytes(std::as_bytes(std::span(texels)), aspect);
  }

  template <typename T>
  std::vector<T> read(VkImageAspectFlags aspect = 0) const {
    std::vector<T> texels(byte_size(aspect) / sizeof(T));
    read_bytes(std::as_writable_bytes(std::span(texels)), aspect);
    return texels;
  }

  void upload_bytes(std::span<const std::byte> bytes, VkImageAspectFlags aspect = 0) const;
  void read_bytes(std::span<std::byte> bytes, VkImageAspectFlags aspect = 0) const;

 private:
  VkImageView create_view(VkImageAspectFlags aspect) const;
  void initialise(VkCommandBuffer cmd) const;
  VkImageAspectFlags one_aspect(VkImageAspectFlags asked) const;
  VkBufferImageCopy whole(VkImageAspectFlags aspect) const;
  Image resolved() const;

  Device* device_;
  ImageDescription description_;
  VkImage image_;
  VkImageView view_;
  VkImageView shader_view_;
};

/// For an image of four 8-bit components.
void write_png(const std::string& path, const Image& picture);

}  // namespace shaderprobe::gpu
