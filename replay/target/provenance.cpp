#include "replay/target/provenance.h"

#include <algorithm>

namespace shaderprobe {

void Provenance::skip(uint32_t id, const std::string& reason) {
  if (!has_skipped(id))
    skipped.insert(std::ranges::lower_bound(skipped, id, {}, &Skipped::event), {id, reason});
}

bool Provenance::has_skipped(uint32_t id) const {
  return std::ranges::binary_search(skipped, id, {}, &Skipped::event);
}

void Provenance::merge(const Provenance& other) {
  fidelity.merge(other.fidelity);
  add_warnings(warnings, other.warnings);
  for (const auto& [id, reason] : other.skipped) skip(id, reason);
}

void add_warnings(std::vector<std::string>& to, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (!warning.empty() && std::ranges::count(to, warning) == 0) to.push_back(warning);
  }
}

}  // namespace shaderprobe
