#include "instrument/passes/keys.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using spv::BuiltIn;
using spv::Capability;

class BuiltIns {
 public:
  BuiltIns(spirv::Code& code, const spirv::EntryPoint& entry)
      : code_(code), editor_(code.editor()), module_(editor_.module()), entry_(entry) {}

  Uint integer(BuiltIn which) { return as_uint(load(which, editor_.uint_type())); }

  std::array<Uint, 3> integers(BuiltIn which) {
    const Loaded vector = load(which, editor_.vector_type(editor_.uint_type(), 3));
    const Id declared = module_.definition(vector.type)[kElementType];
    const Id element = declared != 0 ? declared : editor_.uint_type();
    const auto at = [&](uint32_t index) {
      return as_uint(
          {code_.value(Op::OpCompositeExtract, element, {vector.value, index}), element});
    };
    return {at(0), at(1), at(2)};
  }

  std::array<Id, 3> floats(BuiltIn which, uint32_t count) {
    const Id element = editor_.float_type();
    const Id vector = load(which, editor_.vector_type(element, count)).value;
    const auto at = [&](uint32_t i) {
      return code_.value(Op::OpCompositeExtract, element, {vector, i});
    };
    return {at(0), at(1), at(2)};
  }

 private:
  struct Loaded {
    Id value;
    Id type;
  };

  Loaded load(BuiltIn which, Id type) {
    for (const Id variable : entry_.interface) {
      if (spirv::storage_of(module_, variable) != spv::StorageClass::Input) continue;
      const Id declared = module_.pointee(module_.type_of(variable));
      if (module_.decoration(variable, spv::Decoration::BuiltIn) == spirv::word(which))
        return {code_.value(Op::OpLoad, declared, {variable}), declared};
      // A stage may declare each built-in only once, and that may be as a member of a block.
      const spirv::Instruction& block = module_.definition(declared);
      for (uint32_t member = 0; block.op() == Op::OpTypeStruct && member + 2 < block.size();
           ++member) {
        if (module_.decoration(declared, spv::Decoration::BuiltIn, member) != spirv::word(which))
          continue;
        const Id own = block[size_t{2} + member];
        const Id pointer =
            code_.value(Op::OpAccessChain, editor_.pointer_type(spv::StorageClass::Input, own),
                        {variable, editor_.constant(member)});
        return {code_.value(Op::OpLoad, own, {pointer}), own};
      }
    }
    const Id variable = editor_.variable(spv::StorageClass::Input, type);
    editor_.decorate(variable, spv::Decoration::BuiltIn, {spirv::word(which)});
    if (entry_.stage == Stage::Fragment && type == editor_.uint_type()) {
      editor_.decorate(variable, spv::Decoration::Flat);
    }
    editor_.add_input(entry_, variable);
    return {code_.value(Op::OpLoad, type, {variable}), type};
  }

  Uint as_uint(Loaded loaded) {
    if (loaded.type == editor_.uint_type()) return {&code_, loaded.value};
    return code_.uint(Op::OpBitcast, {loaded.value});
  }

  spirv::Code& code_;
  spirv::Editor& editor_;
  const spirv::Module& module_;
  const spirv::EntryPoint& entry_;
};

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
