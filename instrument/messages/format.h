#pragma once

#include <span>

#include "instrument/messages/table.h"

namespace shaderprobe {

/// Turns the words of a site's messages into text. The format comes from a capture, so it is taken
/// apart here and never passed on. Each argument is read as the type that it has in the shader.
class MessageFormat {
 public:
  /// Both must outlive this object.
  MessageFormat(const TypeTable& types, const MessageSite& site);

  /// How the format and the arguments disagree. Such an argument is printed as its type would be.
  const std::vector<std::string>& mismatches() const { return mismatches_; }
  /// `words` are as many as the site says.
  std::string text(std::span<const uint32_t> words) const;

 private:
  struct Piece {
    std::string before;
    std::string flags;
    int width = 0;
    int precision = -1;
    uint32_t components = 1;
    char conversion = 0;  ///< 0 if there is only the text before it.
    bool fits = false;
    size_t argument = 0;
    uint32_t offset = 0;
  };

  void parse(std::string_view format);
  bool parse_specifier(std::string_view& rest, Piece& piece) const;
  bool fits(const Piece& piece, const MessageSite::Argument& argument) const;
  std::string value_text(const Piece& piece, const Value& value) const;
  std::string scalar_text(const Piece& piece, const Type& type, const Scalar& scalar) const;
  std::string log_text(std::span<const uint32_t> words) const;

  const TypeTable& types_;
  const MessageSite& site_;
  std::vector<Piece> pieces_;
  std::vector<std::string> mismatches_;
};

}  // namespace shaderprobe
