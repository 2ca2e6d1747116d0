#pragma once

#include <gmock/gmock.h>

#include "tests/support/replaying.h"

namespace shaderprobe::test {

inline std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

/// Runs `instrument` on a file with these bytes, and writes `out.spv` in `folder`.
inline Run instrument(const TempFolder& folder, const std::string& bytes, Arguments more) {
  more.insert(more.begin(),
              {"instrument", folder.write("in.spv", bytes), "-o", folder / "out.spv"});
  return shaderprobe(more);
}

/// Expects spirv-val to accept the module with each kind of probe in it.
inline void expect_valid_in_all_modes(const Words& words, const std::string& environment) {
  for (Arguments mode : {Arguments{"trace"},
                         {"trace", "--by-address"},
                         {"trace", "--decompile"},
                         {"profile"},
                         {"profile", "--clock", "subgroup"},
                         {"heatmap"},
                         {"printf"},
                         {"check"},
                         {"heatmap", "--metric", "instructions"}}) {
    SCOPED_TRACE(testing::PrintToString(mode));
    const TempFolder folder;
    mode.insert(mode.begin(), "--mode");
    const Run run = instrument(folder, bytes_of(words), mode);
    ASSERT_EQ(run.status, 0) << run.err;
    const os::Output checked =
        os::run({.arguments = {"spirv-val", "--target-env", environment, folder / "out.spv"}});
    EXPECT_TRUE(checked.status.ok()) << checked.out << checked.err;
  }
}

}  // namespace shaderprobe::test
