// libFuzzer's entry points. SHADERPROBE_READER names the reader. Most changes to an input keep its
// shape, since few of those to single bytes would get past the first check.

#include <cstring>
#include <nlohmann/json.hpp>
#include <random>

#include "instrument/values/value_json.h"
#include "replay/os/process.h"
#include "tests/fuzz/readers.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace shaderprobe::fuzz {
namespace {

using Words = std::vector<uint32_t>;
using Random = std::minstd_rand;

const Reader& reader() {
  static const Reader& chosen = reader_named(os::environment("SHADERPROBE_READER").value_or(""));
  return chosen;
}

uint32_t some_number(Random& random) {
  constexpr std::array kEdges = {0U, 1U, 2U, 32U, 64U, 65U, 65536U, 1U << 31, ~0U - 1, ~0U};
  return random() % 2 == 0 ? kEdges[random() % kEdges.size()] : random() % 48;
}

std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

std::string change_words(std::string_view input, Random& random) {
  Words words = words_of(input);
  const auto at = words.begin() + static_cast<ptrdiff_t>(random() % (words.size() + 1));
  words.insert(at, random() % 4 + 1, some_number(random));
  return bytes_of(words);
}

void change_instruction(std::vector<Words>& all, uint32_t bound, Random& random) {
  const auto at = all.begin() + static_cast<ptrdiff_t>(random() % all.size());
  const Words other = all[random() % all.size()];
  uint32_t& word = (*at)[random() % at->size()];
  switch (random() % 10) {
    case 0:
      return void(all.erase(at));
    case 1:
      return void(all.insert(at, other));
    case 2:
      return std::iter_swap(at, all.begin() + static_cast<ptrdiff_t>(random() % all.size()));
    case 3:
      return at->resize(random() % (at->size() + 1) + 1, some_number(random));
    case 4:
      return void(at->front() = other[0]);
    case 5:
      return void(word = some_number(random));
    case 6:
      return void(word = other[random() % other.size()]);
    case 7:
      return void(word = at->at(random() % at->size()));
    default:
      return void(word = random() % std::max(bound, 1U));
  }
}

std::string change_module(std::string_view input, Random& random) {
  Words words = words_of(input);
  std::vector<Words> all;
  for (size_t at = 5; at < words.size(); at += all.back().size()) {
    const auto rest = std::span(words).subspan(at);
    const auto own = rest.first(std::clamp<size_t>(rest[0] >> 16, 1, rest.size()));
    all.emplace_back(own.begin(), own.end());
  }
  if (all.empty()) return {};
  words.resize(5);
  if (random() % 3 == 0) words[2] = random() * 2 + random() % 2;
  change_instruction(all, words[3], random);
  for (Words& instruction : all) {
    instruction[0] = static_cast<uint32_t>(instruction.size() << 16) | (instruction[0] & 0xFFFF);
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
  return bytes_of(words);
}

std::string change_json(std::string_view input, Random& random) {
  Json json = parse_json(input);
  if (json.is_discarded()) return {};
  std::vector<Json*> all = {&json};
  for (size_t next = 0; next < all.size(); ++next) {
    if (!all[next]->is_structured()) continue;
    for (Json& part : *all[next]) all.push_back(&part);
  }
  Json& node = *all[random() % all.size()];
  const Json other = *all[random() % all.size()];
  const uint32_t way = random() % 6;
  if (way < 3 && node.is_structured() && !node.empty()) {
    const auto part = std::next(node.begin(), static_cast<ptrdiff_t>(random() % node.size()));
    if (way == 0 && node.is_array()) {
      node.push_back(Json(*part));
    } else {
      node.erase(part);
    }
  } else if (way < 4 && node.is_number()) {
    node = some_number(random);
  } else {
    node = way == 4 ? Json{nullptr, -1, 1e308, 0.5, true, ""}[random() % 6] : other;
  }
  return dump(json);
}

/// Empty to leave it to libFuzzer.
std::string change(std::string_view input, Random& random) {
  if (random() % 5 == 0) return {};
  switch (reader().shape) {
    case Reader::Shape::Words:
      return random() % 2 == 0 ? change_words(input, random) : "";
    case Reader::Shape::Spirv:
      return change_module(input, random);
    case Reader::Shape::Json:
      return change_json(input, random);
    default:
      return {};
  }
}

}  // namespace
}  // namespace shaderprobe::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  shaderprobe::fuzz::reader().accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" __attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t* data,
                                                                                 size_t size,
                                                                                 size_t most,
                                                                                 unsigned seed) {
  shaderprobe::fuzz::Random random(seed);
  const std::string changed =
      shaderprobe::fuzz::change({reinterpret_cast<const char*>(data), size}, random);
  if (changed.empty() || changed.size() > most) return LLVMFuzzerMutate(data, size, most);
  return changed.copy(reinterpret_cast<char*>(data), most);
}
