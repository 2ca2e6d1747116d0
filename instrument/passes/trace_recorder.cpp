#include "instrument/passes/trace_recorder.h"

#include <algorithm>
#include <utility>

#include "instrument/passes/formulas.h"
#include "instrument/source/identifiers.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// Values wait in registers until their record is written, so records are kept short.
constexpr size_t kRecordWords = 24;
constexpr uint32_t kMaxRecordedWords = 1024;
constexpr uint32_t kMaxWholeElements = 16;

uint64_t low_bits(uint32_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

bool is_handle(Op type) {
  return type == Op::OpTypeImage || type == Op::OpTypeSampler || type == Op::OpTypeSampledImage ||
         type == Op::OpTypeAccelerationStructureKHR || type == Op::OpTypeRayQueryKHR ||
         type == Op::OpTypePointer || type == Op::OpTypeVoid;
}

}  // namespace

TraceRecorder::TraceRecorder(Runtime& runtime, const LValues& lvalues, TraceStream& stream,
                             bool packs)
    : runtime_(runtime),
      lvalues_(lvalues),
      stream_(stream),
      packs_(packs && !runtime.options.marked) {
  table_.alignment = stream.alignment();
  table_.source = runtime.source.source;
  table_.scopes = runtime.source.scopes;
  table_.warnings = runtime.source.warnings;
}

void TraceRecorder::move_to(Code& code, uint32_t position, uint32_t scope) {
  if (scope == kNone && position != kNone) scope = runtime_.source.places[position].scope;
  const uint32_t frame = scope == kNone ? kNone : frame_of(table_.scopes, scope);
  if (frame != frame_ || words_.size() >= kRecordWords) flush(code);
  position_ = position;
  frame_ = frame;
}

Site& TraceRecorder::add(StepKind kind, std::string name) {
  if (pending_.site_count++ == 0) {
    pending_.first_site = static_cast<uint32_t>(table_.sites.size());
    pending_.frame = frame_;
  }
  Site& site = table_.sites.emplace_back();
  site.kind = kind;
  site.name = std::move(name);
  site.instruction = position_;
  site.offset = static_cast<uint32_t>(words_.size());
  if (position_ != kNone) {
    site.location = runtime_.source.places[position_].location;
    site.scope = runtime_.source.places[position_].scope;
  }
  if (kind != StepKind::Line) take_uses(site);
  return site;
}

void TraceRecorder::take_uses(Site& site) {
  site.uses = std::exchange(uses_, {});
  if (table_.source.origin != SourceOrigin::Decompiled || site.uses.empty()) return;
  // The decompiler puts off a load until the statement that needs it.
  const std::vector<std::string_view> words = identifiers_in(table_.source.text(site.location));
  std::erase_if(site.uses, [&](uint32_t variable) {
    if (std::ranges::count(words, split_path(table_.variables[variable].name)[0]) != 0)
      return false;
    uses_.push_back(variable);
    return true;
  });
}

bool TraceRecorder::can_record(Id type, const std::string& name) {
  const uint32_t words = runtime_.values.words(type);
  if (words != 0 && words <= kMaxRecordedWords) return true;
  if (is_handle(runtime_.module.definition(type).op())) return false;
  warn(name + " is left out where it is " +
       (words == 0 ? "used whole: its type cannot be recorded" : "copied whole: it is too large"));
  return false;
}

void TraceRecorder::warn(const std::string& warning) {
  if (table_.warnings.size() < 32 && std::ranges::count(table_.warnings, warning) == 0)
    table_.warnings.push_back(warning);
}

void TraceRecorder::add_loss(const LValue& lvalue) {
  add(StepKind::Unknown, lvalue.variable.name).variable = variable_of(lvalue);
}

void TraceRecorder::add_words(Code& code, Id value, Id type) {
  spirv::Words words;
  runtime_.values.flatten(code, value, type, words);
  for (uint32_t i = 0; i < words.size(); ++i)
    words_.push_back({words[i], origin_of(runtime_, {value, i})});
}

void TraceRecorder::add_value(Code& code, Id value, Id type) {
  if (!can_record(type, "the value of " + table_.sites.back().name)) return;
  const Id result = position_ != kNone ? runtime_.module[position_].result() : 0;
  if (result != 0 && (value == result || value == lvalues_.observed(result)))
    result_sites_[result] = static_cast<uint32_t>(table_.sites.size() - 1);
  table_.sites.back().type = runtime_.values.type(type);
  add_words(code, value, type);
}

void TraceRecorder::add_operand(Code& code, std::string name, Id value) {
  const Id type = runtime_.module.type_of(value);
  if (runtime_.values.words(type) - 1 >= kMaxRecordedWords) return;
  table_.sites.back().operand_name = std::move(name);
  table_.sites.back().operand_type = runtime_.values.type(type);
  add_words(code, value, type);
}

Site& TraceRecorder::add_at(Code& code, StepKind kind, const LValue& lvalue,
                            const std::string& prefix, const std::string& suffix) {
  Site& site = add(kind, prefix + lvalue.name + suffix);
  for (const uint32_t at : lvalue.index_at) site.index_at.push_back(prefix.size() + at);
  for (const Id index : lvalue.indices) add_word(runtime_.values.index(code, index).id);
  return site;
}

uint32_t TraceRecorder::variable_of(const LValue& lvalue) {
  const auto [found, is_new] = variables_.try_emplace(
      {lvalue.root, lvalue.variable.scope, lvalue.variable.name}, table_.variables.size());
  if (is_new) {
    table_.variables.push_back({lvalue.variable.name, runtime_.values.type(lvalue.variable_type),
                                lvalue.variable.scope,
                                lvalue.storage == spv::StorageClass::Output});
  }
  return found->second;
}

bool TraceRecorder::is_tracked(const LValue& lvalue) {
  const TypeId id = runtime_.values.type(lvalue.variable_type);
  if (id == kNone) return false;
  const Type& type = runtime_.values.types()[id];
  return type.words <= kMaxWholeWords && type.count <= kMaxWholeElements;
}

void TraceRecorder::use(const LValue& lvalue) {
  const uint32_t variable = variable_of(lvalue);
  if (std::ranges::count(uses_, variable) == 0) uses_.push_back(variable);
}

std::optional<FormulaTerm> TraceRecorder::shown_term(Id value) {
  if (const auto site = result_sites_.find(value); site != result_sites_.end())
    return FormulaTerm{FormulaTerm::Kind::Site, site->second};
  const spirv::Module& module = runtime_.module;
  if (module.definition(value).op() != Op::OpLoad) return std::nullopt;
  // The variable must still hold what was loaded.
  for (uint32_t position = position_ - 1; module[position].result() != value; --position) {
    const Op op = module[position].op();
    const bool is_modf_or_frexp =
        op == Op::OpExtInst && !module.is_debug(module[position]) &&
        module.pointee(module.type_of(module[position][kExtSecondArgument])) != 0;
    if (op == Op::OpLabel || op == Op::OpStore || op == Op::OpCopyMemory || is_modf_or_frexp ||
        op == Op::OpFunctionCall || spirv::payload_operand(op) != 0) {
      return std::nullopt;
    }
  }
  const LValue lvalue = lvalues_.locate(module.definition(value)[kLoadPointer]);
  if (!knows(lvalue) || !is_tracked(lvalue) || !lvalue.indices.empty()) return std::nullopt;
  const TypeTable& types = runtime_.values.types();
  Part part{runtime_.values.type(lvalue.variable_type)};
  for (const Id index : lvalue.path) {
    const uint32_t constant = module.constant(index).value_or(kNone);
    if (constant >= types[part.type].part_count()) return std::nullopt;
    part = part_of(types, part, constant);
  }
  return FormulaTerm{FormulaTerm::Kind::Variable, variable_of(lvalue), part.offset};
}

std::vector<Formula> TraceRecorder::formulas_for(const Write& write) {
  if (write.value == 0 || position_ == kNone || !write.lvalue.path.empty() ||
      write.lvalue.type != runtime_.module.type_of(write.value)) {
    return {};
  }
  std::vector<Formula> formulas =
      formulas_of(runtime_.module, write.value, [this](Id value) { return shown_term(value); });
  // A plain copy can differ only from a recomputed value.
  const auto is_copy = [](const Formula& formula) { return formula.size() <= 1; };
  if (!runtime_.options.recompute && std::ranges::all_of(formulas, is_copy)) return {};
  return formulas;
}

void TraceRecorder::add_whole_variable(Code& code, StepKind kind, const Write& write) {
  const LValue& lvalue = write.lvalue;
  const TypeTable& types = runtime_.values.types();
  const auto [part, shift] = lvalues_.extent_of(code, lvalue);
  uint64_t written = low_bits(types[part.type].words) << part.offset;

  // `v.xy = p` is a store for each component, and reads better as one step.
  const uint32_t variable = variable_of(lvalue);
  if (pending_.site_count > 0 && !shift && !lvalue.path.empty()) {
    const Site& last = table_.sites.back();
    if (last.kind == kind && last.variable == variable && !last.shifted &&
        (last.written & written) == 0 &&
        last.location == runtime_.source.places[position_].location) {
      written |= last.written;
      uses_.insert(uses_.begin(), last.uses.begin(), last.uses.end());
      words_.resize(last.offset);
      table_.sites.pop_back();
      --pending_.site_count;
    }
  }
  Site& site = add(kind, lvalue.variable.name);
  site.variable = variable;
  site.is_whole = true;
  site.formulas = formulas_for(write);
  site.written = kind == StepKind::Output ? 0 : written;
  site.shifted = shift.has_value();
  if (shift) add_word(shift->id);
  const Id value = lvalue.path.empty() ? lvalues_.value_of(code, write)
                                       : code.value(Op::OpLoad, lvalue.variable_type,
                                                    {lvalues_.variable_pointer(code, lvalue)});
  add_value(code, value, lvalue.variable_type);
}

Site* TraceRecorder::add_write(Code& code, StepKind kind, const Write& write) {
  const LValue& lvalue = write.lvalue;
  if (!can_record(lvalue.type, lvalue.name)) {
    if (kind == StepKind::Value && !is_handle(runtime_.module.definition(lvalue.type).op()))
      add_loss(lvalue);
    return nullptr;
  }
  const bool is_variable = kind == StepKind::Input || lvalues_.is_local(lvalue);
  if (is_variable && is_tracked(lvalue)) {
    add_whole_variable(code, kind, write);
  } else {
    if (is_variable && kind == StepKind::Output)
      warn(lvalue.name + " is so large that parts which were never written show what the GPU held");
    add_at(code, kind, lvalue).variable = is_variable ? variable_of(lvalue) : kNone;
    add_value(code, lvalues_.value_of(code, write), lvalue.type);
  }
  return &table_.sites.back();
}

uint32_t TraceRecorder::take_tag() {
  pending_.words = static_cast<uint32_t>(words_.size());
  table_.records.push_back(std::exchange(pending_, {}));
  words_.clear();
  return static_cast<uint32_t>(table_.records.size());
}

void TraceRecorder::flush(Code& code) {
  if (pending_.site_count == 0) return;
  spirv::Words record = {0};
  for (uint32_t at = 0; at < words_.size(); ++at) {
    const auto& [id, origin] = words_[at];
    const auto [first, is_new] = recorded_.try_emplace(origin, table_.records.size(), at);
    if (packs_ && origin.value == 0) {
      pending_.known.push_back({at, kNone, origin.word});
    } else if (packs_ && !is_new) {
      pending_.known.push_back({at, first->second.first, first->second.second});
    } else {
      record.push_back(id);
    }
  }
  record[0] = runtime_.editor.constant(take_tag());
  stream_.write(code, record);
}

void TraceRecorder::end_block(Code& code) {
  flush(code);
  recorded_.clear();
}

void TraceRecorder::add_scope_records() {
  position_ = frame_ = kNone;
  uses_.clear();
  table_.scope_records.resize(table_.scopes.size(), kNone);
  for (uint32_t index = 0; index < table_.scopes.size(); ++index) {
    const Scope& scope = table_.scopes[index];
    if (scope.kind == Scope::Kind::Block) continue;
    table_.scope_records[index] = static_cast<uint32_t>(table_.records.size());
    for (const StepKind kind : {StepKind::Enter, StepKind::Exit}) {
      Site& site = add(kind, scope.name);
      site.scope = index;
      site.location = scope.location;
      take_tag();
    }
  }
}

SiteTable TraceRecorder::finish() {
  add_scope_records();
  table_.types = runtime_.values.types();
  return std::move(table_);
}

}  // namespace shaderprobe
