// Which code may be skipped or doubled. Nothing here runs on a device.

#include <gmock/gmock.h>

#include "instrument/savings/skip_safety.h"
#include "instrument/source/files.h"
#include "instrument/source/source_map.h"
#include "tests/support/shaders.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

constexpr const char* kComputeHead = R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer In { float inputs[]; };
layout(binding = 1) buffer Out { float outputs[]; };
layout(binding = 1) buffer Same { float same[]; };
layout(binding = 2) uniform sampler2D map;
shared float tile[8];
#define ID gl_LocalInvocationIndex
)";
constexpr const char* kFragmentHead = R"(#version 450
layout(binding = 0) uniform U { bool on; };
layout(location = 0) out vec4 color;
)";

struct Judged {
  SkipVerdict skipping;
  std::string doubling;
};

/// Of the lines that end in `// part`. Those that end in `// never` have not run.
Judged judge(const std::string& name, const std::string& text) {
  const spirv::Module module(compile_glsl(name, text));
  const SourceMap source = map_source(module);
  const std::vector<std::string> lines = split_lines(text);
  const auto is_marked = [&](uint32_t position, const char* mark) {
    const SourceMap::Place& place = source.places[position];
    return place.has_own_line && lines.at(place.location.line - 1).ends_with(mark);
  };
  CodeSpans spans;
  std::vector<bool> has_run(module.size(), true);
  for (const spirv::Function& function : module.functions()) {
    const auto is_part = [&](uint32_t position) { return is_marked(position, "// part"); };
    for (const CodeSpan& span : find_spans(module, function, is_part)) spans.push_back(span);
    for (const spirv::Block& block : function.blocks) {
      if (is_marked(block.terminator, "// never"))
        std::fill(has_run.begin() + block.first, has_run.begin() + block.terminator + 1, false);
    }
  }
  EXPECT_FALSE(spans.empty());
  const spirv::EntryPoint& entry = module.entry_points()[0];
  return {judge_skipping(module, entry, spans, has_run),
          judge_doubling(module, entry.stage, spans)};
}

/// Of a compute shader in which the part gives `x`, and `rest` follows.
Judged judge_before(const std::string& rest, const std::string& functions = "") {
  return judge("a.comp", kComputeHead + functions +
                             "void main() {\nfloat x = sin(float(ID)); // part\n" + rest + "\n}");
}

TEST(Skipping, IsAllowedWhereOnlyValuesDependOnThePart) {
  for (const char* rest : {"outputs[ID] = x * inputs[ID];",
                           "for (uint i = 0u; i < ID; i++) x += inputs[i]; outputs[ID] = x;",
                           "tile[ID] = x; barrier(); outputs[ID] = tile[7u - ID];",
                           "outputs[ID] = x * textureLod(map, vec2(ID), 0.0).r;"}) {
    const SkipVerdict verdict = judge_before(rest).skipping;
    EXPECT_EQ(verdict.hazard, "") << rest;
    EXPECT_TRUE(verdict.unsettled_blocks.empty()) << rest;
  }
}

TEST(Skipping, IsRefusedWhereItCouldHangOrFaultOrMoveARead) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"while (x < 9.0) x *= 2.0;", "a loop"},
      {"for (int i = 0; ; i++) if (float(i) > x) break;", "a loop"},
      {"if (x > 0.0) for (uint i = ID; i != 3u; i++) outputs[0] = 1.0;", "a loop"},
      {"if (x > 2.0) return; barrier();", "a barrier"},
      {"outputs[int(x)] = 1.0;", "an index"},
      {"float own[4]; own[int(x)] = 1.0;", "an index"},
      {"outputs[ID] = vec4(1, 2, 3, ID)[int(x)];", "an index"},
      {"if (x > 0.0) outputs[ID] = 1.0;", "whether memory"},
      {"outputs[ID] = textureLod(map, vec2(x), 0.0).r;", "coordinates"},
      // By way of a branch, the next pass of a loop, another invocation and another name.
      {"uint at = 0u; if (x > 0.0) at = 9u; outputs[at] = 1.0;", "an index"},
      {"float a = 0.0, b = 0.0; for (int i = 0; i < 3; i++) { outputs[int(a)] = 1.0; a = b; b = x; "
       "}",
       "an index"},
      {"outputs[int(tile[0])] = 1.0; tile[ID] = x;", "an index"},
      {"outputs[ID] = x; tile[int(same[0])] = 1.0;", "an index"}};
  for (const auto& [rest, hazard] : cases)
    EXPECT_THAT(judge_before(rest).skipping.hazard, HasSubstr(hazard)) << rest;
}

TEST(Skipping, KeepsTheMembersOfAStructApart) {
  const std::string types = "struct Hit { float distance; int index; };\n";
  const std::string hit = "Hit hit; hit.index = int(ID); hit.distance = x; ";
  EXPECT_EQ(judge_before(hit + "outputs[hit.index] = hit.distance;", types).skipping.hazard, "");
  EXPECT_NE(judge_before(hit + "Hit copy = hit; outputs[int(copy.distance)] = 1.0;", types)
                .skipping.hazard,
            "");
}

TEST(Skipping, KeepsTheCallsOfOneFunctionApart) {
  const std::string functions =
      "float twice(float v) { return 2.0 * v; }\n"
      "void choose(float v, out int at) { at = 0; if (v > 0.0) return; at = 5; }\n";
  EXPECT_EQ(judge_before("outputs[int(twice(1.0))] = twice(x);", functions).skipping.hazard, "");
  EXPECT_NE(judge_before("outputs[int(twice(x))] = twice(1.0);", functions).skipping.hazard, "");
  EXPECT_NE(judge_before("int at; choose(x, at); outputs[at] = 1.0;", functions).skipping.hazard,
            "");
}

TEST(Skipping, LeavesAHarmlessBranchToTheCounts) {
  const SkipVerdict verdict =
      judge_before("if (x > 0.0) x = sqrt(x); else x = exp(x); outputs[ID] = x;").skipping;
  EXPECT_EQ(verdict.hazard, "");
  EXPECT_EQ(verdict.unsettled_blocks.size(), 2);
}

TEST(Skipping, ABarrierTaintsWhatItWouldHaveProtected) {
  const std::string head =
      std::string(kComputeHead) + "void main() {\ntile[ID] = 1.0;\nbarrier(); // part\n";
  EXPECT_EQ(judge("a.comp", head + "outputs[ID] = tile[0];\n}").skipping.hazard, "");
  EXPECT_NE(judge("a.comp", head + "outputs[int(tile[0])] = 1.0;\n}").skipping.hazard, "");
}

TEST(Skipping, TrustsOnlyUniformsToKeepHelperLanesOutOfCodeThatNeverRan) {
  const auto behind = [](const std::string& condition) {
    return judge("a.frag", std::string(kFragmentHead) +
                               "void main() {\nfloat x = sin(gl_FragCoord.x); // part\nif (" +
                               condition +
                               ") {\nx += 1.0; // never\nwhile (x < 9.0) x *= 2.0; // never\n} // "
                               "never\ncolor = vec4(x);\n}")
        .skipping.hazard;
  };
  EXPECT_EQ(behind("on"), "");
  EXPECT_THAT(behind("gl_FragCoord.y > 99.0"), HasSubstr("a loop"));
}

TEST(Skipping, IsRefusedWhereLaterStagesWouldHaveOtherWork) {
  const std::string head =
      std::string(kFragmentHead) + "void main() {\nfloat x = sin(gl_FragCoord.x); // part\n";
  EXPECT_THAT(judge("a.frag", head + "if (x < 0.0) discard;\n}").skipping.hazard,
              HasSubstr("discard"));
  EXPECT_THAT(judge("a.frag", head + "gl_FragDepth = x;\n}").skipping.hazard, HasSubstr("depth"));
  EXPECT_THAT(
      judge("a.vert", "#version 450\nvoid main() {\ngl_Position = vec4(gl_VertexIndex); // part\n}")
          .skipping.hazard,
      HasSubstr("next stage"));
}

TEST(Doubling, IsRefusedWhereASecondRunWouldLeaveOtherValues) {
  const auto of = [](const std::string& part) {
    return judge("a.comp",
                 kComputeHead + ("void main() {\nfloat x = 1.0;\n" + part + " // part\n}"))
        .doubling;
  };
  EXPECT_EQ(of("x += inputs[ID]; outputs[ID] = x;"), "");
  EXPECT_NE(of("outputs[ID] += 1.0;"), "");
  EXPECT_NE(of("outputs[ID] = same[ID] + 1.0;"), "");
  EXPECT_NE(of("tile[ID] = tile[0] + x;"), "");
}

}  // namespace
}  // namespace shaderprobe::test
