// Each file in kept/ is a sound input, whose name starts with "seed", or one that showed a fault.

#include <gtest/gtest.h>

#include "replay/os/files.h"
#include "tests/fuzz/readers.h"

namespace shaderprobe::fuzz {
namespace {

namespace fs = std::filesystem;

class KeptInputs : public testing::TestWithParam<std::string> {};

TEST_P(KeptInputs, AreReadOrRefused) {
  const Reader& reader = reader_named(GetParam());
  int seeds = 0;
  for (const fs::path& file : fs::directory_iterator(fs::path(SHADERPROBE_KEPT) / GetParam())) {
    SCOPED_TRACE(file);
    const std::string input = os::read_file(file);
    EXPECT_NO_THROW(reader.accepts(input));
    if (!file.filename().string().starts_with("seed")) continue;
    ++seeds;
    EXPECT_NO_THROW(reader.read(input));
    for (size_t size = 0; size < input.size(); size += input.size() / 16 + 1)
      EXPECT_NO_THROW(reader.accepts(input.substr(0, size))) << "cut to " << size;
  }
  EXPECT_GT(seeds, 0);
}

INSTANTIATE_TEST_SUITE_P(Readers, KeptInputs,
                         testing::Values("spirv", "debug_info", "records", "printf", "results",
                                         "worker"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace shaderprobe::fuzz
