#include "replay/target/file_hash.h"

#include <fstream>
#include <vector>

#include "instrument/error.h"

namespace shaderprobe {

Hash hash_of_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError("cannot read " + path.string());
  Hash hash;
  std::vector<char> block(1 << 16);
  while (in.read(block.data(), static_cast<std::streamsize>(block.size())) || in.gcount() > 0)
    hash.add({block.data(), static_cast<size_t>(in.gcount())});
  return hash;
}

}  // namespace shaderprobe
