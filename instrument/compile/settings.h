#pragma once

#include <span>
#include <string>
#include <vector>

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// Another value for one number or boolean of a uniform, a push constant or a specialisation
/// constant.
struct ScalarSetting {
  /// The variable or the constant.
  spirv::Id root = 0;
  /// The indices that lead from there to the scalar.
  std::vector<uint32_t> path;
  uint64_t bits = 0;

  bool operator==(const ScalarSetting&) const = default;
};
using ScalarSettings = std::vector<ScalarSetting>;

/// `name` is as `state` or a trace shows it, and its block's name may be left out. `value` is its
/// numbers, a matrix's by column, or one for them all. Empty if the entry point uses nothing of
/// that name. Throws InputError if several things have it, or the value does not fit.
ScalarSettings find_setting(const spirv::Module& module, const spirv::EntryPoint& entry,
                            const std::string& name, const std::string& value);

/// Whether the name is made of ids and member numbers, which mean nothing in another module.
bool is_made_up(std::string_view name);

}  // namespace shaderprobe
