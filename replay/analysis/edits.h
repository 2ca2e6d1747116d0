#pragma once

#include "instrument/compile/glsl.h"
#include "replay/analysis/settings.h"
#include "replay/session/session.h"

namespace shaderprobe {

/// A shader to try in place of a captured one.
struct ShaderEdit {
  Stage stage = Stage::Fragment;
  /// Its text is GLSL, or the bytes of SPIR-V.
  GlslSource source;
  /// One that uses the captured shader. Without it, that is the frame's only shader of the stage,
  /// or else the one whose source file has the same name.
  std::optional<uint32_t> event;
  /// If not empty, the captured shader's Shader::name, which takes the place of `stage` and
  /// `event`.
  std::string shader;
};

/// All that is changed of a capture.
struct Edits {
  std::vector<ShaderEdit> shaders;
  /// They apply to the edited shaders too.
  std::vector<Setting> settings;

  bool empty() const { return shaders.empty() && settings.empty(); }
};

/// The frame's first use of the shader with that name. Throws InputError unless just one has it.
std::pair<uint32_t, Stage> find_shader(Session& session, const std::string& name);
/// The edit with its `stage` and `event` filled in, if it names its shader.
ShaderEdit resolved(Session& session, ShaderEdit edit);

/// Throws InputError.
ShaderEdit read_edit(Stage stage, const std::filesystem::path& path);

/// Makes these the session's replacements, or leaves it as it was. With a `loop_limit`, their loops
/// are limited also in replays that have no probes. Throws CompileError and InputError.
void apply_edits(Session& session, const Edits& edits, std::optional<uint32_t> loop_limit = {});

/// The file that the others are included in. Null if the text is not GLSL.
const SourceFile* main_file(const Source& source);
/// A shader's own text, which must have a main file, with `text` in place of the file `edited`.
/// Includes are taken from the shader's files, never from the disk: their names are the capture's.
GlslSource glsl_of(const Source& source, uint32_t edited = kNone, const std::string& text = {});

}  // namespace shaderprobe
