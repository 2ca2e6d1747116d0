#include "instrument/passes/keys.h"

#include "instrument/passes/built_ins.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using spv::BuiltIn;
using spv::Capability;

Uint read_view(BuiltIns& built_ins, spirv::Editor& editor) {
  editor.require(Capability::MultiView);
  editor.require_extension("SPV_KHR_multiview");
  return built_ins.integer(BuiltIn::ViewIndex);
}

void read_fragment(InvocationKey& found, BuiltIns& built_ins, const ProbeOptions& options) {
  spirv::Code& code = *found.depth.code;
  spirv::Editor& editor = code.editor();
  const std::array<Id, 3> position = built_ins.floats(BuiltIn::FragCoord, 4);
  found.key.x = code.uint(Op::OpConvertFToU, {position[0]});
  found.key.y = code.uint(Op::OpConvertFToU, {position[1]});
  found.depth = code.uint(Op::OpBitcast, {position[2]});
  found.patch[0] = found.key.x >> kPatchBits;
  found.patch[1] = found.key.y >> kPatchBits;
  if (options.may_be_coarse) {
    editor.require(Capability::FragmentShadingRateKHR);
    editor.require_extension("SPV_KHR_fragment_shading_rate");
    found.shading_rate = built_ins.integer(BuiltIn::ShadingRateKHR);
  }
  if (options.read_primitive || options.read_layer) editor.require(Capability::Geometry);
  if (options.read_primitive) found.key.primitive = built_ins.integer(BuiltIn::PrimitiveId);
  if (options.read_view) {
    found.key.z = read_view(built_ins, editor);
  } else if (options.read_layer) {
    found.key.z = built_ins.integer(BuiltIn::Layer);
  }
  if (options.read_sample) {
    editor.require(Capability::SampleRateShading);
    found.key.sample = built_ins.integer(BuiltIn::SampleId);
  }
}

Uint packed_tess_coord(BuiltIns& built_ins, spirv::Code& code) {
  spirv::Editor& editor = code.editor();
  const std::array<Id, 3> coord = built_ins.floats(BuiltIn::TessCoord, 3);
  const Id scale = editor.global(Op::OpConstant, editor.float_type(), {0x477FFF00});  // 65535.0
  const auto fixed = [&](Id value) {
    return code.uint(Op::OpConvertFToU,
                     {code.value(Op::OpFMul, editor.float_type(), {value, scale})});
  };
  return fixed(coord[1]) << 16U | fixed(coord[0]);
}

}  // namespace

InvocationKey read_key(spirv::Code& code, const spirv::EntryPoint& entry,
                       const ProbeOptions& options) {
  BuiltIns built_ins(code, entry);
  const Uint zero = code.number(0);
  InvocationKey found{{zero, zero, zero, zero, zero}, zero, {zero, zero, zero}};
  KeyOf<Uint>& key = found.key;
  if (entry.stage == Stage::Fragment) {
    read_fragment(found, built_ins, options);
  } else if (has_threads(entry.stage)) {
    const bool rays = found.is_launch_id = traces_rays(entry.stage);
    const auto id = built_ins.integers(rays ? BuiltIn::LaunchIdKHR : BuiltIn::GlobalInvocationId);
    key = {id[0], id[1], id[2], zero, zero};
    found.patch = rays ? std::array{id[0] >> 5U, id[1] >> 5U, id[2]}
                       : built_ins.integers(BuiltIn::WorkgroupId);
  } else {
    if (entry.stage == Stage::Vertex) {
      key.x = built_ins.integer(BuiltIn::VertexIndex);
      key.y = built_ins.integer(BuiltIn::InstanceIndex);
    } else {
      key.x = key.primitive = built_ins.integer(BuiltIn::PrimitiveId);
      key.sample = entry.stage == Stage::TessEval ? packed_tess_coord(built_ins, code)
                                                  : built_ins.integer(BuiltIn::InvocationId);
    }
    if (options.read_view) key.z = read_view(built_ins, code.editor());
    found.patch = {key.x >> 8U, key.y >> 5U, zero};
  }
  return found;
}

}  // namespace shaderprobe
