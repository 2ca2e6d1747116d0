// Each step of a decompiled shader must lie on a line that holds its expression. The test runs over
// modules of its own, and over all in the folder that SHADERPROBE_TEST_MODULES names.

#include <fmt/format.h>
#include <cstring>

#include "instrument/source/source_map.h"
#include "replay/os/files.h"
#include "tests/instrument/modules.h"

namespace shaderprobe::test {
namespace {

namespace fs = std::filesystem;
using spirv::Op;

/// What GLSL must write for the instruction, from the two specifications. Empty if that varies.
std::string_view spelling_of(const spirv::Instruction& in) {
  static const std::map<Op, std::string_view> operations = {
      {Op::OpFAdd, "+"},
      {Op::OpFSub, "-"},
      {Op::OpFMul, "*"},
      {Op::OpFDiv, "/"},
      {Op::OpVectorTimesScalar, "*"},
      {Op::OpMatrixTimesVector, "*"},
      {Op::OpVectorTimesMatrix, "*"},
      {Op::OpMatrixTimesMatrix, "*"},
      {Op::OpDot, "dot("},
      {Op::OpImageSampleImplicitLod, "texture"},
      {Op::OpImageSampleExplicitLod, "texture"},
      {Op::OpImageFetch, "texelFetch"},
      {Op::OpImageWrite, "imageStore("}};
  // By their numbers in GLSL.std.450.
  static const std::map<uint32_t, std::string_view> functions = {
      {4, "abs("},    {8, "floor("},      {10, "fract("},  {13, "sin("},        {14, "cos("},
      {26, "pow("},   {27, "exp("},       {28, "log("},    {31, "sqrt("},       {37, "min("},
      {40, "max("},   {43, "clamp("},     {46, "mix("},    {49, "smoothstep("}, {66, "length("},
      {68, "cross("}, {69, "normalize("}, {71, "reflect("}};
  if (in.op() == Op::OpExtInst) return functions.contains(in[4]) ? functions.at(in[4]) : "";
  return operations.contains(in.op()) ? operations.at(in.op()) : "";
}

/// Returns how many instructions it could look for.
size_t expect_steps_on_their_lines(const Words& words) {
  const spirv::Module module(optimise(words, {"--strip-debug", "--strip-nonsemantic"}));
  const SourceMap map = map_source(module, {.text_for = &module.entry_points()[0]});
  if (map.source.origin != SourceOrigin::Decompiled) return 0;
  size_t checked = 0;
  for (uint32_t position = module.functions_start(); position < module.size(); ++position) {
    const SourceMap::Place& place = map.places[position];
    const std::string_view spelling = spelling_of(module[position]);
    if (spelling.empty() || !place.location.known()) continue;
    EXPECT_THAT(map.source.files[0].lines.at(place.location.line - 1), testing::HasSubstr(spelling))
        << "instruction " << position << ", line " << place.location.line;
    ++checked;
  }
  return checked;
}

/// Optimised, their values are computed long before their one use, and in another block.
const std::map<std::string, std::string> kLateUses = {{"occlusion.frag", R"(#version 450
layout(binding = 0) uniform sampler2D depths;
layout(binding = 1) uniform U { mat4 projection; vec4 offsets[8]; };
layout(location = 0) in vec3 normal;
layout(location = 0) out float shade;
void main() {
  vec3 along = normalize(normal);
  float bias = sqrt(along.z);
  float sum = 0.0;
  for (int i = 0; i < 8; i++) {
    vec4 at = projection * offsets[i];
    float range = smoothstep(0.0, 1.0, 0.5 / abs(at.w));
    float depth = texture(depths, at.xy).x;
    if (depth > dot(along, at.xyz)) sum += range;
  }
  shade = 1.0 - sum * bias;
})"},
                                                      {"bodies.comp", R"(#version 450
layout(binding = 0) buffer B { vec4 bodies[]; };
void main() {
  vec4 own = bodies[gl_GlobalInvocationID.x];
  float pull = pow(own.w, 0.75);
  float swing = sin(own.x);
  bodies[0].x = floor(own.y);
  bodies[1].xyz = cross(own.xyz, own.zyx);
  if (own.w > 0.0) bodies[2].x = pull;
  bodies[3].x = length(own) > 1.0 ? swing : log(own.z);
})"}};

TEST(Decompiled, EachStepLiesOnALineThatHoldsItsExpression) {
  const TempFolder own;
  for (const auto& [name, source] : kLateUses) {
    const Words plain = compile_glsl(name, source, {});
    own.write(name + ".spv", bytes_of(plain));
    own.write(name + ".optimised.spv", bytes_of(optimise(plain)));
  }
  for (const fs::path folder :
       {own.path().string(), os::environment("SHADERPROBE_TEST_MODULES").value_or(own.path())}) {
    size_t checked = 0;
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      if (file.extension() != ".spv") continue;
      SCOPED_TRACE(file.string());
      const std::string bytes = os::read_file(file);
      Words words(bytes.size() / sizeof(uint32_t));
      std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
      checked += expect_steps_on_their_lines(words);
    }
    RecordProperty("checked", std::to_string(checked));
    EXPECT_GT(checked, 30);
  }
}

TEST(Decompiled, LosesWhatDxcAndSlangAdd) {
  // The names are those that DXC and Slang give, and the matrix is loaded as Slang does it.
  std::string text = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %in %first %second
OpName %in "in.var.COLOR0"
OpName %first "out.var.COLOR0"
OpName %second "entryPointParam_vertexMain.Normal"
OpName %copy "param.var.tint"
OpName %rows "rows"
OpDecorate %in Location 0
OpDecorate %first Location 0
OpDecorate %second Location 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%vec4 = OpTypeVector %float 4
%mat4 = OpTypeMatrix %vec4 4
%four = OpConstant %uint 4
%array = OpTypeArray %vec4 %four
%input = OpTypePointer Input %vec4
%output = OpTypePointer Output %vec4
%local = OpTypePointer Function %vec4
%private = OpTypePointer Private %array
%in = OpVariable %input Input
%first = OpVariable %output Output
%second = OpVariable %output Output
%rows = OpVariable %private Private
%main = OpFunction %void None %function
%start = OpLabel
%copy = OpVariable %local Function
%colour = OpLoad %vec4 %in
OpStore %copy %colour
%all = OpLoad %array %rows
)";
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 4; ++row)
      text += fmt::format("%e{0}{1} = OpCompositeExtract %float %all {0} {1}\n", row, column);
    text += fmt::format("%c{0} = OpCompositeConstruct %vec4 %e0{0} %e1{0} %e2{0} %e3{0}\n", column);
  }
  const spirv::Module module(assemble(text + R"(
%matrix = OpCompositeConstruct %mat4 %c0 %c1 %c2 %c3
%tint = OpLoad %vec4 %copy
%product = OpMatrixTimesVector %vec4 %matrix %tint
OpStore %first %product
OpStore %second %colour
OpReturn
OpFunctionEnd)"));
  const SourceMap map = map_source(module, {.text_for = &module.entry_points()[0]});
  EXPECT_THAT(
      map.source.files.at(0).lines,
      testing::IsSupersetOf(
          {"layout(location = 0) in vec4 COLOR0;", "layout(location = 1) out vec4 out_Normal;",
           "    vec4 tint = COLOR0;",
           "    out_COLOR0 = transpose(mat4(rows[0], rows[1], rows[2], rows[3])) * tint;"}));
}

}  // namespace
}  // namespace shaderprobe::test
