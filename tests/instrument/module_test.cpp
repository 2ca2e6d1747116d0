#include "instrument/passes/trace_pass.h"
#include "instrument/spirv/editor.h"
#include "tests/instrument/modules.h"

namespace shaderprobe::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string kSource = R"(#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer B { int n; } all[];
void main() {
  int doubled = all[nonuniformEXT(gl_LocalInvocationIndex)].n * 2;
  all[0].n = doubled;
})";

TraceModule traced(const Words& words) {
  const spirv::Module module(words);
  return instrument_trace(module, map_source(module, {.text_for = &module.entry_points()[0]}), {});
}

/// Puts an instruction that no SPIR-V version has in front of the last OpReturn.
Words with_unknown(Words words, const Words& unknown) {
  words.insert(words.end() - 2, unknown.begin(), unknown.end());
  return words;
}
const Words kUnknown = {3U << 16 | 0xFFF0, 0xABCDEF, 0x123456};

TEST(Modules, WithNoEditsRoundTripByteForByte) {
  for (const char* flag : {"-g", "-gVS", "-g0"}) {
    const Words words = with_unknown(compile_glsl("a.comp", kSource, {flag}), kUnknown);
    const spirv::Module module(words);
    EXPECT_EQ(spirv::Editor(module).finish(), words);
  }
}

TEST(Modules, UnknownInstructionsPassThrough) {
  const TraceModule result = traced(with_unknown(compile_glsl("a.comp", kSource), kUnknown));
  EXPECT_NE(std::search(result.words.begin(), result.words.end(), kUnknown.begin(), kUnknown.end()),
            result.words.end());
  EXPECT_EQ(result.table.variables.back().name, "doubled");
}

TEST(Modules, NonUniformDecorationsAreKept) {
  const auto count = [](const Words& words) {
    const spirv::Module module(words);
    return std::ranges::count_if(module.instructions(), [&](const spirv::Instruction& in) {
      return module.decoration(in.result(), spv::Decoration::NonUniform).has_value();
    });
  };
  const Words words = compile_glsl("a.comp", kSource);
  ASSERT_GT(count(words), 0);
  EXPECT_EQ(count(traced(words).words), count(words));
}

TEST(Modules, APointerToAPointerThatIsDeclaredLater) {
  expect_valid_in_all_modes(assemble(R"(
OpCapability Shader
OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint GLCompute %main "main" %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpMemberDecorate %Data 0 Offset 0
OpTypeForwardPointer %DataPointer PhysicalStorageBuffer
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%Push = OpTypeStruct %DataPointer
%PushPointer = OpTypePointer PushConstant %Push
%MemberPointer = OpTypePointer PushConstant %DataPointer
%Data = OpTypeStruct %int
%DataPointer = OpTypePointer PhysicalStorageBuffer %Data
%IntPointer = OpTypePointer PhysicalStorageBuffer %int
%push = OpVariable %PushPointer PushConstant
%main = OpFunction %void None %fn
%start = OpLabel
%member = OpAccessChain %MemberPointer %push %zero
%data = OpLoad %DataPointer %member
%number = OpAccessChain %IntPointer %data %zero
OpStore %number %zero Aligned 4
OpReturn
OpFunctionEnd)",
                                     "vulkan1.2"),
                            "vulkan1.2");
}

TEST(Modules, AVertexIndexInAnInputBlockIsNotDeclaredTwice) {
  const Words words = assemble(R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %in %out
OpDecorate %In Block
OpMemberDecorate %In 0 BuiltIn VertexIndex
OpMemberDecorate %In 1 BuiltIn InstanceIndex
OpDecorate %out Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%In = OpTypeStruct %int %int
%InPointer = OpTypePointer Input %In
%MemberPointer = OpTypePointer Input %int
%OutPointer = OpTypePointer Output %int
%in = OpVariable %InPointer Input
%out = OpVariable %OutPointer Output
%main = OpFunction %void None %fn
%start = OpLabel
%member = OpAccessChain %MemberPointer %in %zero
%index = OpLoad %int %member
OpStore %out %index
OpReturn
OpFunctionEnd)");
  expect_valid_in_all_modes(words, "vulkan1.1");
  const spirv::Module probed(traced(words).words);
  for (const spirv::Instruction& in : probed.instructions())
    EXPECT_FALSE(probed.decoration(in.result(), spv::Decoration::BuiltIn));
}

TEST(Modules, MalformedOnesAreBadInput) {
  const Words good = compile_glsl("a.comp", kSource);
  const auto changed = [&](size_t at, uint32_t word) {
    Words words = good;
    words[at] = word;
    return bytes_of(words);
  };
  const std::string bytes = bytes_of(good);
  const TempFolder folder;
  for (const std::string& bad :
       {std::string(), kSource, bytes.substr(0, 20), bytes.substr(0, bytes.size() - 1),
        bytes.substr(0, bytes.size() - 4), changed(0, 1), changed(3, 2), changed(5, 17),
        changed(5, 0xFFFF0011)}) {
    const auto run = instrument(folder, bad, {"--mode", "trace"});
    EXPECT_EQ(run.status, 2) << run.out;
    EXPECT_THAT(run.err, HasSubstr("in.spv"));
    EXPECT_FALSE(std::filesystem::exists(folder / "out.spv"));
  }
}

TEST(Modules, WhatCannotBeDecompiledIsDisassembled) {
  const SiteTable table = traced(assemble(R"(
OpCapability Shader
OpCapability IntegerFunctions2INTEL
OpExtension "SPV_INTEL_shader_integer_functions2"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%c3 = OpConstant %uint 3
%main = OpFunction %void None %fn
%start = OpLabel
%average = OpUAverageINTEL %uint %c3 %c3
%sum = OpIAdd %uint %average %c3
OpReturn
OpFunctionEnd)"))
                              .table;
  EXPECT_EQ(table.source.origin, SourceOrigin::Disassembly);
  int values = 0;
  for (const Site& site : table.sites) {
    if (site.kind != StepKind::Value) continue;
    EXPECT_THAT(std::string(table.source.text(site.location)), HasSubstr(site.name + " = Op"));
    ++values;
  }
  EXPECT_EQ(values, 2);
}

/// `pair` is a vec2. `note` may describe the float `%real`.
SiteTable described(const std::string& note) {
  return traced(assemble(R"(
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%d = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "a.hlsl"
%text = OpString "one line"
%s_main = OpString "main"
%s_pair = OpString "pair"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%0u = OpConstant %uint 0
%1u = OpConstant %uint 1
%2u = OpConstant %uint 2
%3u = OpConstant %uint 3
%32u = OpConstant %uint 32
%1f = OpConstant %float 1
%source = OpExtInst %void %d DebugSource %file %text
%unit = OpExtInst %void %d DebugCompilationUnit %1u %3u %source %2u
%d_float = OpExtInst %void %d DebugTypeBasic %s_pair %32u %3u %0u
%d_vec2 = OpExtInst %void %d DebugTypeVector %d_float %2u
%d_fn = OpExtInst %void %d DebugTypeFunction %0u %void
%d_main = OpExtInst %void %d DebugFunction %s_main %d_fn %source %1u %1u %unit %s_main %0u %1u
%pair = OpExtInst %void %d DebugLocalVariable %s_pair %d_vec2 %source %1u %1u %d_main %0u
%plain = OpExtInst %void %d DebugExpression
%main = OpFunction %void None %fn
%start = OpLabel
%scope = OpExtInst %void %d DebugScope %d_main
%line = OpExtInst %void %d DebugLine %source %1u %1u %0u %0u
%real = OpFAdd %float %1f %1f
%note = OpExtInst %void %d DebugValue )" +
                         note + R"(
OpReturn
OpFunctionEnd)"))
      .table;
}

TEST(DebugInfo, AValueForAComponentIsNamedAfterIt) {
  const SiteTable table = described("%pair %real %plain %1u");
  EXPECT_THAT(table.warnings, testing::IsEmpty());
  EXPECT_EQ(table.variables.at(0).name, "pair.y");
}

TEST(DebugInfo, IndicesOutOfRangeOrTypesThatDoNotMatchGiveAWarningAndIds) {
  for (const auto& [note, warning] : {std::pair{"%pair %real %plain %3u", "out of range"},
                                      {"%pair %real %plain", "does not have the type"},
                                      {"%unit %real %plain", "not described"}}) {
    const SiteTable table = described(note);
    EXPECT_THAT(table.warnings, Contains(HasSubstr(warning)));
    EXPECT_THAT(table.variables.at(0).name, testing::StartsWith("%"));
  }
}

}  // namespace
}  // namespace shaderprobe::test
