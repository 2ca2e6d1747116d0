#pragma once

#include <filesystem>
#include <unordered_map>

#include "instrument/source/glsl_writer.h"
#include "instrument/source/source.h"
#include "instrument/spirv/module.h"

namespace shaderprobe {

/// A variable as the shader's author knows it.
struct Declaration {
  std::string name;
  uint32_t scope = kNone;  ///< None for a global.
};

/// A DebugValue: from here on, a variable or a part of one has this value.
struct Binding {
  Declaration variable;
  spirv::Id value;
};

/// Ties a module's instructions and ids to a text that people can read.
struct SourceMap {
  struct Place {
    Location location;
    uint32_t scope = kNone;
    /// Whether running the instruction counts as running its line. It does not where the line is
    /// only borrowed from the code that leads here.
    bool runs_line = false;
    bool has_own_line = false;
  };

  Source source;
  std::vector<Scope> scopes;
  std::vector<Place> places;  ///< By position.
  std::unordered_map<spirv::Id, uint32_t> function_scopes;
  /// For variables, parameters and results that the text names, where OpName does not say it all.
  std::unordered_map<spirv::Id, Declaration> declarations;
  std::unordered_map<uint32_t, Binding> bindings;  ///< By position.
  /// By position: from here on, the compiler no longer says where a variable's value is.
  std::unordered_map<uint32_t, Binding> losses;
  std::vector<std::string> warnings;
  /// The text is HLSL or Slang, which spell types otherwise than GLSL.
  bool is_hlsl = false;

  const Scope& scope_of(const spirv::Function& function) const {
    return scopes[function_scopes.at(function.id)];
  }
};

struct SourceOptions {
  /// Where to look for files that the module names but does not hold.
  std::vector<std::filesystem::path> directories;
  /// The entry point to decompile if the module has no source. If null, nothing is decompiled or
  /// disassembled: lines without text are kept, and otherwise line N is the Nth instruction.
  const spirv::EntryPoint* text_for = nullptr;
  /// May run SPIRV-Cross where its crash does no harm.
  GlslWriter write_glsl = shaderprobe::write_glsl;
};

SourceMap map_source(const spirv::Module& module, const SourceOptions& options = {});

/// Whether the instruction does work, unlike a label, a declaration or a note.
bool is_executed(const spirv::Module& module, const spirv::Instruction& instruction);

}  // namespace shaderprobe
