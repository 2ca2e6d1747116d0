#include "replay/compare/shader_patch.h"

#include <gtest/gtest.h>

namespace shaderprobe {
namespace {

/// One line for each letter.
Source source_of_letters(std::string_view letters) {
  Source source;
  SourceFile& file = source.files.emplace_back();
  file.name = "f";
  for (const char letter : letters) file.lines.emplace_back(1, letter);
  return source;
}

std::string patch_of_letters(std::string_view old, std::string_view now) {
  std::string patch = shader_patch(source_of_letters(old), source_of_letters(now));
  std::ranges::replace(patch, '\n', '|');
  return patch;
}

// The expected texts are those of GNU `diff -u`.
TEST(ShaderPatch, IsAUnifiedDiff) {
  EXPECT_EQ(patch_of_letters("abc", "abc"), "");
  EXPECT_EQ(patch_of_letters("ab", "cd"), "--- a/f|+++ b/f|@@ -1,2 +1,2 @@|-a|-b|+c|+d|");
  EXPECT_EQ(
      patch_of_letters("abcdefghijklmn", "aXYcdefghijkln"),
      "--- a/f|+++ b/f|@@ -1,5 +1,6 @@| a|-b|+X|+Y| c| d| e|@@ -10,5 +11,4 @@| j| k| l|-m| n|");
  EXPECT_EQ(patch_of_letters("a}b}c}", "Xa}b}c}Y"),
            "--- a/f|+++ b/f|@@ -1,6 +1,8 @@|+X| a| }| b| }| c| }|+Y|");
}

}  // namespace
}  // namespace shaderprobe
