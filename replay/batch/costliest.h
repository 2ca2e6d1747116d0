#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

namespace shaderprobe::batch {

/// The first object of a JSON array with the greatest `key`, or null if the array is empty.
template <class List>
List* costliest(List& list, const char* key) {
  const auto found = std::max_element(list.begin(), list.end(), [&](const List& a, const List& b) {
    return a.at(key) < b.at(key);
  });
  return found == list.end() ? nullptr : &*found;
}

}  // namespace shaderprobe::batch
