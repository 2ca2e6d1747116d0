#include "tests/fuzz/readers.h"

#include <algorithm>
#include <array>
#include <string>

#include "replay/error.h"

namespace shaderprobe::fuzz {

bool Reader::accepts(std::string_view input) const {
  try {
    read(input);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const ReplayError&) {
    return false;
  }
}

const Reader& reader_named(std::string_view name) {
  using Shape = Reader::Shape;
  static constexpr std::array<Reader, 6> kReaders = {{
      {"spirv", Shape::Spirv, read_spirv},
      {"debug_info", Shape::Spirv, read_debug_info},
      {"records", Shape::Words, read_records},
      {"printf", Shape::Bytes, read_printf},
      {"results", Shape::Json, read_results},
      {"worker", Shape::Json, read_worker_message},
  }};
  const auto* found = std::ranges::find(kReaders, name, &Reader::name);
  if (found == kReaders.end()) throw std::invalid_argument("no such reader: " + std::string(name));
  return *found;
}

std::vector<uint32_t> words_of(std::string_view input) {
  std::vector<uint32_t> words(input.size() / 4);
  input.copy(reinterpret_cast<char*>(words.data()), words.size() * 4);
  return words;
}

}  // namespace shaderprobe::fuzz
