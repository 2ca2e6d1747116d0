#pragma once

// Large arrays in saved results: Base64 of their size, as 4 bytes from the highest, and a zlib
// stream. Each function throws InputError.

#include <cstring>
#include <span>

#include "instrument/values/value_json.h"

namespace shaderprobe {

std::string pack_bytes(std::span<const std::byte> bytes);
/// The field `key` of an object with a `width` and a `height`.
std::string unpack_bytes(const Json& grid, const char* key, size_t cell_bytes);

template <class Item>
std::string pack(const std::vector<Item>& items) {
  return pack_bytes(std::as_bytes(std::span(items)));
}

template <class Item>
std::vector<Item> unpack(const Json& grid, const char* key, size_t per_cell = 1) {
  const std::string bytes = unpack_bytes(grid, key, per_cell * sizeof(Item));
  std::vector<Item> items(bytes.size() / sizeof(Item));
  std::memcpy(items.data(), bytes.data(), bytes.size());
  return items;
}

}  // namespace shaderprobe
