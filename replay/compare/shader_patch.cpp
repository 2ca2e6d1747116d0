#include "replay/compare/shader_patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <regex>

namespace shaderprobe {
namespace {

using TextLines = std::vector<std::string>;

TextLines without_ids(TextLines lines) {
  static const std::regex id(R"([_%]\d{1,9}\b)");
  for (std::string& line : lines) line = std::regex_replace(line, id, "_");
  return lines;
}

struct LinePair {
  size_t old = 0;
  size_t now = 0;
};

/// A longest common subsequence, by Hunt and Szymanski's method.
std::vector<LinePair> common_lines(const TextLines& old, const TextLines& now) {
  struct Link {
    LinePair lines;
    std::optional<size_t> previous;
  };
  std::map<std::string_view, std::vector<size_t>> places;
  for (size_t line = now.size(); line-- > 0;) places[now[line]].push_back(line);
  std::vector<Link> links;
  std::vector<size_t> ends;  // For each length, the last link of the run that ends soonest.
  const auto place_of = [&](size_t link) { return links[link].lines.now; };
  for (size_t line = 0; line < old.size(); ++line) {
    for (const size_t place : places[old[line]]) {
      const size_t length = std::ranges::lower_bound(ends, place, {}, place_of) - ends.begin();
      if (length < ends.size() && place_of(ends[length]) == place) continue;
      links.push_back({.lines = {line, place}});
      if (length > 0) links.back().previous = ends[length - 1];
      ends.resize(std::max(ends.size(), length + 1));
      ends[length] = links.size() - 1;
    }
  }
  if (ends.empty()) return {};
  std::vector<LinePair> common;
  for (std::optional<size_t> link = ends.back(); link; link = links[*link].previous)
    common.push_back(links[*link].lines);
  std::ranges::reverse(common);
  return common;
}

/// Lines from `begin` up to `end` of one text that stand in place of those of the other.
struct Replacement {
  LinePair begin;
  LinePair end;
};

std::vector<Replacement> replacements(const TextLines& old, const TextLines& now) {
  std::vector<LinePair> common = common_lines(old, now);
  common.push_back({old.size(), now.size()});
  std::vector<Replacement> all;
  LinePair next;
  for (const LinePair& same : common) {
    if (same.old > next.old || same.now > next.now) all.push_back({next, same});
    next = {same.old + 1, same.now + 1};
  }
  return all;
}

std::string patch_of_file(const std::string& name, const TextLines& old, const TextLines& now,
                          bool is_ours) {
  constexpr size_t kContext = 3;
  const auto edits =
      is_ours ? replacements(without_ids(old), without_ids(now)) : replacements(old, now);
  std::string text;
  const auto print = [&](char mark, const TextLines& lines, size_t begin, size_t end) {
    for (size_t line = begin; line < end; ++line) text += fmt::format("{}{}\n", mark, lines[line]);
  };
  for (auto first = edits.begin(); first != edits.end();) {
    auto last = first;
    while (last + 1 != edits.end() && last[1].begin.now - last->end.now <= 2 * kContext) ++last;
    const size_t before = std::min(kContext, first->begin.now);
    const size_t after = std::min(kContext, now.size() - last->end.now);
    text += fmt::format("@@ -{},{} +{},{} @@\n", first->begin.old - before + 1,
                        last->end.old - first->begin.old + before + after,
                        first->begin.now - before + 1,
                        last->end.now - first->begin.now + before + after);
    size_t printed = first->begin.now - before;
    for (; first <= last; ++first) {
      print(' ', now, printed, first->begin.now);
      print('-', old, first->begin.old, first->end.old);
      print('+', now, first->begin.now, first->end.now);
      printed = first->end.now;
    }
    print(' ', now, printed, printed + after);
  }
  return text.empty() ? text : fmt::format("--- a/{0}\n+++ b/{0}\n{1}", name, text);
}

}  // namespace

std::string shader_patch(const Source& old, const Source& now) {
  const bool is_ours = now.origin >= SourceOrigin::Decompiled;
  if (old.files.size() == 1 && now.files.size() == 1)
    return patch_of_file(now.files[0].name, old.files[0].lines, now.files[0].lines, is_ours);
  std::map<std::string, std::array<TextLines, 2>> files;
  for (const SourceFile& file : old.files) files[file.name][0] = file.lines;
  for (const SourceFile& file : now.files) files[file.name][1] = file.lines;
  std::string text;
  for (const auto& [name, both] : files) text += patch_of_file(name, both[0], both[1], is_ours);
  return text;
}

}  // namespace shaderprobe
