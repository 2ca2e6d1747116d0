#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Which of several invocations with one cell is shown. One that was not discarded always wins.
enum class Precedence : uint32_t { LastPrimitive, Nearest, Farthest };

struct WatchOptions {
  std::string variable;
  /// Its value after this line last ran, in place of its last value.
  std::optional<LineName> line;

  auto operator<=>(const WatchOptions&) const = default;
};

/// The grid starts at the box's first row. A cell is a WriterElection and its seats. A seat holds a
/// rank, a mask of the value's words that were written, and those words.
struct WatchPart {
  GridSize grid;
  uint32_t seats = 1;
  Precedence precedence = Precedence::LastPrimitive;
  /// Written by the GPU: the invocations that were not the first in their cell.
  uint32_t overlaps = 0;
  /// The key's x in the grid's first column.
  uint32_t first_column = 0;
};

struct WatchCells {
  /// Row by row, and by scalar within a cell. NaN where there is no value.
  std::vector<double> values;
  /// For each cell, a bit for each scalar that has a value.
  std::vector<uint32_t> masks;
  /// The width and height that hold all cells where something ran.
  std::array<uint32_t, 2> used{};
  /// The cells that have no value because their best invocation found no seat.
  uint64_t undecided = 0;
};

struct WatchModule {
  spirv::Words words;
  TypeTable types;
  TypeId type = kNone;
  std::string file;  ///< Of the line.
  std::vector<std::string> warnings;

  uint32_t seat_words() const { return 2 + types[type].words; }
  uint64_t cell_words(const WatchPart& part) const {
    return kElectionWords + uint64_t{part.seats} * seat_words();
  }
  uint64_t data_words(const WatchPart& part) const { return part.grid.cells() * cell_words(part); }

  WatchCells decode(const StageHeader& header, const Records& records) const;
  /// The data to start a second run with, in which no cell stays undecided.
  std::vector<uint32_t> best_ranks(const StageHeader& header, const Records& records) const;
};

/// Throws InputError if the shader has no such variable or line.
WatchModule instrument_watch(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const WatchOptions& options);

}  // namespace shaderprobe
