#pragma once

#include "instrument/compile/glsl.h"
#include "replay/analysis/result.h"

namespace shaderprobe {

/// A shader to try in place of a captured one.
struct ShaderEdit {
  Stage stage = Stage::Fragment;
  /// Its text is GLSL, or the bytes of SPIR-V.
  GlslSource source;
  /// One that uses the captured shader. Without it, that is the frame's only shader of the stage,
  /// or else the one whose source file has the same name.
  std::optional<uint32_t> event;
};

/// Throws InputError.
ShaderEdit read_edit(Stage stage, const std::filesystem::path& path);

/// Makes these the session's replacements, or leaves it as it was. With a `loop_limit`, their loops
/// are limited also in replays that have no probes. Throws CompileError and InputError.
void apply_edits(Session& session, const std::vector<ShaderEdit>& edits,
                 std::optional<uint32_t> loop_limit = {});

/// What an event costs and draws.
struct EventOutcome {
  uint64_t instructions = 0;
  std::optional<double> time;  ///< In nanoseconds.
  std::optional<Image> picture;
};

EventOutcome outcome_of(Session& session, uint32_t event);

struct Change {
  EventOutcome before, after;

  /// Of the first target. Nothing if there is none.
  std::optional<uint64_t> changed_pixels() const;
};

}  // namespace shaderprobe
