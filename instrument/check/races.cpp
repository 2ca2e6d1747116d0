#include "instrument/check/races.h"

#include <algorithm>

#include "instrument/flow/effects.h"
#include "instrument/passes/built_ins.h"
#include "instrument/slice/operations.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

// A tag is the barriers so far plus 1, then a thread, and then the number of an access.
constexpr uint32_t kEpochShift = 20, kThreadShift = 10, kTenBits = 1023;
constexpr uint32_t kMostPlacesOfAnAccess = 16, kBarrierScope = 1;

/// The scalar that a pointer leads to within its variable.
Uint scalar_offset(Runtime& runtime, Code& code, Id pointer) {
  const Module& module = runtime.module;
  const Instruction& chain = module.definition(pointer);
  if (!spirv::is_access_chain(chain.op()) || &module.definition(chain[kChainBase]) >= &chain)
    return code.number(0);
  Uint offset = scalar_offset(runtime, code, chain[kChainBase]);
  TypedPart part{module.pointee(module.type_of(chain[kChainBase]))};
  for (const Id index : chain.from(kChainFirstIndex)) {
    part = part_at(module, part, module.constant(index).value_or(0));
    if (!module.constant(index))
      offset = offset + runtime.values.index(code, index) * count_scalars(module, part.type);
  }
  return offset + part.offset;
}

/// Whether a specialisation constant gives the length of an array within an element of it.
bool has_unknown_stride(const Module& module, Id type, bool is_outermost) {
  const Instruction& in = module.definition(type);
  const auto is_within = [&](Id part) {
    return &module.definition(part) < &in && has_unknown_stride(module, part, false);
  };
  if (in.op() == Op::OpTypeArray)
    return (!is_outermost && !module.constant(in[kElementCount])) || is_within(in[kElementType]);
  return in.op() == Op::OpTypeStruct && std::ranges::any_of(in.from(2), is_within);
}

}  // namespace

RaceCheck::RaceCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter)
    : runtime_(runtime),
      lvalues_(lvalues),
      reporter_(reporter),
      epoch_(runtime.editor.private_variable(runtime.editor.uint_type())),
      thread_(runtime.editor.private_variable(runtime.editor.uint_type())),
      shadow_(runtime.editor.private_variable(runtime.editor.uint_type())),
      rival_(runtime.editor.private_variable(runtime.editor.uint_type())) {
  list_accesses();
  const Module& module = runtime.module;
  for (auto& [id, variable] : variables_) {
    const Instruction& type = module.definition(module.pointee(module.type_of(id)));
    // No device has more shared memory than 64 KiB.
    constexpr uint32_t kMostScalars = 16384;
    const bool is_specialised =
        type.op() == Op::OpTypeArray && !module.constant(type[kElementCount]);
    variable.first_place = places_;
    places_ += variable.places =
        (is_specialised ? kMostScalars : count_scalars(module, type.result())) / variable.scalars;
  }
  for (uint32_t number = 0; number < accesses_.size(); ++number) probe(accesses_[number], number);
}

void RaceCheck::list_accesses() {
  const Module& module = runtime_.module;
  for (const Function* function : runtime_.functions) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      const Instruction& in = module[position];
      if (in.op() == Op::OpControlBarrier) {
        const bool is_of_a_subgroup =
            module.constant(in[kBarrierScope]) == word(spv::Scope::Subgroup);
        has_subgroup_barriers_ |= is_of_a_subgroup;
        if (!is_of_a_subgroup) Code(runtime_.editor, position).add_to(epoch_, 1U);
      }
      const Access access = access_of(module, in);
      const bool is_atomic = spirv::is_atomic(in.op());
      for (const auto& [pointer, kind] : {std::pair(is_atomic ? 0 : access.written, Kind::Write),
                                          {access.read, is_atomic ? Kind::Atomic : Kind::Read}}) {
        if (spirv::storage_of(module, pointer) != StorageClass::Workgroup) continue;
        const Id root = spirv::root_of(module, pointer);
        const uint32_t scalars = count_scalars(module, module.pointee(module.type_of(pointer)));
        if (module.definition(root).op() != Op::OpVariable ||
            scalars - 1 >= kMostPlacesOfAnAccess || accesses_.size() > kTenBits ||
            has_unknown_stride(module, module.pointee(module.type_of(root)), true)) {
          gap = "some accesses to shared memory cannot be watched for races";
          continue;
        }
        Variable& variable = variables_[root];
        variable.scalars = variable.scalars == 0 || variable.scalars == scalars ? scalars : 1;
        variable.kinds.insert(kind);
        accesses_.push_back({position, pointer, kind});
      }
    }
  }
}

/// Takes the place, the number of the access and a hash of the value. Leaves the tag of an access
/// that it races with in `rival_`.
Id RaceCheck::define_touch(Kind kind, const std::set<Kind>& others) {
  return define_function(runtime_.editor, 3, [&](Code& code, const std::vector<Uint>& in) {
    const Uint epoch = code.load_uint(epoch_) + 1U, thread = code.load_uint(thread_),
               shadow = code.load_uint(shadow_);
    const Bool is_watched = shadow.is_not(0U) & in[0].is_not(kNone);
    code.when(is_watched & !(epoch <= kMostBarriers + 1), [&] {
      runtime_.buffer.store(runtime_.header_index(code, PART_FIELD(CheckPart, barriers_cut)), 1U);
    });
    code.when(is_watched & (epoch <= kMostBarriers + 1), [&] {
      const Uint at = shadow + in[0] * kPlaceWords, now = epoch << kEpochShift;
      const auto raise = [&](uint32_t cell, Uint::Operand value) {
        return runtime_.buffer.atomic(Op::OpAtomicUMax, at + cell, value);
      };
      constexpr uint32_t kValueCells = 6, kPairCell = 8, kValueBits = (1U << kEpochShift) - 1;
      const Uint value = now | in[2] >> (32 - kEpochShift);
      if (kind == Kind::Write) raise(kValueCells, value);
      if (kind == Kind::Write) raise(kValueCells + 1, value ^ kValueBits);
      const Uint tag = now | thread << kThreadShift | in[1];
      const auto own = static_cast<uint32_t>(kind);
      const std::array before = {raise(2 * own, tag),
                                 raise(2 * own + 1, tag ^ kTenBits << kThreadShift)};
      const Uint known = code.load_uint(rival_);
      Uint rival = known;
      for (const Kind other : others) {
        if (other == kind && kind != Kind::Write) continue;
        // Threads that all write one value, as to a flag, get it in any order.
        const Bool matters = other != kind
                                 ? code.truth(true)
                                 : raise(kValueCells, 0U).is_not(value) |
                                       raise(kValueCells + 1, 0U).is_not(value ^ kValueBits);
        for (const uint32_t end : {0, 1}) {
          const Uint seen =
              (other == kind ? before[end] : raise(2 * static_cast<uint32_t>(other) + end, 0U)) ^
              (end * kTenBits << kThreadShift);
          rival = code.select(matters & (seen >> kEpochShift).is(epoch) &
                                  (seen >> kThreadShift & kTenBits).is_not(thread),
                              seen, rival);
        }
      }
      // Both accesses may see each other, and many readers may see one writer, as the order has it.
      // So a pair of instructions counts once for each place between two barriers.
      code.when(rival.is_not(known), [&] {
        const Uint other = rival & kTenBits;
        const Uint pair = now | code.select(other < in[1], other << kThreadShift | in[1],
                                            in[1] << kThreadShift | other);
        const Uint last = runtime_.buffer.atomic(Op::OpAtomicExchange, at + kPairCell, pair);
        code.store(rival_, code.select(last.is(pair), known, rival));
      });
    });
  });
}

void RaceCheck::probe(const SharedAccess& access, uint32_t number) {
  const Module& module = runtime_.module;
  const Instruction& in = module[access.position];
  const Variable& variable = variables_.at(spirv::root_of(module, access.pointer));
  Id& touch = touches_[{access.kind, variable.kinds}];
  if (touch == 0) touch = define_touch(access.kind, variable.kinds);
  Code code(runtime_.editor, access.position);
  const Uint first = scalar_offset(runtime_, code, access.pointer) / variable.scalars;
  spirv::Words written;
  if (in.op() == Op::OpStore && runtime_.values.words(module.type_of(in[kStoreValue])) != 0)
    runtime_.values.flatten(code, in[kStoreValue], module.type_of(in[kStoreValue]), written);
  Uint hash = written.empty() ? code.load_uint(thread_) * 0x9E3779B1U : code.number(0);
  for (const Id each : written)
    hash = (hash ^ Uint{&code, each} ^ Uint{&code, each} >> 16U) * 0x9E3779B1U;
  code.store(rival_, 0U);
  for (uint32_t i = 0;
       i < count_scalars(module, module.pointee(module.type_of(access.pointer))) / variable.scalars;
       ++i) {
    const Uint place = first + i;
    code.call(touch, {code.select(place < variable.places, place + variable.first_place, kNone).id,
                      code.number(number).id, hash.id});
  }
  const Uint rival = code.load_uint(rival_);
  const Id uint_type = runtime_.editor.uint_type();
  const std::vector<FaultReporter::Operand> operands = {
      {has_subgroup_barriers_ ? "other subgroup" : "other thread",
       (rival >> kThreadShift & kTenBits).id, uint_type},
      {"access", (rival & kTenBits).id, uint_type}};
  constexpr std::array kVerbs = {"write", "read", "atomic"};
  const uint32_t site = reporter_.add(access.position,
                                      {.fault = Fault::Race,
                                       .operation = lvalues_.locate(access.pointer).name,
                                       .detail = kVerbs[static_cast<size_t>(access.kind)]},
                                      operands);
  reporter_.report(site, code.select(rival.is(0U), 0U, site), operands);
}

/// With barriers among subgroups, only races between subgroups are looked for.
void RaceCheck::begin(Code& code, const Runtime::Entry& entry) {
  const KeyOf<Uint> key = runtime_.key(code);
  const auto field = [&](uint32_t at) { return runtime_.header(code, at); };
  Uint thread = code.number(0), group = code.number(0);
  for (const auto& [axis, id] : {std::pair(2U, key.z), {1U, key.y}, {0U, key.x}}) {
    const Uint size = field(PART_FIELD(CheckPart, workgroup_size) + axis);
    thread = thread * size + (id - id / size * size);
    group = group * field(PART_FIELD(CheckPart, workgroups) + axis) + id / size;
  }
  if (has_subgroup_barriers_)
    thread = BuiltIns(code, entry.point).integer(spv::BuiltIn::SubgroupId);
  code.store(thread_, thread & kTenBits);
  const Uint shadowed = group - field(PART_FIELD(CheckPart, first_shadowed));
  const Uint start =
      field(HEADER_FIELD(data)) + field(PART_FIELD(CheckPart, shadow)) + shadowed * shadow_words();
  code.store(shadow_,
             code.select(runtime_.armed(code) & (shadowed < field(PART_FIELD(CheckPart, shadowed))),
                         start, 0U));
}

}  // namespace shaderprobe
