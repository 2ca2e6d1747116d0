#include "replay/report/packed.h"

#include <zlib.h>
#include <nlohmann/json.hpp>

#include "instrument/error.h"
#include "replay/text/base64.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kMaxPackedBytes = uint64_t{1} << 30;

std::string size_prefix(uint64_t size) {
  return {static_cast<char>(size >> 24), static_cast<char>(size >> 16),
          static_cast<char>(size >> 8), static_cast<char>(size)};
}

}  // namespace

std::string pack_bytes(std::span<const std::byte> bytes) {
  if (bytes.size() > kMaxPackedBytes)
    throw InputError("a picture of more than 1 GiB cannot be saved");
  uLongf size = compressBound(bytes.size());
  std::string stream(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  return to_base64(size_prefix(bytes.size()).append(stream, 0, size));
}

std::string unpack_bytes(const Json& grid, const char* key, size_t cell_bytes) {
  const uint64_t cells =
      uint64_t{grid.at("width").get<uint32_t>()} * grid.at("height").get<uint32_t>();
  const uint64_t expected = std::min(cells, kMaxPackedBytes + 1) * cell_bytes;
  const std::string packed = from_base64(grid.at(key));
  if (expected > 0 && expected <= kMaxPackedBytes && packed.starts_with(size_prefix(expected))) {
    std::string bytes(expected, '\0');
    uLongf size = expected;
    const int status =
        uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                   reinterpret_cast<const Bytef*>(packed.data()) + 4, packed.size() - 4);
    if (status == Z_OK && size == expected) return bytes;
  }
  throw InputError(std::string("its ") + key + " are damaged");
}

}  // namespace shaderprobe
