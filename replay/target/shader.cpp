#include "replay/target/shader.h"

#include <algorithm>
#include "instrument/passes/runtime.h"
#include "instrument/spirv/validate.h"
#include "replay/error.h"
#include "replay/target/hash.h"

namespace shaderprobe {

Shader::Shader(spirv::Words words, Stage stage, const std::string& entry,
               SourceOptions source_options)
    : module_(std::move(words)),
      entry_(*chosen_entry_points(module_, {.entry = entry, .stage = stage})[0]),
      behaviour_(behaviour_of(module_, entry_)),
      source_options_(std::move(source_options)) {
  source_options_.text_for = &entry_;
}

const SourceMap& Shader::source() {
  if (!source_) source_ = map_source(module_, source_options_);
  return *source_;
}

const SourceMap& Shader::source_without_text() {
  if (!source_without_text_) source_without_text_ = map_source(module_);
  return *source_without_text_;
}

std::string Shader::file_name() {
  const SourceMap& map = source_without_text();
  if (map.source.origin > SourceOrigin::Lines) return {};
  return std::string(
      map.source.file_name(map.scope_of(*module_.function(entry_.function)).location));
}

const std::string& Shader::name() {
  if (name_.empty()) name_ = file_name();
  const spirv::Words& words = module_.words();
  if (name_.empty())
    name_ = Hash().add({reinterpret_cast<const char*>(words.data()), words.size() * 4}).text();
  return name_;
}

const Shader::Form* Shader::find_form(const std::function<bool(const std::any&)>& has_key) {
  const auto found = std::ranges::find_if(forms_, has_key, &Form::key);
  if (found == forms_.end()) return nullptr;
  forms_.splice(forms_.begin(), forms_, found);
  if (found->error) std::rethrow_exception(found->error);
  return &*found;
}

void Shader::keep_form(Form form) {
  constexpr size_t kKeptForms = 32;
  forms_.push_front(std::move(form));
  if (forms_.size() > kKeptForms) forms_.pop_back();
}

void Shader::validate(const spirv::Words& probed) const {
  using Verdict = spirv::Validation::Verdict;
  const spirv::Validation result = spirv::validate(probed);
  // Programs do ship invalid shaders that their driver takes; those are tried as they are.
  if (result.verdict == Verdict::Valid ||
      spirv::validate(module_.words()).verdict != Verdict::Valid)
    return;
  throw ShaderRefused("the probes made a valid shader invalid, which is a bug in shaderprobe: " +
                      result.message);
}

}  // namespace shaderprobe
