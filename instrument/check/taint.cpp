#include "instrument/check/taint.h"

#include <algorithm>

#include "instrument/check/reporter.h"
#include "instrument/check/taint_rules.h"
#include "instrument/flow/effects.h"
#include "instrument/slice/operations.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kMostFollowedScalars = 256;

/// Of an image's formats, those with four components.
bool has_four_components(const Instruction& image_type) {
  using enum spv::ImageFormat;
  constexpr uint32_t kImageFormat = 8;
  constexpr std::array kFormats = {Rgba32f,  Rgba16f,     Rgba8,   Rgba8Snorm, Rgba16,
                                   Rgb10A2,  Rgba16Snorm, Rgba32i, Rgba16i,    Rgba8i,
                                   Rgba32ui, Rgba16ui,    Rgba8ui, Rgb10a2ui};
  return std::ranges::count(kFormats, static_cast<spv::ImageFormat>(image_type[kImageFormat])) != 0;
}

}  // namespace

bool TaintTracker::can_follow(const Runtime& runtime, Id variable) {
  const Module& module = runtime.module;
  const Op op = module.definition(variable).op();
  const StorageClass storage = spirv::storage_of(module, variable);
  const bool ends_with_outputs =
      std::ranges::all_of(runtime.entries, [](const Runtime::Entry& entry) {
        const Stage stage = entry.point.stage;
        return stage == Stage::Vertex || stage == Stage::TessEval || stage == Stage::Fragment;
      });
  const bool is_own = storage == StorageClass::Function || storage == StorageClass::Private ||
                      storage == StorageClass::Input ||
                      (storage == StorageClass::Output && ends_with_outputs);
  return (op == Op::OpVariable || op == Op::OpFunctionParameter) && is_own &&
         count_scalars(module, module.pointee(module.type_of(variable))) - 1 < kMostFollowedScalars;
}

bool TaintTracker::is_plain_float(const Module& module, Id type) {
  const Instruction& whole = module.definition(type);
  const Instruction& scalar =
      whole.op() == Op::OpTypeVector ? module.definition(whole[kElementType]) : whole;
  return scalar.op() == Op::OpTypeFloat && scalar[kScalarBits] == 32;
}

TaintTracker::TaintTracker(Runtime& runtime, Sources sources, OnSink on_sink)
    : runtime_(runtime),
      module_(runtime.module),
      sources_(std::move(sources)),
      on_sink_(std::move(on_sink)) {
  for (const auto& [variable, marks] : sources_.variables) marked_.insert(variable);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Function* function : runtime.functions) {
      for (uint32_t position = function->first; position < function->last; ++position)
        has_grown |= spread(*function, position);
    }
  }
  for (const Function* function : runtime.functions) follow(*function);
}

bool TaintTracker::may_be_marked(Id id) const {
  return marked_.contains(id) ||
         (sources_.undefined != 0 && module_.definition(id).op() == Op::OpUndef);
}

/// Returns whether it has found more that may be marked.
bool TaintTracker::spread(const Function& function, uint32_t position) {
  const Instruction& in = module_[position];
  if (module_.is_debug(in) || in.op() == Op::OpVariable || in.op() == Op::OpFunction) return false;
  const size_t known = marked_.size();
  const auto mark_memory = [&](Id pointer) {
    if (const Id root = spirv::root_of(module_, pointer); can_follow(runtime_, root))
      marked_.insert(root);
  };
  const auto holds_marks = [&](Id id) {
    return may_be_marked(id) || marked_.contains(spirv::root_of(module_, id));
  };
  if (const Function* callee =
          in.op() == Op::OpFunctionCall ? module_.function(in[kCallee]) : nullptr) {
    for (size_t i = 0; i < callee->parameters.size(); ++i) {
      const Id parameter = callee->parameters[i], argument = in[kCallFirstArgument + i];
      if (holds_marks(argument) && (scalars_of(parameter) != 0 || can_follow(runtime_, parameter)))
        marked_.insert(parameter);
      if (marked_.contains(parameter)) mark_memory(argument);
    }
    if (marked_.contains(callee->id)) marked_.insert(in.result());
    return marked_.size() != known;
  }
  const std::vector<uint32_t> operands = id_operands(module_, in).words;
  if (!sources_.results.contains(position) &&
      std::ranges::none_of(operands, [&](uint32_t at) { return holds_marks(in[at]); }))
    return false;
  if (in.op() == Op::OpReturnValue) marked_.insert(function.id);
  if (scalars_of(in.result()) != 0) marked_.insert(in.result());
  mark_memory(access_of(module_, in).written);
  return marked_.size() != known;
}

uint32_t TaintTracker::scalars_of(Id value) const {
  const uint32_t count = count_scalars(module_, module_.type_of(value));
  return count <= kMostFollowedScalars ? count : 0;
}

Id TaintTracker::joined(Code& code, std::span<const Id> marks) {
  Id all = 0;
  for (const Id each : std::set(marks.begin(), marks.end()))
    all = all == 0 ? each : (Uint{&code, all} | Uint{&code, each}).id;
  return all;
}

TaintTracker::Marks TaintTracker::marks_of(Id value) const {
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  const bool is_undefined =
      sources_.undefined != 0 && module_.definition(value).op() == Op::OpUndef;
  return Marks(scalars_of(value), is_undefined ? runtime_.editor.constant(sources_.undefined) : 0);
}

TaintTracker::Marks TaintTracker::with_source(Code& code, uint32_t position, Marks marks) const {
  const auto found = sources_.results.find(position);
  for (size_t i = 0; found != sources_.results.end() && i < marks.size(); ++i) {
    const Marks& own = found->second;
    marks[i] =
        joined(code, std::array{marks[i], own.size() == marks.size() ? own[i] : joined(code, own)});
  }
  return marks;
}

void TaintTracker::set_marks(Code& code, uint32_t position, Marks marks) {
  marks.resize(scalars_of(module_[position].result()));
  values_[module_[position].result()] = with_source(code, position, std::move(marks));
}

TaintTracker::Place TaintTracker::place_of(Code& code, Id pointer) {
  const Instruction& chain = module_.definition(pointer);
  TypedPart part{module_.pointee(chain.type())};
  if (!spirv::is_access_chain(chain.op()))
    return marked_.contains(pointer) && can_follow(runtime_, pointer)
               ? Place{pointer, 0, count_scalars(module_, part.type)}
               : Place();
  Place place =
      &module_.definition(chain[kChainBase]) < &chain ? place_of(code, chain[kChainBase]) : Place();
  if (place.root == 0) return place;
  part = {module_.pointee(module_.type_of(chain[kChainBase])), place.first};
  for (const Id index : chain.from(kChainFirstIndex)) {
    part = part_at(module_, part, module_.constant(index).value_or(0));
    if (module_.constant(index)) continue;
    const Uint shift = runtime_.values.index(code, index) * count_scalars(module_, part.type);
    place.shift = place.shift != 0 ? (shift + Uint{&code, place.shift}).id : shift.id;
  }
  return {place.root, part.offset,
          std::min(count_scalars(module_, part.type), kMostFollowedScalars), place.shift};
}

TaintTracker::Marks TaintTracker::address_marks(Id pointer) const {
  Marks marks;
  const Instruction* chain = &module_.definition(pointer);
  for (; spirv::is_access_chain(chain->op()) && &module_.definition((*chain)[kChainBase]) < chain;
       chain = &module_.definition((*chain)[kChainBase])) {
    for (const Id index : chain->from(kChainFirstIndex)) spirv::extend(marks, marks_of(index));
  }
  // An address is a value.
  spirv::extend(marks, marks_of(chain->result()));
  return marks;
}

Id TaintTracker::cell(Code& code, const Place& place, uint32_t index) {
  spirv::Editor& editor = runtime_.editor;
  auto& [array, length] = cells_[place.root];
  if (array == 0) {
    const Id type = module_.type_of(place.root);
    length =
        std::max({count_scalars(module_, type), count_scalars(module_, module_.pointee(type)), 1U});
    array = editor.private_variable(
        editor.new_type(Op::OpTypeArray, {editor.uint_type(), editor.constant(length)}));
  }
  Uint at = code.number(std::min(place.first + index, length - 1));
  // The shader's own index may be out of bounds.
  if (place.shift != 0) at = at + Uint{&code, place.shift};
  if (place.shift != 0) at = code.select(at < length, at, 0U);
  return code.value(Op::OpAccessChain,
                    editor.pointer_type(StorageClass::Private, editor.uint_type()), {array, at.id});
}

TaintTracker::Marks TaintTracker::load(Code& code, const Place& place) {
  Marks marks;
  for (uint32_t i = 0; place.root != 0 && i < place.count; ++i)
    marks.push_back(code.load_uint(cell(code, place, i)).id);
  return marks;
}

void TaintTracker::store(Code& code, const Place& place, const Marks& marks) {
  for (uint32_t i = 0; place.root != 0 && i < place.count; ++i)
    code.store(cell(code, place, i),
               i < marks.size() && marks[i] != 0 ? Uint{&code, marks[i]} : code.number(0));
}

void TaintTracker::start(Code& code, Id variable) {
  const Place place = place_of(code, variable);
  const auto found = sources_.variables.find(variable);
  Marks marks;
  for (uint32_t i = 0; found != sources_.variables.end() && i < place.count; ++i)
    marks.push_back(code.number(found->second[i % found->second.size()]).id);
  const Id type = module_.pointee(module_.type_of(variable));
  spirv::Words words;
  if (spirv::storage_of(module_, variable) == StorageClass::Input && is_plain_float(module_, type))
    runtime_.values.flatten(code, code.value(Op::OpLoad, type, {variable}), type, words);
  for (size_t i = 0; i < std::min(words.size(), marks.size()); ++i)
    marks[i] = code.select((Uint{&code, words[i]} & (runtime_.hidden_zero(code) | 0x7FFFFFFFU)) <=
                               kInfinityBits,
                           0U, Uint{&code, marks[i]})
                   .id;
  store(code, place, marks);
}

void TaintTracker::begin(Code& code) {
  for (const auto& [variable, marks] : sources_.variables) {
    if (spirv::storage_of(module_, variable) != StorageClass::Function) start(code, variable);
  }
}

TaintTracker::Marks TaintTracker::marks_of_variable(Code& code, Id variable) {
  return load(code, place_of(code, variable));
}

void TaintTracker::sink(uint32_t position, Sink kind, const Marks& marks) {
  Code code(runtime_.editor, position);
  if (const Id all = joined(code, marks)) on_sink_(position, kind, {&code, all});
}

void TaintTracker::follow(const Function& function) {
  for (const Block& block : function.blocks) {
    Code code(runtime_.editor, block.body);
    for (const Id parameter :
         &block == function.blocks.data() ? function.parameters : std::vector<Id>()) {
      if (marked_.contains(parameter) && scalars_of(parameter) != 0)
        values_[parameter] = load(code, {parameter, 0, scalars_of(parameter)});
    }
    for (uint32_t position = block.first; position < block.body; ++position) {
      const Instruction& in = module_[position];
      if (!marked_.contains(in.result())) continue;
      if (in.op() == Op::OpVariable) start(code, in.result());
      if (in.op() == Op::OpPhi)
        values_[in.result()] = load(code, {in.result(), 0, scalars_of(in.result())});
    }
    for (uint32_t position = block.body; position < block.tail; ++position) follow(position);
    const Instruction& last = module_[block.terminator];
    Code ending(runtime_.editor, block.tail);
    if (last.op() == Op::OpReturnValue && marked_.contains(function.id))
      store(ending, {function.id, 0, scalars_of(function.id)}, marks_of(last[kReturnedValue]));
    const Id condition =
        block.successors.size() > 1 ? joined(ending, marks_of(last[kBranchCondition])) : 0;
    if (condition != 0) on_sink_(block.terminator, Sink::Branch, {&ending, condition});
  }
  // Each way into a block leaves the marks for its phis.
  for (uint32_t position = function.first; position < function.last; ++position) {
    const Instruction& in = module_[position];
    for (uint32_t at = kFirstOperand;
         in.op() == Op::OpPhi && marked_.contains(in.result()) && at + 1 < in.size(); at += 2) {
      const auto from = function.block_index.find(in[at + 1]);
      if (from == function.block_index.end()) continue;
      Code code(runtime_.editor, function.blocks[from->second].tail);
      store(code, {in.result(), 0, scalars_of(in.result())}, marks_of(in[at]));
    }
  }
}

void TaintTracker::follow(uint32_t position) {
  const Instruction& in = module_[position];
  const Op op = in.op();
  if (module_.is_debug(in) || op == Op::OpUndef || spirv::is_access_chain(op)) return;
  if (op == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr)
    return follow_call(position);
  if (op == Op::OpLoad || op == Op::OpStore || op == Op::OpCopyMemory)
    return follow_memory(position);
  Code code(runtime_.editor, position + 1);
  Marks operands;
  for (const uint32_t at : id_operands(module_, in).words) {
    Marks own = marks_of(in[at]);
    // Compilers fill up a texel with undefined components.
    if (op == Op::OpImageWrite && at == kWriteTexel && sources_.undefined != 0 &&
        !has_four_components(module_.definition(module_.type_of(in[kWriteImage]))))
      own.resize(std::min<size_t>(own.size(), 1));
    spirv::extend(operands, own);
  }
  if (op == Op::OpImageWrite) {
    Code before(runtime_.editor, position);
    Id all = joined(before, operands);
    if (all != 0 && sources_.dropped.contains(position))
      all = before.select({&before, sources_.dropped.at(position)}, 0U, Uint{&before, all}).id;
    return sink(position, Sink::Image, {all});
  }
  if (spirv::is_atomic(op)) {
    sink(position, Sink::Address, address_marks(in[spirv::atomic_pointer(in)]));
    return sink(position, Sink::Store, operands);
  }
  if (scalars_of(in.result()) == 0) return sink(position, Sink::Lost, operands);
  if (marked_.contains(in.result())) {
    const Access access = access_of(module_, in);
    // interpolateAt... reads an input.
    set_marks(code, position,
              access.read != 0 && !spirv::reads_image(op)
                  ? load(code, place_of(code, access.read))
                  : marks_of_result(runtime_, code, in, sources_,
                                    [&](Id value) { return marks_of(value); }));
  }
  // modf and frexp return their second result through a pointer.
  if (const Id written = access_of(module_, in).written)
    store(code, place_of(code, written), marks_of(in.result()));
}

void TaintTracker::follow_memory(uint32_t position) {
  const Instruction& in = module_[position];
  const Id read =
      in.op() == Op::OpStore ? 0 : in[in.op() == Op::OpLoad ? kLoadPointer : kCopySource];
  const Id written = in.op() == Op::OpLoad ? 0 : in[kStorePointer];
  for (const Id pointer : {read, written})
    sink(position, Sink::Address, pointer != 0 ? address_marks(pointer) : Marks());
  Code code(runtime_.editor, position + 1);
  Marks marks = read != 0 ? load(code, place_of(code, read))
                          : with_source(code, position, marks_of(in[kStoreValue]));
  if (written == 0)
    return marked_.contains(in.result()) ? set_marks(code, position, std::move(marks)) : void();
  const Id root = spirv::root_of(module_, written);
  if (can_follow(runtime_, root)) return store(code, place_of(code, written), marks);
  const StorageClass storage = spirv::storage_of(module_, written);
  const bool is_own = storage == StorageClass::Function || storage == StorageClass::Private;
  if (const Id all = joined(code, marks))
    on_sink_(position, is_own ? Sink::Lost : Sink::Store, {&code, all});
}

/// A parameter that is a pointer has marks of its own, which are copied in and out.
void TaintTracker::follow_call(uint32_t position) {
  const Instruction& in = module_[position];
  const Function& callee = module_.callee(position);
  Code before(runtime_.editor, position), after(runtime_.editor, position + 1);
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const Id parameter = callee.parameters[i], argument = in[kCallFirstArgument + i];
    if (!marked_.contains(parameter)) continue;
    if (scalars_of(parameter) != 0) {
      store(before, {parameter, 0, scalars_of(parameter)}, marks_of(argument));
      continue;
    }
    store(before, place_of(before, parameter), load(before, place_of(before, argument)));
    store(after, place_of(after, argument), load(after, place_of(after, parameter)));
  }
  if (marked_.contains(callee.id))
    set_marks(after, position, load(after, {callee.id, 0, scalars_of(callee.id)}));
}

}  // namespace shaderprobe
