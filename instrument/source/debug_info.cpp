#include "instrument/source/debug_info.h"

#include <algorithm>
#include <set>

#include "instrument/source/debug_types.h"
#include "instrument/source/files.h"
#include "instrument/source/identifiers.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr int kMaxScopeDepth = 256;

class DebugInfoReader {
 public:
  DebugInfoReader(SourceMap& map, const Module& module) : map_(map), module_(module) {}

  bool read(const std::vector<std::filesystem::path>& directories) {
    for (uint32_t position = 0, end = module_.functions_start(); position < end; ++position) {
      read_global(module_[position]);
    }
    for (const spirv::Function& function : module_.functions()) read_function(function);
    if (!directories.empty()) gather_clues();
    map_.source = {has_debug_lines_ ? SourceOrigin::DebugInfo : SourceOrigin::Lines,
                   files_.finish(directories)};
    for (const std::filesystem::path& file : files_.misfits())
      warn(file.string() + " is not the text that the shader was compiled from");
    for (const SourceFile& file : map_.source.files) {
      if (std::ranges::none_of(file.lines, is_damaged)) continue;
      warn("the compiler has damaged the non-ASCII text of " + file.name +
           ", so later lines may show the wrong text; name its folder with --source-dir");
    }
    return !map_.source.files.empty();
  }

 private:
  /// A debug scope, and the DebugInlinedAt that says which copy of it is meant.
  using ScopeKey = std::pair<Id, Id>;

  DebugOp op_of(Id id) const { return debug_op(module_, module_.definition(id)); }

  void warn(const std::string& what) {
    const std::string text = "debug info: " + what;
    if (map_.warnings.size() < 8 && std::ranges::count(map_.warnings, text) == 0) {
      map_.warnings.push_back(text);
    }
  }

  /// The variable that an instruction writes, or the function that it calls, if the source names
  /// it.
  std::string word_of(const Instruction& in) const {
    const Id root = in.op() == Op::OpStore ? root_of(module_, in[kStorePointer]) : 0;
    // HLSL's compilers make up the outputs, and the code that calls the entry point.
    if (map_.is_hlsl && root != 0 && storage_of(module_, root) != spv::StorageClass::Function)
      return {};
    std::string name = module_.name(in.op() == Op::OpFunctionCall ? in[kCallee] : root);
    name = name.substr(0, name.find('('));
    const bool is_made_up = name == "param" || name == "indexable" ||
                            identifiers_in(name) != std::vector<std::string_view>{name};
    return is_made_up ? "" : name;
  }

  void gather_clues() {
    for (uint32_t position = module_.functions_start(); position < module_.size(); ++position) {
      const Location at = map_.places[position].location;
      if (!at.known() || !is_executed(module_, module_[position])) continue;
      files_.add_clue(at.file, {at.line, ""});
      files_.add_clue(at.file, {at.line, word_of(module_[position])});
    }
  }

  void note_language(uint32_t language) {
    // Newer than our headers.
    constexpr uint32_t kSlang = 11;
    map_.is_hlsl |= language == spirv::word(spv::SourceLanguage::HLSL) || language == kSlang;
  }

  void read_global(const Instruction& in) {
    if (in.op() == Op::OpSource) note_language(in[kSourceLanguage]);
    if (in.op() == Op::OpSource && in.size() > 3) {
      continued_ = string_of(module_, in[kSourceFile]).value_or("");
      start_text(in.string_at(4));
    } else if (in.op() == Op::OpSourceContinued) {
      continue_text(in.string_at(1));
    }
    const DebugOp op = debug_op(module_, in);
    if (op == NonSemanticShaderDebugInfo100DebugSource) {
      continued_ = string_of(module_, in[kDebugSourceFile]).value_or("");
      start_text(string_of(module_, in[kDebugSourceText]).value_or(""));
    } else if (op == NonSemanticShaderDebugInfo100DebugSourceContinued) {
      continue_text(string_of(module_, in[kExtFirstArgument]).value_or(""));
    } else if (op == NonSemanticShaderDebugInfo100DebugCompilationUnit) {
      note_language(module_.constant(in[kDebugUnitLanguage]).value_or(0));
    } else if (op == NonSemanticShaderDebugInfo100DebugGlobalVariable) {
      const auto name = string_of(module_, in[kDebugName]);
      if (name && module_.definition(in[kDebugGlobalVariable]).op() == Op::OpVariable &&
          module_.name(in[kDebugGlobalVariable]).empty() && !name->empty()) {
        map_.declarations[in[kDebugGlobalVariable]] = {*name};
      }
    }
  }

  /// A file may be embedded twice: by OpSource and by DebugSource.
  void start_text(const std::string& text) {
    is_first_copy_ = !text.empty() && embedded_.insert(continued_).second;
    continue_text(text);
  }

  void continue_text(const std::string& text) {
    if (is_first_copy_) files_.add_text(continued_, text);
  }

  Location locate(Id file_name, std::optional<uint32_t> line) {
    if (line == 0U) return {};
    auto known = file_indices_.find(file_name);
    if (known == file_indices_.end()) {
      if (const auto name = string_of(module_, file_name)) {
        known = file_indices_.emplace(file_name, files_.index_of(*name)).first;
      }
    }
    if (known != file_indices_.end() && line) return {known->second, *line};
    warn("a line refers to a file or a number that is not there");
    return {};
  }

  Location locate_debug(Id source, Id line) {
    const bool is_source = op_of(source) == NonSemanticShaderDebugInfo100DebugSource;
    return locate(is_source ? module_.definition(source)[kDebugSourceFile] : 0,
                  module_.constant(line));
  }

  void read_function(const spirv::Function& function) {
    own_scope_ = map_.function_scopes.at(function.id);
    scopes_.clear();
    const Instruction& lead = module_[std::max(function.first, 1U) - 1];
    if (lead.op() == Op::OpLine)
      map_.scopes[own_scope_].location = locate(lead[kLineFile], lead[kLineNumber]);
    last_key_ = {};
    for (const spirv::Block& block : function.blocks) {
      // Lines and scopes end with their block.
      SourceMap::Place place;
      for (uint32_t position = block.first; position <= block.terminator; ++position) {
        read_local(position, place);
        map_.places[position] = place;
      }
    }
  }

  void read_local(uint32_t position, SourceMap::Place& place) {
    const Instruction& in = module_[position];
    if (in.op() == Op::OpLine) place.location = locate(in[kLineFile], in[kLineNumber]);
    if (in.op() == Op::OpNoLine) place.location = {};
    switch (debug_op(module_, in)) {
      case NonSemanticShaderDebugInfo100DebugLine:
        place.location = locate_debug(in[kDebugLineSource], in[kDebugLineStart]);
        has_debug_lines_ = true;
        break;
      case NonSemanticShaderDebugInfo100DebugNoLine:
        place.location = {};
        break;
      case NonSemanticShaderDebugInfo100DebugScope:
        last_key_ = {in[kDebugScope], in[kDebugScopeInlinedAt]};
        place.scope = scope_for(last_key_, 0);
        break;
      case NonSemanticShaderDebugInfo100DebugFunctionDefinition:
        describe(map_.scopes[own_scope_], module_.definition(in[kDebugDefinedFunction]));
        break;
      case NonSemanticShaderDebugInfo100DebugDeclare:
        declare(in);
        break;
      case NonSemanticShaderDebugInfo100DebugValue:
        bind(position);
        break;
      default:
        break;
    }
  }

  void describe(Scope& scope, const Instruction& function) {
    const auto name = string_of(module_, function[kDebugName]);
    if (debug_op(module_, function) != NonSemanticShaderDebugInfo100DebugFunction || !name) {
      return warn("a function is not described");
    }
    // DXC's entry point is a wrapper with no name.
    if (!name->empty()) scope.name = name->substr(0, name->find('('));
    const Location location =
        locate_debug(function[kDebugFunctionSource], function[kDebugFunctionLine]);
    if (location.known()) scope.location = location;
  }

  /// The scope that holds a lexical block, or 0 for anything else.
  Id enclosing(Id scope) const {
    const DebugOp op = op_of(scope);
    if (op == NonSemanticShaderDebugInfo100DebugLexicalBlock)
      return module_.definition(scope)[kDebugBlockParent];
    const bool is_discriminator = op == NonSemanticShaderDebugInfo100DebugLexicalBlockDiscriminator;
    return is_discriminator ? module_.definition(scope)[kDebugDiscriminatorParent] : 0;
  }

  Id function_of(Id scope) const {
    for (int depth = 0; depth < kMaxScopeDepth && enclosing(scope) != 0; ++depth) {
      scope = enclosing(scope);
    }
    return scope;
  }

  ScopeKey caller_of(ScopeKey key) const {
    const Instruction& at = module_.definition(key.second);
    return {at[kDebugInlinedScope], at[kDebugInlinedNext]};
  }

  uint32_t scope_for(ScopeKey key, int depth) {
    if (const auto known = scopes_.find(key); known != scopes_.end()) return known->second;
    const bool is_function = op_of(key.first) == NonSemanticShaderDebugInfo100DebugFunction;
    const bool is_inlined = op_of(key.second) == NonSemanticShaderDebugInfo100DebugInlinedAt;
    Scope scope;
    if (depth < kMaxScopeDepth && enclosing(key.first) != 0) {
      scope = {Scope::Kind::Block, "", scope_for({enclosing(key.first), key.second}, depth + 1)};
    } else if (depth < kMaxScopeDepth && is_function && is_inlined) {
      scope = {Scope::Kind::Inlined, "%" + std::to_string(key.first),
               scope_for(caller_of(key), depth + 1)};
      describe(scope, module_.definition(key.first));
    } else {
      if (op_of(key.first) == kNotDebugInfo) warn("a scope is not described");
      return scopes_[key] = own_scope_;
    }
    map_.scopes.push_back(std::move(scope));
    return scopes_[key] = static_cast<uint32_t>(map_.scopes.size() - 1);
  }

  /// Finds which inlined copy of its function a variable belongs to.
  uint32_t scope_of_variable(Id parent) {
    if (op_of(function_of(parent)) != NonSemanticShaderDebugInfo100DebugFunction) return kNone;
    ScopeKey key = last_key_;
    for (int depth = 0; depth < kMaxScopeDepth && key.second != 0; ++depth) {
      if (function_of(key.first) == function_of(parent)) break;
      key = caller_of(key);
    }
    return scope_for({parent, key.second}, 0);
  }

  /// The variable, or the part of one, that a DebugDeclare or DebugValue of `type` is about.
  std::optional<Declaration> subject_of(const Instruction& in, Id type, bool must_fit = true) {
    const Instruction& variable = module_.definition(in[kDebugLocalVariable]);
    const auto name = string_of(module_, variable[kDebugName]);
    if (op_of(in[kDebugLocalVariable]) != NonSemanticShaderDebugInfo100DebugLocalVariable ||
        !name) {
      warn("a variable is not described; its id is shown");
      return std::nullopt;
    }
    const auto part = debug_part(module_, variable[kDebugVariableType], in.from(8));
    if (!part || (must_fit && !debug_type_fits(module_, part->type, type))) {
      warn(*name +
           (part ? " does not have the type that is given for it"
                 : " has an index that is out of range") +
           "; the module's own name or id is shown");
      return std::nullopt;
    }
    return Declaration{*name + part->suffix, scope_of_variable(variable[kDebugVariableParent])};
  }

  void declare(const Instruction& in) {
    const Id type = module_.type_of(in[kDebugValue]);
    const Id pointee = module_.pointee(type);
    if (auto subject = subject_of(in, pointee != 0 ? pointee : type)) {
      map_.declarations[in[kDebugValue]] = std::move(*subject);
    }
  }

  void bind(uint32_t position) {
    const Instruction& in = module_[position];
    const Instruction& value = module_.definition(in[kDebugValue]);
    if (value.op() == Op::OpVariable) return declare(in);
    if (value.type() == 0) return;
    // An expression with operations means that the value is not the variable's own.
    if (value.op() == Op::OpUndef || module_.definition(in[kDebugExpression]).size() > 5) {
      if (op_of(in[kDebugLocalVariable]) != NonSemanticShaderDebugInfo100DebugLocalVariable) return;
      if (auto subject = subject_of(in, value.type(), false))
        map_.losses[position] = {std::move(*subject), in[kDebugValue]};
      return;
    }
    const Declaration anonymous{"%" + std::to_string(in[kDebugValue]), own_scope_};
    map_.bindings[position] = {subject_of(in, value.type()).value_or(anonymous), in[kDebugValue]};
  }

  SourceMap& map_;
  const Module& module_;
  FileTable files_;
  std::unordered_map<Id, uint32_t> file_indices_;
  std::set<std::string> embedded_;
  std::string continued_;
  bool is_first_copy_ = false;
  bool has_debug_lines_ = false;

  uint32_t own_scope_ = 0;
  ScopeKey last_key_;
  std::map<ScopeKey, uint32_t> scopes_;
};

}  // namespace

bool read_debug_info(SourceMap& map, const Module& module,
                     const std::vector<std::filesystem::path>& directories) {
  return DebugInfoReader(map, module).read(directories);
}

}  // namespace shaderprobe
