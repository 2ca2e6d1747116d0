#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// The data is the constants, and then the cells of a grid, row by row. Invocations beyond the grid
/// go to its last row or column.
struct FingerprintPart {
  /// Of a key's x and y. The layers of threads lie `layer_rows` beneath each other.
  std::array<uint32_t, 2> origin{}, cell_size{1, 1}, cells{1, 1};
  uint32_t layer_rows = 0;
  uint32_t has_constants = 0;  ///< Written by the GPU.

  uint64_t count() const { return uint64_t{cells[0]} * cells[1]; }
  bool operator==(const FingerprintPart&) const = default;
};

struct FingerprintCell {
  /// The sum of a hash of each invocation's results, so their order does not matter.
  uint32_t sum = 0;
  uint32_t invocations = 0;

  bool operator==(const FingerprintCell&) const = default;
};

struct FingerprintModule {
  struct Constant {
    std::string name;
    Value value;
  };

  spirv::Words words;
  TypeTable types;
  /// The uniforms, push constants and specialisation constants that the shader reads at fixed
  /// places, with their types and no words.
  std::vector<Constant> constants;
  uint32_t constant_words = 0;
  /// It reads some that are not listed: by a computed index, or past the limit.
  bool reads_other_constants = false;

  static constexpr uint32_t kMostConstantWords = 1024;

  uint64_t data_words(const FingerprintPart& part) const {
    return constant_words + 2 * part.count();
  }
  /// Empty if no invocation ran.
  std::vector<Constant> read_constants(const StageHeader& header, const Records& records) const;
  std::vector<FingerprintCell> read_cells(const StageHeader& header, const Records& records) const;
};

/// An invocation's results are what it stores to buffers and images, and a fragment's outputs or a
/// vertex's position. A discarded fragment has none.
FingerprintModule instrument_fingerprints(const spirv::Module& module, const SourceMap& source,
                                          const ProbeOptions& probe);

}  // namespace shaderprobe
