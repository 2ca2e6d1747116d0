#pragma once

#include "instrument/source/source.h"

namespace shaderprobe {

enum class Fault : uint8_t { Nan, Infinity, DivisionByZero, OutOfBounds, LoopLimit };
inline constexpr std::array<std::string_view, 5> kFaultNames = {"nan", "inf", "division-by-zero",
                                                                "out-of-bounds", "loop-limit"};

/// One way in which one instruction can go wrong.
struct FaultSite {
  struct Operand {
    std::string name;
    TypeId type;
  };

  Fault fault = Fault::Nan;
  bool is_read = false;   ///< The value was in a resource, and not computed here.
  std::string operation;  ///< As in `sqrt`, `/` or `lights[].range`.
  Location location;
  std::string function;
  std::vector<Operand> operands;
  /// Of its FaultRecord, which the operands' words follow.
  uint32_t offset = 0;
};

/// What it takes to read one shader's faults.
struct FaultTable {
  Source source;
  TypeTable types;
  std::vector<FaultSite> sites;
  uint32_t words = 0;
  std::vector<std::string> warnings;
};

}  // namespace shaderprobe
