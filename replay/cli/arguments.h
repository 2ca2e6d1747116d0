#pragma once

// Reads the values of options. All throw InputError, with the option's name.

#include "instrument/trace/filter.h"
#include "replay/analysis/settings.h"
#include "replay/target/selection.h"

namespace shaderprobe::cli {

/// From `least` to `most` whole numbers, with `separators` between them, in the form `example`.
std::vector<uint32_t> parse_numbers(const std::string& option, const std::string& text,
                                    size_t least, size_t most, const std::string& example,
                                    std::string_view separators = ",");

uint32_t parse_number(const std::string& option, const std::string& text, uint32_t least = 0);
/// A number of bytes, with an optional K, M or G.
uint64_t parse_size(const std::string& option, const std::string& text);
std::array<double, 2> parse_range(const std::string& option, const std::string& text);

/// `FILE:LINE`, or `LINE`.
LineName parse_line(const std::string& option, const std::string& text);
/// Names with commas between them.
std::vector<std::string> parse_names(const std::string& option, const std::string& text);
/// `A-B` or `A`, with an optional `FILE:` in front.
LineSpan parse_lines(const std::string& option, const std::string& text);

struct ReplaceArgument {
  /// A stage, or else a shader's name.
  std::string shader;
  std::filesystem::path file;
};
ReplaceArgument parse_replacement(const std::string& text);
Setting parse_setting(const std::string& text);

/// SELECT, as it was typed.
struct SelectionArguments {
  std::vector<std::string> pixel, thread, vertex, primitive, stages;
  std::string rect, workgroup, instance, sample, layer, when;
  bool marked = false;

  /// Whether a selector is given twice, as for a comparison.
  bool has_second() const;
  /// `which` picks among selectors that are given twice.
  Selection parse(size_t which = 0) const;
};

}  // namespace shaderprobe::cli
