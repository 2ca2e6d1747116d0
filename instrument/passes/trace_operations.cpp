#include "instrument/passes/trace_operations.h"

#include "instrument/passes/operation_names.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

void describe_interface(Site& site, const spirv::Module& module, const LValue& lvalue) {
  const Id block = module.pointee(module.type_of(lvalue.root));
  const auto decoration = [&](spv::Decoration which) {
    const auto own = lvalue.member ? module.decoration(block, which, *lvalue.member) : std::nullopt;
    return own || lvalue.member.value_or(0) > 0 ? own : module.decoration(lvalue.root, which);
  };
  site.interface_location = decoration(spv::Decoration::Location);
  if (const auto built_in = decoration(spv::Decoration::BuiltIn)) {
    site.built_in = built_in_name(*built_in);
  }
}

void OperationTracer::trace(Code& code, const Instruction& in) {
  const Op op = in.op();
  if (op == Op::OpLoad) return trace_load(code, in);
  const std::string name = built_in_function(module_, in);
  if (name.empty()) return;
  if (spirv::is_atomic(op)) return trace_atomic(code, in, name);
  if (op == Op::OpImageWrite) {
    recorder_.add_at(code, StepKind::Store, resource_of(in[kWriteImage]), name + "(", ")");
    recorder_.add_value(code, in[kWriteTexel], module_.type_of(in[kWriteTexel]));
    recorder_.add_operand(code, "coordinate", in[kWriteCoordinate]);
  } else if (detail_ < Detail::Everything) {
    return;
  } else if (spirv::reads_image(op)) {
    recorder_.add_at(code, StepKind::Read, resource_of(in[kReadImage]), name + "(", ")");
    recorder_.add_value(code, in.result(), in.type());
    recorder_.add_operand(code, "coordinate", in[kReadCoordinate]);
  } else {
    recorder_.add(StepKind::Result, name);
    recorder_.add_value(code, lvalues_.observed(in.result()), in.type());
  }
}

void OperationTracer::trace_launch(Code& code, const Instruction& in) {
  using Operands = std::vector<std::pair<const char*, uint32_t>>;
  static const std::map<Op, Operands> launches = {
      {Op::OpTraceRayKHR,
       {{"ray.origin", 7}, {"ray.direction", 9}, {"ray.tmin", 8}, {"ray.tmax", 10}}},
      {Op::OpExecuteCallableKHR, {{"callable.index", 1}}},
      {Op::OpEmitMeshTasksEXT,
       {{"mesh.workgroups.x", 1}, {"mesh.workgroups.y", 2}, {"mesh.workgroups.z", 3}}},
      {Op::OpSetMeshOutputsEXT, {{"mesh.vertices", 1}, {"mesh.primitives", 2}}}};
  const auto found = launches.find(in.op());
  if (found == launches.end()) return;
  for (const auto& [name, word] : found->second) {
    recorder_.add(StepKind::Store, name);
    recorder_.add_value(code, in[word], module_.type_of(in[word]));
  }
}

/// The variable that an image came from.
LValue OperationTracer::resource_of(Id image) const {
  for (int step = 0; step < 16; ++step) {
    const Instruction& in = module_.definition(image);
    if (in.op() == Op::OpLoad) return lvalues_.locate(in[kLoadPointer]);
    if (in.op() != Op::OpSampledImage && in.op() != Op::OpImage && in.op() != Op::OpCopyObject)
      break;
    image = in[kFirstOperand];
  }
  return lvalues_.locate(image);
}

void OperationTracer::trace_atomic(Code& code, const Instruction& in, const std::string& name) {
  const Id pointer = in[spirv::atomic_pointer(in)];
  const Instruction& texel = module_.definition(pointer);
  const bool is_image = texel.op() == Op::OpImageTexelPointer;
  recorder_.add_at(code, StepKind::Atomic, lvalues_.locate(is_image ? texel[kReadImage] : pointer),
                   name + "(", ")");
  if (in.op() == Op::OpAtomicStore)
    return recorder_.add_operand(code, "operand", in[kAtomicStoreValue]);
  recorder_.add_value(code, in.result(), in.type());
  recorder_.add_operand(code, "operand", in[in.op() == Op::OpAtomicCompareExchange ? 7 : 6]);
}

void OperationTracer::trace_load(Code& code, const Instruction& in) {
  const LValue lvalue = lvalues_.locate(in[kLoadPointer]);
  if (lvalue.is_indexed_copy) return trace_read(code, in[kLoadPointer], in.result());
  if (lvalue.hidden) return;
  const bool is_known = lvalues_.is_local(lvalue) || recorded_inputs_.contains(lvalue.root);
  if (is_known && recorder_.is_tracked(lvalue)) return recorder_.use(lvalue);
  if (lvalue.storage == StorageClass::Input && !is_known) {
    if (!recorder_.can_record(in.type(), lvalue.name)) return;
    describe_interface(recorder_.add_at(code, StepKind::Input, lvalue), module_, lvalue);
    return recorder_.add_value(code, in.result(), in.type());
  }
  trace_read(code, in[kLoadPointer], in.result());
}

void OperationTracer::trace_read(Code& code, Id pointer, Id value) {
  if (detail_ < Detail::Everything) return;
  LValue lvalue = lvalues_.locate(pointer);
  // An untyped pointer does not say what is read through it.
  if (lvalue.type == 0) lvalue.type = module_.type_of(value);
  if (lvalue.storage == StorageClass::UniformConstant && !holds_numbers(module_, lvalue.type))
    return;
  if (!recorder_.can_record(lvalue.type, lvalue.name)) return;
  recorder_.add_at(code, StepKind::Read, lvalue);
  recorder_.add_value(code, lvalues_.value_of(code, {lvalue, value, pointer}), lvalue.type);
}

}  // namespace shaderprobe
