#pragma once

#include <any>
#include <exception>

#include <list>
#include <memory>

#include "instrument/error.h"
#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe {

/// What a trace gives up, to leave the event's outputs alone.
struct TraceStrategy {
  bool recompute = false;
  bool skip_primitive_id = false;

  bool operator==(const TraceStrategy&) const = default;
};

/// An instrument_... function. Its `Module` has the probed `words`, and what decodes their records.
template <class Module, class... Option>
using Pass = Module (*)(const spirv::Module&, const SourceMap&, const ProbeOptions&,
                        const Option&...);

/// One entry point of one module, with the probed forms of it that were asked for last.
class Shader {
 public:
  /// Throws InputError if `words` do not have that entry point.
  Shader(spirv::Words words, Stage stage, const std::string& entry, SourceOptions source_options);
  Shader(const Shader&) = delete;

  const spirv::Module& module() const { return module_; }
  const spirv::EntryPoint& entry() const { return entry_; }
  const spirv::Behaviour& behaviour() const { return behaviour_; }
  /// With text, which may take decompiling.
  const SourceMap& source();
  /// The file that it was compiled from, if it says so. Takes no decompiling.
  std::string file_name();
  /// That, or else a hash of its words. Baselines and budgets hold this name.
  const std::string& name();

  /// Runs a pass, unless it has run with these options. The result has been validated, so that a
  /// fault of ours cannot reach the driver. Throws InputError if the options do not fit the shader.
  template <class Module, class... Option>
  std::shared_ptr<const Module> probed(Pass<Module, Option...> pass, bool needs_text,
                                       const ProbeOptions& probe, const Option&... options) {
    const std::tuple key(pass, needs_text, probe, options...);
    const auto has_key = [&](const std::any& other) {
      const auto* typed = std::any_cast<decltype(key)>(&other);
      return typed != nullptr && *typed == key;
    };
    if (const Form* known = find_form(has_key))
      return std::static_pointer_cast<const Module>(known->module);
    try {
      auto made = std::make_shared<const Module>(
          pass(module_, needs_text ? source() : source_without_text(), probe, options...));
      validate(made->words);
      keep_form({.key = key, .module = made});
      return made;
    } catch (const InputError&) {
      // A frame may ask again for each of a thousand events.
      keep_form({.key = key, .error = std::current_exception()});
      throw;
    }
  }

  /// Once tracing directly has changed the outputs: the way that does not, or else the direct one.
  std::optional<TraceStrategy> trace_strategy;
  /// Of a large shader: the arms that traces have taken so far, and so get probes. See BlockFilter.
  std::optional<std::vector<uint32_t>> traced_arms;

 private:
  struct Form {
    std::any key;
    std::shared_ptr<const void> module;
    std::exception_ptr error;
  };

  /// Throws the form's error, if it has one.
  const Form* find_form(const std::function<bool(const std::any&)>& has_key);
  void keep_form(Form form);
  void validate(const spirv::Words& probed) const;
  const SourceMap& source_without_text();

  spirv::Module module_;
  const spirv::EntryPoint& entry_;
  spirv::Behaviour behaviour_;
  SourceOptions source_options_;
  std::string name_;
  std::optional<SourceMap> source_, source_without_text_;
  /// The latest first.
  std::list<Form> forms_;
};

}  // namespace shaderprobe
