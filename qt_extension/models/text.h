#pragma once

#include <QString>
#include <string_view>

namespace shaderprobe::ui {

/// Text from a capture, on one line and with its control characters spelt out.
QString text_of(std::string_view text);
/// A message of the libraries, as a sentence.
QString sentence(std::string_view message);
/// Qt takes a tooltip for HTML if it looks like it. This one shows as the text that it is.
QString tooltip(const QString& text);

}  // namespace shaderprobe::ui
