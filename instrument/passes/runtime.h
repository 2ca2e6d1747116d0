#pragma once

#include "instrument/passes/buffer.h"
#include "instrument/passes/keys.h"
#include "instrument/passes/value_words.h"
#include "instrument/source/source_map.h"
#include "instrument/spirv/reflection.h"

/// The place of a field of StageHeader, for Runtime::header and Runtime::header_index.
#define HEADER_FIELD(name) (static_cast<uint32_t>(offsetof(StageHeader, name) / 4))
/// The same for a field of a pass's own part.
#define PART_FIELD(Part, name) \
  (HEADER_FIELD(pass) + static_cast<uint32_t>(offsetof(Part, name) / 4))

namespace shaderprobe {

/// The entry points that `options` choose. Throws InputError if there are none.
std::vector<const spirv::EntryPoint*> chosen_entry_points(const spirv::Module& module,
                                                          const ProbeOptions& options);

/// Whether the driver's compile time decides how long probing a shader takes. If not, the time that
/// the probes take to run does.
bool is_large(const spirv::Behaviour& behaviour);

/// What every pass shares: the module being edited, the record buffer, the invocation's key and
/// whether it is selected, and the wrapper around each entry point.
///
/// Probes add no blocks to the shader's functions and put no loops in them. So phis and structured
/// control flow stay valid, no barrier becomes divergent, and the same lanes stay active.
class Runtime {
 public:
  struct Entry {
    const spirv::EntryPoint& point;
    spirv::Behaviour behaviour;
  };

  Runtime(const spirv::Module& module, const SourceMap& source, const ProbeOptions& options);
  Runtime(const Runtime&) = delete;

  const spirv::Module& module;
  const SourceMap& source;
  const ProbeOptions& options;
  std::vector<Entry> entries;
  /// Those that the entries reach, callees first, without the dbg_... switches.
  std::vector<const spirv::Function*> functions;
  spirv::Editor editor;
  RecordBuffer buffer;
  ValueWords values;

  bool has_large_entry() const;
  const std::string& name_of(const spirv::Function& function) const {
    return source.scope_of(function).name;
  }
  /// Whether it is one of the empty functions by which a shader switches probes on and off.
  bool is_switch(const spirv::Function& function) const;

  spirv::Uint header_index(spirv::Code& code, uint32_t field);
  spirv::Uint header(spirv::Code& code, uint32_t field);

  /// A zero that the driver cannot know to be one.
  spirv::Uint hidden_zero(spirv::Code& code);

  KeyOf<spirv::Uint> key(spirv::Code& code);
  /// Whether the invocation is probed and its key lies in the header's box.
  spirv::Bool in_box(spirv::Code& code);
  spirv::Bool armed(spirv::Code& code) const { return code.load_bool(armed_); }
  void disarm(spirv::Code& code) const { code.store(armed_, code.truth(false)); }
  /// Whether it has met the options' condition or switch so far. True if there is neither.
  spirv::Bool matched(spirv::Code& code);
  void set_matched(spirv::Bool now);
  bool needs_match() const { return options.marked || !options.watched.empty(); }

  using Wrapper = std::function<void(spirv::Code&, const Entry&, const InvocationKey&)>;
  /// Gives each entry point a new function, which reads the key and then runs `body`.
  void wrap_entries(const Wrapper& body);
  static void call_original(spirv::Code& code, const Entry& entry) {
    code.call(entry.point.function);
  }

  /// Defines a function that runs `body` once at most, and only if the invocation is in the box.
  spirv::Id define_finish(const std::function<void(spirv::Code&)>& body);
  /// Calls it in front of each discard, and of whatever else ends an invocation early.
  void finish_at_early_ends(spirv::Id finish);

 private:
  void find_header(spirv::Code& code, Stage stage);
  void choose_pixel(spirv::Code& code, InvocationKey& found);

  spirv::Id header_offset_;
  spirv::Id armed_;
  spirv::Id matched_;
  spirv::Id zero_ = 0;
  std::array<spirv::Id, kKeyWords> key_{};
};

}  // namespace shaderprobe
