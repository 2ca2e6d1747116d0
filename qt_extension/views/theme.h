#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

namespace shaderprobe::ui {

/// In the order of cli::kThemeNames.
enum class Theme : uint8_t { System, Light, Dark };

void apply_theme(Theme theme);
bool is_dark();

/// Colours with a meaning, made to be read on the current palette.
enum class Ink : uint8_t { Faint, Value, Changed, Cost, Current, Breakpoint, Warning, Error, Note };
QColor ink(Ink which);
/// The same as a background for ordinary text.
QColor wash(Ink which);

QFont code_font();

enum class Glyph : uint8_t { Run, Over, Into, Out };
/// Drawn at any size and in the palette's colour. Backwards, it is mirrored.
QIcon step_icon(Glyph glyph, bool backwards);

}  // namespace shaderprobe::ui
