#include "instrument/check/indices.h"

#include <utility>
#include "instrument/passes/byte_offset.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr size_t kLongestChain = 64;

/// An index is checked where it is used, not where its pointer is made: an optimiser may have moved
/// that out of the branch that guards it.
class IndexCheck {
 public:
  IndexCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
             const std::map<Id, uint32_t>& bound)
      : runtime_(runtime),
        module_(runtime.module),
        lvalues_(lvalues),
        reporter_(reporter),
        bound_(bound) {}

  void check(uint32_t position) {
    position_ = position;
    const Instruction& in = module_[position];
    const Op op = in.op();
    if (op == Op::OpLoad || op == Op::OpImageTexelPointer) check_pointer(in[kLoadPointer]);
    if (op == Op::OpStore || op == Op::OpCopyMemory) check_pointer(in[kStorePointer]);
    if (op == Op::OpCopyMemory) check_pointer(in[kCopySource]);
    if (spirv::is_atomic(op)) check_pointer(in[spirv::atomic_pointer(in)]);
    if ((op == Op::OpVectorExtractDynamic || op == Op::OpVectorInsertDynamic) && bound_.empty()) {
      const uint32_t count = module_.definition(module_.type_of(in[kFirstOperand]))[kElementCount];
      compare("a vector", in[op == Op::OpVectorExtractDynamic ? 4 : 5],
              runtime_.editor.constant(count));
    }
  }

 private:
  void check_pointer(Id pointer) {
    spirv::Words path;
    Id root = pointer;
    while (spirv::is_access_chain(module_.definition(root).op()) && path.size() < kLongestChain) {
      const std::span<const Id> indices = module_.definition(root).from(4);
      path.insert(path.begin(), indices.begin(), indices.end());
      root = module_.definition(root)[kChainBase];
    }
    Id type = module_.pointee(module_.type_of(root));
    if (const Instruction& chain = module_.definition(root); spirv::is_untyped_chain(chain.op())) {
      path.insert(path.begin(), chain.from(5).begin(), chain.from(5).end());
      type = chain[kUntypedBaseType];
      root = chain[kUntypedBase];
    }
    if (!bound_.empty())
      return bound_.contains(root) ? check_bound(pointer, path, type, bound_.at(root)) : void();
    Id outer = 0;
    for (size_t step = 0; step < path.size(); ++step) {
      const Instruction& whole = module_.definition(type);
      const std::optional<uint32_t> constant = module_.constant(path[step]);
      const bool is_struct = whole.op() == Op::OpTypeStruct;
      const std::span<const Id> before = std::span(path).first(step);
      // `a[i] += 1` uses its index twice.
      if (!is_struct &&
          checked_.emplace(root, spirv::Words(before.begin(), before.end() + 1)).second) {
        if (const Id length = length_of(root, before, outer, whole, constant))
          compare(lvalues_.locate(pointer).name, path[step], length);
      }
      outer = std::exchange(type, whole[is_struct ? size_t{2} + constant.value_or(0) : 2]);
    }
  }

  void check_bound(Id pointer, const spirv::Words& path, Id type, uint32_t bound) {
    const std::string name = lvalues_.locate(pointer).name;
    if (module_.definition(type).op() == Op::OpTypeRuntimeArray)
      return path.empty()
                 ? void()
                 : compare(name, path[0], runtime_.editor.constant(bound), FaultRule::BoundRange);
    if (module_[position_].op() != Op::OpLoad) return;
    Code code(runtime_.editor, position_ + 1);
    const std::optional<Uint> offset = byte_offset(runtime_, code, pointer);
    if (!offset) return;
    // A value with padding ends later than this.
    const Uint end = *offset + 4 * runtime_.values.words(module_[position_].type());
    const Id uint_type = runtime_.editor.uint_type();
    const std::vector<FaultReporter::Operand> operands = {
        {"offset", offset->id, uint_type},
        {"bound bytes", runtime_.editor.constant(bound), uint_type}};
    const uint32_t number = reporter_.add(position_,
                                          {.fault = Fault::OutOfBounds,
                                           .is_read = true,
                                           .operation = name,
                                           .rule = FaultRule::BoundRange},
                                          operands);
    reporter_.report_value(position_, number, !(end <= bound), operands);
  }

  /// 0 if it is not known, or if a `constant` index is surely within it.
  Id length_of(Id root, std::span<const Id> path, Id outer, const Instruction& type,
               std::optional<uint32_t> constant) {
    if (type.op() == Op::OpTypeRuntimeArray) return buffer_length(root, path, outer);
    if (type.op() != Op::OpTypeArray && type.op() != Op::OpTypeVector &&
        type.op() != Op::OpTypeMatrix)
      return 0;
    const bool is_array = type.op() == Op::OpTypeArray;
    const std::optional<uint32_t> count =
        is_array ? module_.constant(type[kElementCount]) : type[kElementCount];
    if (constant && count && *constant < *count) return 0;
    if (!is_array) return runtime_.editor.constant(type[kElementCount]);
    Code code(runtime_.editor, position_);
    return runtime_.values.index(code, type[kElementCount]).id;
  }

  /// An array of descriptors, or one that is reached by address, has no length that a shader knows.
  Id buffer_length(Id root, std::span<const Id> path, Id block) {
    const spv::StorageClass storage = storage_of(module_, root);
    if (path.empty() || path.size() > 2 || module_.definition(block).op() != Op::OpTypeStruct ||
        (storage != spv::StorageClass::Uniform && storage != spv::StorageClass::StorageBuffer)) {
      return 0;
    }
    spirv::Editor& editor = runtime_.editor;
    Code code(editor, position_);
    const uint32_t member = module_.constant(path.back()).value_or(0);
    if (module_.pointee(module_.type_of(root)) == 0) {
      if (path.size() == 2 || !module_.decoration(block, spv::Decoration::Block)) return 0;
      return code.uint(spirv::kOpUntypedArrayLength, {block, root, member}).id;
    }
    if (path.size() == 2) {
      root = code.value(Op::OpAccessChain, editor.pointer_type(storage, block), {root, path[0]});
      if (module_.has_capability(spv::Capability::ShaderNonUniform))
        editor.decorate(root, spv::Decoration::NonUniform);
    }
    return code.uint(Op::OpArrayLength, {root, member}).id;
  }

  void compare(const std::string& name, Id index, Id length, FaultRule rule = FaultRule::Plain) {
    const Id type = module_.type_of(index);
    if (runtime_.values.type(type) == kNone) return;
    Code code(runtime_.editor, position_);
    spirv::Words words;
    runtime_.values.flatten(code, index, type, words);
    spirv::Bool inside = Uint{&code, words[0]} < Uint{&code, length};
    if (words.size() > 1) inside = inside & Uint{&code, words[1]}.is(0U);
    const Id uint_type = runtime_.editor.uint_type();
    const std::vector<FaultReporter::Operand> operands = {{"index", index, type},
                                                          {"length", length, uint_type}};
    const uint32_t number = reporter_.add(
        position_, {.fault = Fault::OutOfBounds, .operation = name, .rule = rule}, operands);
    reporter_.report(number, code.select(inside, 0U, number), operands);
  }

  Runtime& runtime_;
  const spirv::Module& module_;
  const LValues& lvalues_;
  FaultReporter& reporter_;
  const std::map<Id, uint32_t>& bound_;
  uint32_t position_ = 0;
  std::set<std::pair<Id, spirv::Words>> checked_;
};

}  // namespace

void check_indices(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                   const spirv::Block& block, const std::map<Id, uint32_t>& bound) {
  IndexCheck check(runtime, lvalues, reporter, bound);
  for (uint32_t position = block.body; position < block.tail; ++position) check.check(position);
}

}  // namespace shaderprobe
