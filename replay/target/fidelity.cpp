#include "replay/target/fidelity.h"

#include <algorithm>
#include <cstring>

namespace shaderprobe {
namespace {

void add_new(std::vector<std::string>& to, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(to, name) == 0) to.push_back(name);
  }
}

void keep_worse(Difference& ours, const Difference& theirs) {
  ours.differing = std::max(ours.differing, theirs.differing);
  ours.largest =
      ours.largest && theirs.largest ? std::max(ours.largest, theirs.largest) : std::nullopt;
  ours.is_slight &= theirs.is_slight;
  if (!ours.pixels || !theirs.pixels || ours.pixels->size() != theirs.pixels->size())
    return ours.pixels.reset();
  auto both = std::make_shared<std::vector<bool>>(*ours.pixels);
  for (size_t i = 0; i < both->size(); ++i) (*both)[i] = (*both)[i] || (*theirs.pixels)[i];
  ours.pixels = std::move(both);
}

bool differs_in(const Difference& difference, PixelBox box) {
  const uint64_t width = difference.width;
  const uint64_t right = std::min(uint64_t{box.x} + box.width, width);
  const uint64_t bottom = std::min(uint64_t{box.y} + box.height, difference.pixels->size() / width);
  for (uint64_t y = box.y; y < bottom; ++y) {
    for (uint64_t x = box.x; x < right; ++x) {
      if ((*difference.pixels)[y * width + x]) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<bool> Fidelity::verdict() const {
  if (!checked) return std::nullopt;
  if (!identical) return false;
  return compared_bytes == 0 || !cut_events.empty() ? std::nullopt : std::optional(true);
}

bool Fidelity::is_slight() const {
  return !differences.empty() && shown_differ != true && !lacks_state &&
         std::ranges::all_of(differences, &Difference::is_slight);
}

void Fidelity::merge(const Fidelity& other) {
  if (!other.identical && (identical || shown_differ == false || other.shown_differ == true))
    shown_differ = other.shown_differ;
  identical &= other.identical;
  checked &= other.checked;
  recomputed |= other.recomputed;
  lacks_state |= other.lacks_state;
  if (other.deterministic) deterministic = deterministic.value_or(false) || *other.deterministic;
  compared_bytes = std::max(compared_bytes, other.compared_bytes);
  differing_bytes = std::max(differing_bytes, other.differing_bytes);
  add_new(differing_resources, other.differing_resources);
  add_new(uncaptured, other.uncaptured);
  for (const Difference& theirs : other.differences) {
    const auto ours = std::ranges::find(differences, theirs.resource, &Difference::resource);
    ours != differences.end() ? keep_worse(*ours, theirs) : differences.push_back(theirs);
  }
  std::vector<uint32_t> all_cut;
  std::ranges::set_union(cut_events, other.cut_events, std::back_inserter(all_cut));
  cut_events = std::move(all_cut);
}

void Fidelity::note_shown(const std::vector<PixelBox>& boxes) {
  if (identical || differences.empty()) return;
  shown_differ = false;
  for (const Difference& difference : differences) {
    if (!difference.pixels) {
      // Any invocation may have written it.
      shown_differ.reset();
    } else if (std::ranges::any_of(boxes,
                                   [&](PixelBox box) { return differs_in(difference, box); })) {
      shown_differ = true;
      return;
    }
  }
}

Fidelity compare(const Outputs& plain, const Outputs& probed) {
  Fidelity result{.compared_bytes = plain.bytes.size()};
  if (plain.bytes.size() != probed.bytes.size()) {
    return {.identical = false,
            .compared_bytes = plain.bytes.size(),
            .differing_bytes = plain.bytes.size(),
            .differing_resources = {"the list of outputs"}};
  }
  size_t offset = 0;
  for (const Output& output : plain.resources) {
    const auto a = std::span(plain.bytes).subspan(offset, output.size);
    const auto b = std::span(probed.bytes).subspan(offset, output.size);
    offset += output.size;
    if (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0) continue;
    for (size_t i = 0; i < a.size(); ++i) result.differing_bytes += a[i] != b[i] ? 1 : 0;
    result.identical = false;
    add_new(result.differing_resources, {output.name});
    result.differences.push_back(difference_of(output, a, b));
  }
  return result;
}

}  // namespace shaderprobe
