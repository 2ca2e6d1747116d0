#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using Values = Tracing;

TEST_F(Values, NarrowAndWideNumbersAreDecodedExactly) {
  const Json run = only(dispatch(R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int data[]; };
void main() {
  int one = data[0];
  f16vec4 h = f16vec4(0.5, -2.0, 65504.0, 0.25) * float16_t(one);
  int8_t tiny = int8_t(-128 * one);
  u8vec2 bytes = u8vec2(255 * one, one);
  i16vec2 shorts = i16vec2(-32768 * one, 32767);
  uint16_t word = uint16_t(65535 * one);
  uint64_t big = (uint64_t(one) << 53) + 1ul;
  u64vec2 most = u64vec2(0ul - uint64_t(one), big);
  int64_t low = -int64_t(big);
  double fine = 1.0lf + double(one) / 1099511627776.0lf;
  data[1] = int(h.x) + tiny + bytes.x + shorts.x + word + int(most.x) + int(low) + int(fine);
})",
                                 {1}),
                        {"--thread", "0,0,0"});
  const Json all = steps(run, "value");
  EXPECT_EQ(column(all, "type"), R"(["int", "f16vec4", "int8_t", "u8vec2", "i16vec2", "uint16_t",
                                     "uint64_t", "u64vec2", "int64_t", "double"])"_j);
  EXPECT_EQ(values(run, "h"), "[[0.5, -2, 65504, 0.25]]"_j);
  EXPECT_EQ(values(run, "tiny"), "[-128]"_j);
  EXPECT_EQ(values(run, "bytes"), "[[255, 1]]"_j);
  EXPECT_EQ(values(run, "shorts"), "[[-32768, 32767]]"_j);
  EXPECT_EQ(values(run, "word"), "[65535]"_j);
  EXPECT_EQ(values(run, "most").dump(), "[[18446744073709551615,9007199254740993]]");
  EXPECT_EQ(values(run, "low").dump(), "[-9007199254740993]");
  EXPECT_EQ(values(run, "fine")[0], 1 + 0x1p-40);
}

TEST_F(Values, CompositesAndSpecialFloatsHaveTheirJsonForms) {
  const Json run = only(dispatch(R"(#version 450
layout(binding = 0) buffer B { float data[]; };
struct Inner { bvec2 flags; uint n; };
struct Outer { Inner inner[2]; float x; };
void main() {
  vec3 odd = vec3(data[0], data[1], data[2]);
  mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);
  int grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
  Outer o = Outer(Inner[](Inner(bvec2(true, false), 7u), Inner(bvec2(false), ~0u)), 0.1);
  data[3] = m[1].y + grid[1][0] + o.x;
})",
                                 {0x7FC00000, 0x7F800000, 0xFF800000}),
                        {"--thread", "0,0,0"});
  EXPECT_EQ(column(steps(run, "value"), "type"), R"(["vec3", "mat2x3", "int[2][3]", "Outer"])"_j);
  EXPECT_EQ(column(steps(run, "value"), "value"), R"([["nan", "inf", "-inf"],
    [[1, 2, 3], [4, 5, 6]], [[1, 2, 3], [4, 5, -6]],
    {"inner": [{"flags": [true, false], "n": 7}, {"flags": [false, false], "n": 4294967295}],
     "x": 0.1}])"_j);
}

TEST_F(Values, AWriteToAPartChangesOnlyThatPart) {
  const Json run = only(dispatch(R"(#version 450
layout(binding = 0) buffer B { int data[]; };
struct S { int k; ivec3 v; };
void main() {
  int i = data[0];
  S s;
  s.v.y = 5;
  s = S(1, ivec3(2, 3, 4));
  s.v.y = 9;
  int a[4];
  a[i] = 6;
  a[i - 2] = 7;
  ivec4 v;
  v.wx = ivec2(i, 8);
  ivec2 m[2];
  m[i - 2][i - 3] = 2;
  int large[100];
  large[i] = 11;
  large[99] = large[i] + 1;
  data[1] = s.v.y + a[i] + large[99] + v.x + m[1].x;
})",
                                 {3}),
                        {"--thread", "0,0,0"});
  EXPECT_EQ(values(run, "s"), R"([{"k": null, "v": [null, 5, null]}, {"k": 1, "v": [2, 3, 4]},
                                  {"k": 1, "v": [2, 9, 4]}])"_j);
  EXPECT_EQ(values(run, "a"), "[[null, null, null, 6], [null, 7, null, 6]]"_j);
  EXPECT_EQ(values(run, "v"), "[[8, null, null, 3]]"_j);
  EXPECT_EQ(values(run, "m"), "[[[null, null], [2, null]]]"_j);
  EXPECT_EQ(values(run, "large[3]"), "[11]"_j);
  EXPECT_EQ(values(run, "large[99]"), "[12]"_j);
  EXPECT_EQ(values(run, "data[1]", "store"), "[37]"_j);
}

TEST_F(Values, ACopyThatIsTooLargeOutdatesTheElements) {
  const Json run = only(dispatch(R"(#version 450
layout(binding = 0) buffer B { int data[]; };
void main() {
  int first[1100], second[1100];
  first[3] = data[0];
  second[3] = 2;
  first = second;
  data[1] = first[3];
})",
                                 {3}),
                        {"--thread", "0,0,0"});
  EXPECT_EQ(column(steps(run, "unknown"), "name"), Json({"first"}));
  EXPECT_EQ(steps(run, "unknown")[0]["line"], 7);
}

TEST_F(Values, ReassignedOutAndInoutParametersShowTheirNewValues) {
  for (const char* flag : {"-g", "-gVS"}) {
    SCOPED_TRACE(flag);
    const Words words = compile_glsl("a.comp", R"(#version 450
layout(binding = 0) buffer B { int data[]; };
int work(int p, out ivec2 o, inout int io) {
  p = p * 2;
  o.y = p + 1;
  o.x = 0;
  io += 100;
  return p + io;
}
void main() {
  int given = data[0];
  ivec2 got;
  int both = 5;
  int result = work(given, got, both);
  data[1] = result + given + got.y + both;
})",
                                     {flag});
    const Json run = only(dispatch({words}, {4}), {"--thread", "0,0,0"});
    EXPECT_EQ(values(run, "p"), "[4, 8]"_j);
    EXPECT_EQ(values(run, "o"), "[[null, 9], [0, 9]]"_j);
    EXPECT_EQ(values(run, "io"), "[5, 105]"_j);
    EXPECT_EQ(values(run, "given"), "[4]"_j);
    EXPECT_EQ(values(run, "got"), "[[0, 9]]"_j);
    EXPECT_EQ(values(run, "both"), "[5, 105]"_j);
    EXPECT_EQ(values(run, "work", "exit"), "[113]"_j);
    EXPECT_EQ(values(run, "param"), "[]"_j);
  }
}

TEST_F(Values, APartlyWrittenVariableKeepsItsWrittenPartsInCopies) {
  const Json run = only(dispatch(R"(#version 450
layout(binding = 0) buffer B { int data[]; };
void fill(out ivec2 o) { o.y = data[0]; }
int first(ivec3 p) { return p.x; }
ivec3 make() {
  ivec3 made;
  made.z = 3;
  return made;
}
void main() {
  ivec3 half_set;
  half_set.x = data[0];
  ivec3 copy = half_set;
  ivec2 got;
  fill(got);
  ivec3 returned = make();
  data[1] = first(copy) + got.y + returned.z;
})",
                                 {4}),
                        {"--thread", "0,0,0"});
  EXPECT_EQ(values(run, "copy")[0][0], 4);
  EXPECT_EQ(values(run, "p")[0][0], 4);
  EXPECT_EQ(values(run, "got")[0][1], 4);
  EXPECT_EQ(values(run, "made"), "[[null, null, 3]]"_j);
  EXPECT_EQ(values(run, "data[1]", "store"), "[11]"_j);
}

TEST_F(Values, ABallotCountedInsideElectIsFour) {
  const Json all = invocations(dispatch(R"(#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer B { uint data[]; };
void main() {
  uvec4 votes = subgroupBallot(gl_SubgroupInvocationID < 4);
  if (subgroupElect()) {
    uint count = subgroupBallotBitCount(votes);
    data[gl_SubgroupID] = count;
  }
})"),
                               {"--workgroup", "0,0,0"});
  ASSERT_EQ(all.size(), 128U);
  for (const Json& run : all) {
    const bool elected = values(run, "gl_SubgroupInvocationID", "input")[0] == 0;
    EXPECT_EQ(values(run, "count"), elected ? "[4]"_j : "[]"_j);
  }
}

TEST_F(Values, SharedMemoryAfterABarrierHoldsTheNeighboursValue) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer B { uint data[]; };
shared uint tile[128];
void main() {
  uint i = gl_LocalInvocationIndex;
  tile[i] = gl_GlobalInvocationID.x * 3;
  barrier();
  uint other = tile[(i + 65) % 128];
  data[gl_GlobalInvocationID.x] = other;
})",
                                   {}, 2);
  const Json run = only(capture, {"--thread", "130,0,0"});
  EXPECT_EQ(values(run, "tile[2]", "store"), "[390]"_j);
  EXPECT_EQ(values(run, "tile[67]", "read"), "[585]"_j);
  EXPECT_EQ(values(run, "other"), "[585]"_j);
}

TEST_F(Values, SpecialisationConstantsAreThePipelines) {
  const Words words = compile_glsl("a.comp", R"(#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int kLevel = 1;
const bool kHigh = kLevel > 2;
layout(binding = 0) buffer B { uint data[]; };
void main() {
  bool high = kHigh;
  uint size = gl_WorkGroupSize.x;
  int sized[kLevel];
  sized[kLevel - 1] = 8;
  data[gl_GlobalInvocationID.x] = high ? size + sized[kLevel - 1] : 0;
})");
  const Capture capture = dispatch({.words = words, .constants = {{0, 6}, {1, 3}}}, {}, 2);
  const Json group = invocations(capture, {"--workgroup", "1,0,0"});
  ASSERT_EQ(column(group, "thread"), "[[6,0,0], [7,0,0], [8,0,0], [9,0,0], [10,0,0], [11,0,0]]"_j);
  EXPECT_EQ(values(group[5], "high"), "[true]"_j);
  EXPECT_EQ(values(group[5], "size"), "[6]"_j);
  EXPECT_EQ(values(group[5], "sized[2]"), "[8]"_j);
  EXPECT_EQ(shaderprobe(capture.on("trace", 0, {"--thread", "12,0,0"})).status, 2);
}

TEST_F(Values, ADispatchThatReadsAndWritesOneBufferStartsClean) {
  const Capture capture = dispatch(R"(#version 450
layout(binding = 0) buffer B { uint data[]; };
void main() {
  uint before = data[gl_GlobalInvocationID.x];
  data[gl_GlobalInvocationID.x] = before + 1;
})",
                                   {10, 20, 30}, 3);
  // A search under a limit takes several replays.
  const Json run = only(capture, {"--when", "before >= 20", "--limit", "1"});
  EXPECT_EQ(values(run, "before"), "[20]"_j);
  EXPECT_EQ(values(run, "data[1]", "store"), "[21]"_j);
}

}  // namespace
}  // namespace shaderprobe::test
