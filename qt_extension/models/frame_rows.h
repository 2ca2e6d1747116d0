#pragma once

#include "qt_extension/document/results.h"
#include "qt_extension/models/tree_model.h"

namespace shaderprobe::ui {

Cell count_cell(uint64_t count);

/// `set` has the values that stand in place of the captured ones, by StateItem::setting.
std::vector<Row> state_rows(const std::vector<StateItem>& items,
                            const std::map<std::string, std::string>& set);

/// Name, self, total, calls, instructions and place of each function, loop and branch.
std::vector<Row> function_rows(const ProfileResult& result, const ShaderProfile& shader,
                               bool with_regions);

/// The keys of function_rows.
inline uint64_t key_of(Location location) {
  return uint64_t{location.file} << 32 | location.line;
}
inline Location location_of(uint64_t key) {
  return {static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key)};
}

/// As in `1,200 ticks`, in the profile's main unit.
QString cost_text(const ProfileResult& result, const ProfileNode& node, const Cost& cost);

}  // namespace shaderprobe::ui
