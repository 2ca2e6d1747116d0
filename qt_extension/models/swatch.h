#pragma once

#include "qt_extension/models/tree_model.h"

namespace shaderprobe::ui {

/// A value's cell, with a swatch if it reads as three or four numbers, none of them negative. They
/// are taken for linear light.
Cell colour_cell(const QString& value);

/// The same if the name is that of a colour, and else a plain cell.
Cell value_cell(const QString& name, const QString& value);

/// For what a colour depends on: it is taken for one too, unless its name says otherwise.
Cell source_cell(const QString& name, const QString& value);

}  // namespace shaderprobe::ui
