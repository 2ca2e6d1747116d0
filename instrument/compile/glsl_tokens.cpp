#include "instrument/compile/glsl_tokens.h"

#include <algorithm>
#include <cctype>

namespace shaderprobe {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The length of the space or the comment that `text` starts with, or 0. A line's end is its own.
size_t space_length(std::string_view text) {
  if (text.starts_with("\\\n")) return 2;
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  return !text.empty() && std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

}  // namespace

std::vector<GlslToken> split_glsl(std::string_view text) {
  std::vector<GlslToken> tokens;
  std::string directive;
  for (bool starts_line = true; tokens.empty() || !tokens.back().text.empty();
       starts_line = false) {
    GlslToken token;
    while (const size_t length = space_length(text)) {
      starts_line |= text[0] == '\n';
      token.space += text.substr(0, length);
      text.remove_prefix(length);
    }
    const size_t word = std::ranges::find_if_not(text, is_word_letter) - text.begin();
    token.text = text.substr(0, std::max<size_t>(word, 1));
    text.remove_prefix(token.text.size());
    if (starts_line) {
      directive = token.text == "#" ? "#" : "";
    } else if (directive == "#") {
      tokens.back().directive = directive = token.text;
    }
    token.directive = directive;
    tokens.push_back(std::move(token));
  }
  tokens.back().directive.clear();
  return tokens;
}

std::string join_glsl(const std::vector<GlslToken>& tokens) {
  std::string text;
  for (const GlslToken& token : tokens) text += token.space + token.text;
  return text;
}

}  // namespace shaderprobe
