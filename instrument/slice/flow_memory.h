#pragma once

#include <list>

#include "instrument/slice/operations.h"
#include "instrument/slice/recorded_steps.h"

namespace shaderprobe {

/// A variable during a walk.
struct FlowVariable {
  spirv::Id id = 0;
  /// Others cannot write it, so what the walk has stored is all that it holds.
  bool is_own = false;
  /// The nodes that were stored, by the scalar's offset. The high word has a descriptor's element.
  std::map<uint64_t, uint32_t> cells;
  /// The last of the branches and indices that could have written to it and did not.
  uint32_t near_miss = kNone;
  /// A store has gone to a place that the walk could not work out.
  bool is_written_anywhere = false;
};

/// A place in a variable, or an image or a sampler that came from one.
struct FlowPointer {
  /// Null for an address.
  FlowVariable* variable = nullptr;
  TypedPart part{};
  /// In bytes, by the variable's layout.
  uint64_t byte = 0;
  uint32_t matrix_stride = 0;
  /// Of an array of descriptors.
  uint32_t element = 0;
  /// If not, an index has a value that the walk could not work out.
  bool is_known = true;
  /// What has chosen it.
  FlowNodes indices;
};

/// The loads and stores of a walk.
class FlowMemory {
 public:
  FlowMemory(DataFlow& flow, const spirv::Module& module, RecordedSteps& steps, Stage stage)
      : flow_(flow), module_(module), steps_(steps), stage_(stage) {}

  /// To the start of a new variable.
  FlowPointer declare(spirv::Id variable);
  FlowPointer index(FlowPointer pointer, uint32_t index_node) const;
  FlowNodes load(const FlowPointer& pointer, uint32_t position);
  void store(const FlowPointer& pointer, const FlowNodes& value, uint32_t position);
  /// A read or a write of an image. `operands` has the values of the instruction's ids, by word.
  FlowNodes access_image(const FlowPointer& image, const std::map<uint32_t, FlowNodes>& operands,
                         uint32_t position);
  /// What the variable holds now depends on `cause` too.
  void note_near_miss(FlowVariable& variable, uint32_t cause);
  /// New nodes that have their values from a step, which may be kNone.
  FlowNodes read(FlowAccess access, uint32_t count, const std::vector<FlowNode::Edge>& edges);

 private:
  uint32_t add(FlowNode node);
  FlowAccess access_at(const FlowPointer& pointer, uint32_t position, uint32_t step) const;
  FlowNodes load_outside(const FlowPointer& pointer, uint32_t position,
                         const std::vector<FlowNode::Edge>& edges);
  void read_image_operands(FlowAccess& access, const std::map<uint32_t, FlowNodes>& operands) const;

  DataFlow& flow_;
  const spirv::Module& module_;
  RecordedSteps& steps_;
  Stage stage_;
  std::list<FlowVariable> variables_;
};

}  // namespace shaderprobe
