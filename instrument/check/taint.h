#pragma once

#include <unordered_set>

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// Follows marked values through a shader as it runs. Beside each scalar that may be marked goes a
/// word with a bit for each mark. Other values get no code.
class TaintTracker {
 public:
  /// Where a value decides something. `Lost` is a variable that is too large to follow.
  enum class Sink : uint8_t { Store, Image, Branch, Address, Lost };
  /// By scalar: the id of its word, or 0 if it is never marked.
  using Marks = std::vector<spirv::Id>;

  struct Sources {
    /// The marks that a variable or an input starts with, by scalar, or one for all.
    std::map<spirv::Id, std::vector<uint32_t>> variables;
    /// The mark of an OpUndef, if it has one.
    uint32_t undefined = 0;
    /// By position: what an instruction adds to its result, or to what it stores. One word may
    /// stand for all scalars.
    std::map<uint32_t, Marks> results;
    /// By the position of an image's store: a boolean that says whether it has no effect.
    std::map<uint32_t, spirv::Id> dropped;
    /// These marks end where the value is finite again. An infinity's also where it is compared.
    uint32_t nan = 0, infinite = 0;
    /// Whether isnan and isinf end all marks.
    bool trusts_tests = false;
  };
  using OnSink = std::function<void(uint32_t position, Sink, spirv::Uint marks)>;

  /// The variable's marks can be followed.
  static bool can_follow(const Runtime& runtime, spirv::Id variable);

  /// A 32-bit float, or a vector of those.
  static bool is_plain_float(const spirv::Module& module, spirv::Id type);

  /// Adds its code behind what other probes have put at each instruction.
  TaintTracker(Runtime& runtime, Sources sources, OnSink on_sink);

  /// For the wrapper, before the shader.
  void begin(spirv::Code& code);
  /// Those of an output, after the shader.
  Marks marks_of_variable(spirv::Code& code, spirv::Id variable);
  static spirv::Id joined(spirv::Code& code, std::span<const spirv::Id> marks);

 private:
  /// Some scalars of a variable.
  struct Place {
    spirv::Id root = 0;
    uint32_t first = 0, count = 0;
    /// To be added to `first`, if an index is no constant.
    spirv::Id shift = 0;
  };

  bool may_be_marked(spirv::Id id) const;
  bool spread(const spirv::Function& function, uint32_t position);
  void follow(const spirv::Function& function);
  void follow(uint32_t position);
  void follow_call(uint32_t position);
  void follow_memory(uint32_t position);
  void sink(uint32_t position, Sink kind, const Marks& marks);

  uint32_t scalars_of(spirv::Id value) const;
  Marks marks_of(spirv::Id value) const;
  void set_marks(spirv::Code& code, uint32_t position, Marks marks);
  Marks with_source(spirv::Code& code, uint32_t position, Marks marks) const;
  /// Its `root` is 0 if it is not followed.
  Place place_of(spirv::Code& code, spirv::Id pointer);
  Marks address_marks(spirv::Id pointer) const;
  spirv::Id cell(spirv::Code& code, const Place& place, uint32_t index);
  Marks load(spirv::Code& code, const Place& place);
  void store(spirv::Code& code, const Place& place, const Marks& marks);
  void start(spirv::Code& code, spirv::Id variable);

  Runtime& runtime_;
  const spirv::Module& module_;
  Sources sources_;
  OnSink on_sink_;
  /// Values, variables, parameters, and functions for their results.
  std::unordered_set<spirv::Id> marked_;
  std::unordered_map<spirv::Id, Marks> values_;
  /// For each of `marked_` that is no plain result: an array of words, and its length.
  std::unordered_map<spirv::Id, std::pair<spirv::Id, uint32_t>> cells_;
};

}  // namespace shaderprobe
