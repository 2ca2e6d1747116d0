#include "instrument/passes/operation_names.h"

#include "instrument/source/disassemble.h"
#include "instrument/source/identifiers.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// GLSL.std.450, in the order of its numbers.
constexpr std::string_view kStandardFunctions =
    "bad round roundEven trunc abs abs sign sign floor ceil fract radians degrees sin cos tan "
    "asin acos atan sinh cosh tanh asinh acosh atanh atan pow exp log exp2 log2 sqrt inversesqrt "
    "determinant inverse modf modf min min min max max max clamp clamp clamp mix mix step "
    "smoothstep fma frexp frexp ldexp packSnorm4x8 packUnorm4x8 packSnorm2x16 packUnorm2x16 "
    "packHalf2x16 packDouble2x32 unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16 unpackSnorm4x8 "
    "unpackUnorm4x8 unpackDouble2x32 length distance cross normalize faceforward reflect refract "
    "findLSB findMSB findMSB interpolateAtCentroid interpolateAtSample interpolateAtOffset min "
    "max clamp";

const std::map<Op, const char*>& core_functions() {
  static const std::map<Op, const char*> names = {
      {Op::OpDot, "dot"},
      {Op::OpFMod, "mod"},
      {Op::OpTranspose, "transpose"},
      {Op::OpOuterProduct, "outerProduct"},
      {Op::OpAny, "any"},
      {Op::OpAll, "all"},
      {Op::OpIsNan, "isnan"},
      {Op::OpIsInf, "isinf"},
      {Op::OpBitFieldInsert, "bitfieldInsert"},
      {Op::OpBitFieldSExtract, "bitfieldExtract"},
      {Op::OpBitFieldUExtract, "bitfieldExtract"},
      {Op::OpBitReverse, "bitfieldReverse"},
      {Op::OpBitCount, "bitCount"},
      {Op::OpDPdx, "dFdx"},
      {Op::OpDPdy, "dFdy"},
      {Op::OpFwidth, "fwidth"},
      {Op::OpDPdxFine, "dFdxFine"},
      {Op::OpDPdyFine, "dFdyFine"},
      {Op::OpFwidthFine, "fwidthFine"},
      {Op::OpDPdxCoarse, "dFdxCoarse"},
      {Op::OpDPdyCoarse, "dFdyCoarse"},
      {Op::OpFwidthCoarse, "fwidthCoarse"},
      {Op::OpArrayLength, "length"},
      {Op::OpImageFetch, "texelFetch"},
      {Op::OpImageGather, "textureGather"},
      {Op::OpImageDrefGather, "textureGather"},
      {Op::OpImageRead, "imageLoad"},
      {Op::OpImageWrite, "imageStore"},
      {Op::OpImageQuerySize, "imageSize"},
      {Op::OpImageQuerySizeLod, "textureSize"},
      {Op::OpImageQueryLod, "textureQueryLod"},
      {Op::OpImageQueryLevels, "textureQueryLevels"},
      {Op::OpImageQuerySamples, "textureSamples"},
      {Op::OpAtomicIAdd, "atomicAdd"},
      {Op::OpAtomicFAddEXT, "atomicAdd"},
      {Op::OpAtomicSMin, "atomicMin"},
      {Op::OpAtomicUMin, "atomicMin"},
      {Op::OpAtomicSMax, "atomicMax"},
      {Op::OpAtomicUMax, "atomicMax"},
      {Op::OpAtomicCompareExchange, "atomicCompSwap"},
      {Op::OpReportIntersectionKHR, "reportIntersection"},
      {Op::OpRayQueryProceedKHR, "rayQueryProceed"},
  };
  return names;
}

}  // namespace

std::string built_in_function(const spirv::Module& module, const spirv::Instruction& in) {
  const Op op = in.op();
  if (module.instruction_set(in) == "GLSL.std.450") {
    static const std::vector<std::string_view> names = identifiers_in(kStandardFunctions);
    return in[kExtNumber] < names.size() ? std::string(names[in[kExtNumber]]) : "";
  }
  if (const auto found = core_functions().find(op); found != core_functions().end()) {
    return found->second;
  }
  if (spirv::reads_image(op)) return "texture";
  if (spirv::is_atomic(op)) return "a" + opcode_name(op).substr(1);
  if (op >= Op::OpGroupNonUniformElect && op <= Op::OpGroupNonUniformQuadSwap) {
    return "subgroup" + opcode_name(op).substr(std::string_view("GroupNonUniform").size());
  }
  return "";
}

}  // namespace shaderprobe
