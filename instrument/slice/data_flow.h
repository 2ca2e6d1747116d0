#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "instrument/spirv/reflection.h"
#include "instrument/trace/trace.h"

namespace shaderprobe {

/// Indices into DataFlow::nodes: one for each scalar of a value.
using FlowNodes = std::vector<uint32_t>;

/// One scalar that one run of an instruction gave.
struct FlowNode {
  struct Edge {
    uint32_t node;
    /// How much of this value is that one's doing. 0 if it only chose a way or a place.
    float weight = 0;
  };

  /// As the trace has it, or else as computed from the operands. An integer is its 32 bits.
  std::optional<double> value;
  uint32_t position = kNone;
  /// To earlier nodes.
  std::vector<Edge> edges;
  /// If it comes from outside: an index into DataFlow::accesses, and which of its scalars it is.
  uint32_t access = kNone;
  uint32_t component = 0;
  /// It is undefined, or was loaded from where nothing had been stored.
  bool is_unwritten = false;
};

/// A read from outside the invocation, or a store to there.
struct FlowAccess {
  enum class Kind : uint8_t { Constant, Texel, Buffer, Input };

  Kind kind = Kind::Constant;
  bool is_store = false;
  /// As in the trace.
  std::string name;
  /// None if the trace does not have its value.
  uint32_t step = kNone;
  uint32_t position = kNone;
  FlowNodes nodes;

  /// The resource's variable, and the element if that is an array of descriptors.
  spirv::Id variable = 0;
  uint32_t element = 0;
  /// In a buffer, in bytes from the start of what is bound.
  std::optional<uint64_t> offset;
  /// In an image, with the layer last. Empty if it is not known.
  std::vector<double> coordinate;
  /// What is added to it, in texels.
  std::array<int32_t, 2> shift{};
  /// Nothing where the GPU chose the mip.
  std::optional<double> lod;
  uint32_t sample = 0;
  /// The OpTypeImage.
  spirv::Id image_type = 0;
};
inline constexpr std::array<std::string_view, 4> kAccessKindNames = {"constant", "texel", "buffer",
                                                                     "input"};

/// What each value of one invocation depends on: its operands, the indices that led to them, and
/// the branches that decided that it was computed or was not overwritten.
struct DataFlow {
  std::vector<FlowNode> nodes;
  std::vector<FlowAccess> accesses;
  /// The last values of the outputs that have a location, by that, and of gl_FragDepth or
  /// gl_Position at kNone.
  std::map<uint32_t, FlowNodes> outputs;
  /// The last value that the trace shows under each name.
  std::map<std::string, FlowNodes> variables;
  /// By step: the value that it shows, for variables, arguments, results and stores.
  std::map<uint32_t, FlowNodes> shown;
};

/// Walks the shader along the branches of a whole trace at Detail::Everything. Throws InputError if
/// the trace does not fit it.
DataFlow follow_trace(const spirv::Module& module, const spirv::EntryPoint& entry,
                      const Invocation& invocation, const spirv::Specialisation& constants);

}  // namespace shaderprobe
