#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

const std::string kSource = R"(#version 450
layout(binding = 0) buffer B { int data[]; };
int square(int n) {
  int product = n * n;
  return product;
}
void main() {
  int total = data[0];
  for (int i = 1; i <= data[1]; ++i) {
    total += square(i);
  }
  data[2] = total;
}
)";

class Sources : public Tracing {
 protected:
  /// Traces kSource, which adds 1 + 4 + 9 to 100.
  Json trace(const Words& words, Arguments more = {}) {
    more.insert(more.end(), {"--thread", "0,0,0"});
    Json json = dispatch({words}, {100, 3}).trace(more);
    EXPECT_EQ(json["fidelity"]["identical"], true);
    run = json["invocations"][0];
    origin = json["shaders"][0]["origin"];
    EXPECT_EQ(column(steps(run, "store"), "value"), "[114]"_j);
    return json;
  }

  void expect_the_authors_view(const Json& json) {
    EXPECT_EQ(values(run, "total"), "[100, 101, 105, 114]"_j);
    EXPECT_EQ(values(run, "product"), "[1, 4, 9]"_j);
    EXPECT_EQ(column(steps(run, "enter"), "name"), R"(["main", "square", "square", "square"])"_j);
    const Json step = find(steps(run, "value"), "name", "product");
    EXPECT_EQ(step["file"], "a.comp");
    EXPECT_EQ(step["line"], 4);
    EXPECT_EQ(line_text(json, step), "  int product = n * n;");
  }

  Json run;
  std::string origin;
};

/// Takes the text out of OpSource, and leaves the file's name.
Words without_text(const Words& words) {
  constexpr uint32_t kOpSource = 3;
  Words kept(words.begin(), words.begin() + 5);
  for (auto at = words.begin() + 5; at != words.end(); at += *at >> 16) {
    const bool cut = (*at & 0xFFFF) == kOpSource && *at >> 16 > 4;
    kept.push_back(cut ? 4U << 16 | kOpSource : *at);
    kept.insert(kept.end(), at + 1, at + (cut ? 4 : *at >> 16));
  }
  return kept;
}

TEST_F(Sources, OpLineWithEmbeddedText) {
  expect_the_authors_view(trace(compile_glsl("a.comp", kSource)));
  EXPECT_EQ(origin, "lines");
}

TEST_F(Sources, OpLineInSpirv10) {
  expect_the_authors_view(
      trace(compile_glsl("a.comp", kSource, {"-g", "--target-env", "vulkan1.0"})));
}

TEST_F(Sources, NonSemanticDebugInfoOfAnyVersion) {
  Words words = compile_glsl("a.comp", kSource, {"-gVS"});
  expect_the_authors_view(trace(words));
  EXPECT_EQ(origin, "debug-info");

  char* bytes = reinterpret_cast<char*>(words.data());
  bytes[std::string_view(bytes, words.size() * 4).find("DebugInfo.100") + 12] = '2';
  expect_the_authors_view(trace(words));
  EXPECT_EQ(origin, "debug-info");
}

TEST_F(Sources, OptimisedWithDebugValuesAndInlinedCalls) {
  const Json json = trace(optimise(compile_glsl("a.comp", kSource, {"-gVS"})));
  EXPECT_EQ(origin, "debug-info");
  EXPECT_EQ(values(run, "product"), "[1, 4, 9]"_j);
  // A phi repeats the value that the variable already has.
  std::vector<int> totals = values(run, "total");
  totals.erase(std::unique(totals.begin(), totals.end()), totals.end());
  EXPECT_THAT(totals, testing::ElementsAre(100, 101, 105, 114));
  EXPECT_EQ(column(steps(run, "enter"), "name"), R"(["main", "square", "square", "square"])"_j);
  EXPECT_EQ(find(json["shaders"][0]["scopes"], "name", "square")["kind"], "inlined");
}

TEST_F(Sources, OptimisedWithLinesOnlyShowsWhatEachLineComputes) {
  trace(optimise(compile_glsl("a.comp", kSource)));
  EXPECT_EQ(origin, "lines");
  Json products = Json::array();
  for (const Json& step : steps(run, "value")) {
    if (step["line"] == 4) products.push_back(step["value"]);
  }
  EXPECT_EQ(products, "[1, 4, 9]"_j);
}

TEST_F(Sources, SourceDirFindsAFileWithAByteOrderMarkAndCrlf) {
  const Words words = without_text(compile_glsl("a.comp", kSource));
  EXPECT_THAT(trace(words)["warnings"].dump(), HasSubstr("--source-dir"));
  EXPECT_EQ(origin, "decompiled");

  std::string text = "\xEF\xBB\xBF";
  for (const char letter : kSource) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  const auto file = device.folder().write("my shaders/a.comp", text);
  expect_the_authors_view(trace(words, {"--source-dir", file.parent_path()}));
}

TEST_F(Sources, SourceDirTakesOnlyAFileThatFitsTheModule) {
  const Words words = without_text(compile_glsl("a.comp", kSource));
  const TempFolder& folder = device.folder();
  const auto origin_with = [&](const std::string& directory) {
    trace(words, {"--source-dir", folder / directory});
    return origin;
  };
  folder.write("capitals/A.COMP", kSource);
  EXPECT_EQ(origin_with("capitals"), "lines");
  folder.write("alike/data.comp", kSource);
  EXPECT_EQ(origin_with("alike"), "decompiled");
  std::string other = "#version 450\nvoid main() {\n";
  for (int i = 0; i < 20; ++i) other += "  float unrelated = 1.0;\n";
  folder.write("other/a.comp", other + "}\n");
  EXPECT_EQ(origin_with("other"), "decompiled");
  std::filesystem::create_directory(folder / "linked");
  std::filesystem::create_symlink(folder / "alike/data.comp", folder / "linked/a.comp");
  EXPECT_EQ(origin_with("linked"), "decompiled");
}

TEST_F(Sources, AStatementOnTwoLinesIsShownWholeWithAllThatItReads) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
float wave(const float x) {
  float f = 1.0;
  f += 1.2 *
       cos(x);
  return f;
}
void main() {
  float first = wave(0.0);
  float second = gl_FragCoord.y;
  color = vec4(first, second, float[](3.0, 4.0)[int(second)], 1.0);
})"));
  const std::string text = shaderprobe(capture.on("trace", 0, {"--pixel", "0,1"})).out;
  EXPECT_THAT(text, testing::ContainsRegex("float f = 2.2\n( *//  [^\n]*\n)* *//  float x = 0\n"
                                           "( *//  [^\n]*\n)* *5. f \\+= 1.2 \\*\n[ 6.]*cos"));
  EXPECT_THAT(text, testing::ContainsRegex("second = 1.5\n *//  vec4 gl_FragCoord = "));
  EXPECT_THAT(text, testing::Not(HasSubstr("indexable")));
}

TEST_F(Sources, HlslHasItsOwnTypeNames) {
  const Capture capture = capture_fragments(
      device, compile_glsl("a.frag", R"(float4 main(float4 at : SV_Position) : SV_Target {
  float2x3 rows = float2x3(at.xyz, at.yxw);
  int2 whole = int2(rows[0].xy);
  return float4(rows[1], whole.x);
})",
                           {"-g", "-D", "-e", "main", "-Od"}));
  const Json written = steps(only(capture, {"--pixel", "1,2"}), "value");
  EXPECT_EQ(find(written, "name", "rows")["type"], "float2x3");
  EXPECT_EQ(find(written, "name", "whole")["type"], "int2");
}

TEST_F(Sources, StrippedShadersAreDecompiledAndEachValueIsOnALineThatNamesIt) {
  const Words plain = compile_glsl("a.comp", kSource, {});
  for (const Words& words :
       {plain, optimise(plain, {"--strip-debug"}), optimise(plain, {"-O", "--strip-debug"})}) {
    const Json json = trace(words);
    EXPECT_EQ(origin, "decompiled");
    const Json written = steps(run, "value");
    for (const Json& step : written) {
      EXPECT_THAT(line_text(json, step), HasSubstr(step["name"].get<std::string>())) << step;
    }
    EXPECT_THAT(column(written, "value").get<std::vector<Json>>(),
                testing::IsSupersetOf({101, 105, 114}));
  }
}

TEST_F(Sources, DecompiledTextHasShortFloatsAndListsUsesAtTheirOwnLine) {
  const Capture capture = dispatch(gpu::Shader{compile_glsl("a.comp", R"(#version 450
layout(binding = 0) buffer B { float data[]; };
float half_of(float x) { return x / 2.0; }
void main() {
  float scale = data[0] + 0.424;
  float product = scale * half_of(3.0);
  data[1] = product;
})",
                                                            {})},
                                   {0, 0});
  const std::string text = shaderprobe(capture.on("trace", 0, {"--thread", "0,0,0"})).out;
  EXPECT_THAT(text, HasSubstr(" + 0.424;\n"));
  EXPECT_THAT(text, testing::ContainsRegex(
                        "//  float scale = 0.424\n[^\n]*\n? *[0-9]+. float product = scale"));
}

TEST_F(Sources, LineDirectivesIncludesAndNonAsciiComments) {
  const std::string source =
      "#version 450\r\n"
      "#extension GL_GOOGLE_include_directive : require\r\n"
      "layout(binding = 0) buffer B { int data[]; };\r\n"
      "#include \"lib.glsl\"\r\n"
      "void main() {\r\n"
      "  int before = twice(data[0]);  // größer, 世界\r\n"
      "#line 99 \"b.glsl\"\r\n"
      "  int after = before + 1;\r\n"
      "  data[1] = after;\r\n"
      "}\r\n";
  const std::string library = "int twice(int n) {\n  int sum = n + n;\n  return sum;\n}\n";
  const Words words = compile_glsl("a.comp", source, {"-g"}, {{"lib.glsl", library}});
  const Capture capture = dispatch({words}, {4});
  Json json = capture.trace({"--thread", "0,0,0"});
  // Whether the text survives depends on the version of glslang.
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  if (bytes.find("größer, 世界") == std::string_view::npos) {
    EXPECT_THAT(json["warnings"].dump(), HasSubstr("damaged"));
    const auto file = device.folder().write("a.comp", source);
    json = capture.trace({"--thread", "0,0,0", "--source-dir", file.parent_path()});
  }
  EXPECT_EQ(json["warnings"], "[]"_j);
  const Json written = steps(json["invocations"][0], "value");
  const auto expect = [&](const char* name, const char* file, int line, const char* text) {
    const Json& step = find(written, "name", name);
    EXPECT_THAT(step["file"].get<std::string>(), testing::EndsWith(file));
    EXPECT_EQ(step["line"], line);
    EXPECT_EQ(line_text(json, step), text);
  };
  expect("sum", "lib.glsl", 2, "  int sum = n + n;");
  expect("before", "a.comp", 6, "  int before = twice(data[0]);  // größer, 世界");
  expect("after", "b.glsl", 99, "  int after = before + 1;");
}

TEST_F(Sources, TextLongEnoughForOpSourceContinued) {
  std::string source = "#version 450\n";
  for (int i = 0; i < 4000; ++i) source += "// " + std::string(70, 'x') + "\n";
  source += kSource.substr(kSource.find('\n') + 1);
  const Json json = trace(compile_glsl("a.comp", source));
  const Json step = find(steps(run, "value"), "name", "product");
  EXPECT_EQ(step["line"], 4004);
  EXPECT_EQ(line_text(json, step), "  int product = n * n;");
}

TEST_F(Sources, PhisASingleBlockLoopAndASwitchLoseNoEvent) {
  const Json json = dispatch({assemble(R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "a.txt"
OpSource GLSL 450 %file "loop
switch
case
end"
OpName %i "i"
OpName %sum "sum"
OpName %picked "picked"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%bool = OpTypeBool
%c0 = OpConstant %int 0
%c1 = OpConstant %int 1
%c3 = OpConstant %int 3
%main = OpFunction %void None %fn
%start = OpLabel
OpBranch %loop
%loop = OpLabel
OpLine %file 1 0
%i = OpPhi %int %c0 %start %next %loop
%sum = OpPhi %int %c3 %start %more %loop
%next = OpIAdd %int %i %c1
%more = OpIAdd %int %sum %sum
%again = OpSLessThan %bool %next %c3
OpLoopMerge %after %loop None
OpBranchConditional %again %loop %after
%after = OpLabel
OpLine %file 2 0
OpSelectionMerge %end None
OpSwitch %more %end 24 %case
%case = OpLabel
OpLine %file 3 0
OpBranch %end
%end = OpLabel
%picked = OpPhi %int %c0 %after %c1 %case
OpLine %file 4 0
OpReturn
OpFunctionEnd)")})
                        .trace({"--thread", "0,0,0"});
  run = json["invocations"][0];
  EXPECT_EQ(values(run, "i"), "[0, 1, 2]"_j);
  EXPECT_EQ(values(run, "sum"), "[3, 6, 12]"_j);
  EXPECT_EQ(values(run, "picked"), "[1]"_j);
  EXPECT_EQ(column(steps(run, "branch"), "value"), "[true, true, false, 24]"_j);
  EXPECT_EQ(column(steps(run, "line"), "line"), "[1, 1, 1, 2, 3, 4]"_j);
}

}  // namespace
}  // namespace shaderprobe::test
