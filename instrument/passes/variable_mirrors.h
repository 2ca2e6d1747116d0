#pragma once

#include "instrument/passes/lvalues.h"

namespace shaderprobe {

/// The words of a variable, or of a part of one, kept up to date in variables of our own. So it can
/// be read anywhere, whether the shader holds it in memory or as a plain result.
struct VariableMirror {
  static constexpr uint32_t kMaxWords = 32;

  TypeId type = kNone;
  std::vector<spirv::Id> words;
  spirv::Id mask = 0;  ///< A bit for each word that has been written.

  /// The mask, then the words.
  spirv::Words load(spirv::Code& code) const;
};

class VariableMirrors {
 public:
  VariableMirrors(Runtime& runtime, const LValues& lvalues);

  /// `name` is as in `color`, `lights[2].range` or `shade::color`. With a `line`, it is the
  /// variable that is in scope there. Throws InputError.
  VariableMirror add(const std::string& name, std::optional<Location> line);
  /// For the entry's wrapper.
  void read_inputs(spirv::Code& code, const Runtime::Entry& entry);

  std::vector<std::string> warnings;

 private:
  struct Update {
    Write write;
    uint32_t position = kNone;  ///< Where its probe goes, unless it is an entry's.
    const Runtime::Entry* entry = nullptr;
  };
  using Updates = std::vector<const Update*>;
  struct Input {
    const Update* update;
    VariableMirror mirror;
    Part part;
  };

  std::string function_of(const Update& update) const;
  Updates named(const std::string& function, const std::vector<std::string>& path) const;
  Updates in_scope(const Updates& all, Location line);
  Updates in_one_function(const Updates& all, const std::string& name) const;
  void forget_at_calls(const Updates& updates, const VariableMirror& mirror);
  void apply(spirv::Code& code, const Write& write, const VariableMirror& mirror, Part part);

  Runtime& runtime_;
  const LValues& lvalues_;
  std::vector<Update> updates_;
  std::vector<Input> inputs_;
};

}  // namespace shaderprobe
