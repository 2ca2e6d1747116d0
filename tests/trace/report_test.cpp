#include <set>

#include "replay/os/files.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using Reports = Tracing;
using testing::HasSubstr;
using testing::Not;

const std::string kReportedSource = R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer B { int data[]; };
int twice(int n) {
  return n * 2;
}
void main() {
  int start = data[gl_LocalInvocationIndex];
  ivec2 pair;
  pair.y = twice(abs(start));
  if (start < 0)
    atomicAdd(data[2], pair.y);
  data[3 + gl_LocalInvocationIndex] = pair.y; }
)";
const std::vector<uint32_t> kData = {-3U, 5, 40};

std::set<std::string> kinds(const Json& run) {
  return column(run["steps"], "kind");
}

TEST_F(Reports, EachDetailLevelAddsKindsOfSteps) {
  const Capture capture = dispatch(kReportedSource, kData);
  const auto at = [&](const char* detail) {
    return only(capture, {"--thread", "0,0,0", "--detail", detail});
  };
  const Json lines = at("lines");
  const Json variables = at("variables");
  const Json everything = at("everything");
  std::set<std::string> expected = {"input", "enter", "line", "branch", "exit"};
  EXPECT_EQ(kinds(lines), expected);
  expected.insert({"value", "store", "atomic"});
  EXPECT_EQ(kinds(variables), expected);
  expected.insert({"read", "result"});
  EXPECT_EQ(kinds(everything), expected);
  EXPECT_EQ(column(steps(lines, "line"), "line"), "[8, 10, 5, 11, 12, 13]"_j);
  EXPECT_EQ(column(steps(everything, "line"), "line"), "[8, 10, 5, 11, 12, 13]"_j);

  EXPECT_EQ(values(everything, "data[0]", "read"), "[-3]"_j);
  EXPECT_EQ(values(everything, "abs", "result"), "[3]"_j);
  EXPECT_EQ(values(everything, "twice", "exit"), "[6]"_j);
  EXPECT_EQ(values(everything, "atomicAdd(data[2])", "atomic"), "[40]"_j);
  EXPECT_EQ(steps(everything, "atomic")[0]["operand"]["value"], 6);
}

TEST_F(Reports, ImageStoresAndAtomicsNameTheirImage) {
  const gpu::Image image(device, {VK_FORMAT_R32_UINT, 4, 4});
  const Words words = compile_glsl("a.comp", R"(#version 450
layout(binding = 0, r32ui) uniform uimage2D counts;
void main() {
  imageStore(counts, ivec2(1, 2), uvec4(9));
  uint old = imageAtomicMax(counts, ivec2(3, 3), 4u);
})");
  const Json run =
      only(capture_dispatch(device, {{words}, {gpu::storage_image(image)}}), {"--thread", "0,0,0"});
  EXPECT_EQ(values(run, "imageStore(counts)", "store"), "[[9, 9, 9, 9]]"_j);
  EXPECT_EQ(steps(run, "store")[0]["operand"]["value"], "[1, 2]"_j);
  EXPECT_EQ(column(steps(run, "atomic"), "value"), "[0]"_j);
}

TEST_F(Reports, TextShowsValuesAboveEachStatement) {
  const auto run =
      shaderprobe(dispatch(kReportedSource, kData).on("trace", 0, {"--thread", "1,0,0"}));
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, testing::StartsWith("== compute thread 1,0,0\n"));
  EXPECT_THAT(run.out, HasSubstr(R"(
    call twice(n = 5)
    //> twice returns 10
    //  int n = 5
    5. return n * 2;

  //> ivec2 pair = {?, 10}
  //  int start = 5
  //  int abs(...) = 5
  10. pair.y = twice(abs(start));

  //> condition is false
  //  int start = 5
  11. if (start < 0)
)"));
}

TEST_F(Reports, EscapeCharactersFromAShaderStayText) {
  const Capture capture = dispatch(
      "#version 450\nlayout(local_size_x = 2) in;\nvoid main() {\n"
      "  uint n = gl_LocalInvocationIndex;  // \x1b[2J \xc2\x9b"
      "31m \x07\n}\n");
  for (const Arguments& more :
       {Arguments{"--thread", "0,0,0"}, {"--workgroup", "0,0,0", "--diff"}}) {
    const std::string text = shaderprobe(capture.on("trace", 0, more)).out;
    EXPECT_THAT(text, HasSubstr("[2J"));
    for (const char* control : {"\x1b", "\xc2\x9b", "\x07"})
      EXPECT_THAT(text, Not(HasSubstr(control)));
  }
}

TEST_F(Reports, ASavedTraceReopensWithTheSameTextAndJson) {
  const Capture capture = dispatch(kReportedSource, kData);
  const std::string saved = device.folder() / "saved";
  ASSERT_EQ(shaderprobe(capture.on("trace", 0, {"--workgroup", "0,0,0", "-o", saved})).status, 0);
  const std::string text = shaderprobe(capture.on("trace", 0, {"--workgroup", "0,0,0"})).out;
  std::filesystem::remove(capture.path);
  EXPECT_EQ(shaderprobe({"trace", saved}).out, text);
  const std::string json = os::read_file(saved);
  EXPECT_EQ(shaderprobe({"trace", saved, "--json"}).out, json);

  // As an editor or `jq -S` would leave it.
  const std::string sorted = "\xEF\xBB\xBF" + nlohmann::json::parse(json).dump(2) + "\r\n";
  EXPECT_EQ(shaderprobe({"trace", device.folder().write("sorted", sorted)}).out, text);
  const auto cut = shaderprobe({"trace", device.folder().write("cut", json.substr(0, 900))});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("not a saved trace"));
}

TEST_F(Reports, DiffShowsTheFirstValueAndTheBranchWhereTwoInvocationsPart) {
  const Capture capture = dispatch(kReportedSource, kData);
  const std::string a = device.folder() / "a.json";
  const std::string b = device.folder() / "b.json";
  shaderprobe(capture.on("trace", 0, {"--thread", "0,0,0", "-o", a}));
  shaderprobe(capture.on("trace", 0, {"--thread", "1,0,0", "-o", b}));
  for (const Arguments& arguments :
       {capture.on("trace", 0, {"--thread", "0,0,0", "--thread", "1,0,0", "--diff", "--json"}),
        Arguments{"trace", a, b, "--diff", "--json"}}) {
    const auto run = shaderprobe(arguments);
    ASSERT_EQ(run.status, 1) << run.err;
    const Json json = run.json();
    EXPECT_EQ(json["first_value"]["a"]["value"], -3);
    EXPECT_EQ(json["first_value"]["b"]["value"], 5);
    EXPECT_EQ(json["parting"]["a"]["line"], 11);
    EXPECT_EQ(json["parting"]["a"]["value"], true);
    EXPECT_EQ(json["parting"]["b"]["value"], false);
  }
  EXPECT_THAT(shaderprobe({"trace", a, b, "--diff"}).out, HasSubstr("B: condition is false"));
  EXPECT_EQ(shaderprobe({"trace", a, a, "--diff"}).status, 0);
  EXPECT_EQ(shaderprobe({"trace", a, "--diff"}).status, 2);
}

TEST_F(Reports, DiffComparesAllPairsAndCallsSameOnlyWhatItCompared) {
  const auto save = [&](const std::string& name, const Capture& capture, Arguments more) {
    more.insert(more.end(), {"-o", device.folder() / name});
    EXPECT_EQ(shaderprobe(capture.on("trace", 0, more)).status, 0);
  };
  const auto diff = [&](const std::string& a, const std::string& b, int status) {
    const test::Run run =
        shaderprobe({"trace", device.folder() / a, device.folder() / b, "--diff", "--json"});
    EXPECT_EQ(run.status, status) << run.err;
    return run.json();
  };
  const auto capture_with = [&](const std::string& limit) {
    return capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  float x = min(gl_FragCoord.x, )" + limit + R"();
  for (int i = 0; i < 500; i++) color = vec4(x);
})"));
  };
  const Capture a = capture_with("9.0");
  save("a", a, {"--rect", "0,0,4,1"});
  save("b", capture_with("3.0"), {"--rect", "0,0,4,1"});
  const Json last_differs = diff("a", "b", 1);
  EXPECT_EQ(last_differs["pairs"], 4);
  EXPECT_EQ(last_differs["differing_pairs"], 1);
  EXPECT_EQ(diff("a", "a", 0)["same"], true);

  save("lines", a, {"--rect", "0,0,4,1", "--detail", "lines"});
  EXPECT_EQ(diff("a", "lines", 3)["same"], Json());
  save("cut", a, {"--pixel", "0,0", "--max-bytes", "8K"});
  EXPECT_EQ(diff("cut", "cut", 3)["same"], Json());
}

TEST(SavedTrace, AFrozenFormat1FileKeepsOpening) {
  const std::string frozen = sibling_program("trace_format1.json");
  const Json run = shaderprobe_json({"trace", frozen})["invocations"][0];
  EXPECT_EQ(values(run, "pair"), "[[null, 6]]"_j);
  EXPECT_THAT(shaderprobe({"trace", frozen}).out, HasSubstr("12. atomicAdd(data[2], pair.y);"));
}

TEST_F(Tracing, ANanEqualsItsSavedSelf) {
  const Capture capture = dispatch(R"(#version 450
layout(binding = 0) buffer B { float data[]; };
void main() {
  float odd = data[0];
  data[1] = odd;
})",
                                   {0xFFC01234, 0});
  const std::string saved = device.folder() / "saved.json";
  capture.trace({"--thread", "0,0,0", "-o", saved});
  const Json found =
      shaderprobe_json(capture.on("trace", 0, {saved, "--thread", "0,0,0", "--diff"}));
  EXPECT_EQ(Json({found["same"], found["truncated"]}), Json({true, false}));
}

}  // namespace
}  // namespace shaderprobe::test
