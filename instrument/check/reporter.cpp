#include "instrument/check/reporter.h"

#include <algorithm>
#include <bit>

#include "instrument/passes/cells.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

FaultReporter::FaultReporter(Runtime& runtime, const CheckOptions& options,
                             const BlockFilter& filter)
    : runtime_(runtime),
      options_(options),
      filter_(filter),
      largest_(runtime.editor.private_variable(runtime.editor.uint_type())),
      reporting_(runtime.editor.private_variable(runtime.editor.bool_type())),
      marked_site_(runtime.editor.private_variable(runtime.editor.uint_type())),
      found_(runtime.editor.private_variable(runtime.editor.uint_type())),
      has_origin_(runtime.editor.private_variable(runtime.editor.bool_type())) {
  if (!runtime.needs_match() || options.step != CheckOptions::Step::Record) return;
  // Each takes 136 bytes for every invocation that the GPU can have in flight.
  constexpr int kUsualSites = 8, kMaxSites = 32;
  int sites = options.sites ? 0 : kUsualSites;
  for (const uint32_t bits : options.sites.value_or(std::vector<uint32_t>()))
    sites += std::popcount(bits);
  pending_.emplace(runtime.editor, std::clamp(sites, 1, kMaxSites));
}

void FaultReporter::begin_block(const spirv::Block* block) {
  screened_.clear();
  is_muted_ = block != nullptr && !filter_.probes(*block);
}

void FaultReporter::begin(Code& code) {
  code.store(reporting_, runtime_.in_box(code));
  code.store(marked_site_, runtime_.header(code, PART_FIELD(CheckPart, only_site)));
}

spirv::Id FaultReporter::define_end() {
  return runtime_.define_finish(
      [&](Code& code) { code.when(runtime_.matched(code), [&] { end(code); }); });
}

void FaultReporter::end(Code& code) {
  RecordBuffer& buffer = runtime_.buffer;
  const auto raise = [&](uint32_t field) { buffer.store(runtime_.header_index(code, field), 1U); };
  const Uint data = runtime_.header(code, HEADER_FIELD(data));
  if (runtime_.needs_match()) raise(PART_FIELD(CheckPart, matched));
  if (pending_) {
    pending_->for_each(code, [&](Code& own, const PendingFaults::Fault& fault, Uint count) {
      record(own, fault, count);
    });
    code.when(pending_->overflowed(code), [&] { raise(PART_FIELD(CheckPart, overflowed)); });
  }
  for (const auto& [index, variable] : bit_words_) {
    const Uint at = data + index;
    const Uint bits = code.load_uint(variable);
    code.when(bits.is_not(0U), [&] { buffer.atomic(spirv::Op::OpAtomicOr, at, bits); });
  }
  filter_.report(data + table_.bit_words());
  if (reached_ != 0) {
    const Uint reached = code.load_uint(reached_);
    code.when(reached.is_not(0U), [&] {
      buffer.atomic(spirv::Op::OpAtomicOr,
                    runtime_.header_index(code, PART_FIELD(CheckPart, reached)), reached);
    });
  }
  // NVIDIA's compiler takes a float to be finite if it sees through the test.
  Uint found = code.load_uint(found_);
  if (is_screening())
    found = found |
            code.select((runtime_.hidden_zero(code) | kInfinityBits) <= code.load_uint(largest_),
                        bit_of(Fault::Nan), 0U);
  code.when(found.is_not(0U), [&] {
    if (is_screening())
      buffer.atomic(spirv::Op::OpAtomicOr,
                    runtime_.header_index(code, PART_FIELD(CheckPart, suspected)), found);
    buffer.add_wide(runtime_.header_index(code, PART_FIELD(CheckPart, faulty)), 1U);
    if (options_.step != CheckOptions::Step::Record) return;
    const KeyOf<Uint> key = runtime_.key(code);
    with_cell(runtime_, PART_FIELD(CheckPart, mask), key.x, key.y, [&](Uint cell) {
      buffer.atomic(spirv::Op::OpAtomicIAdd, data + table_.words + cell, 1U);
    });
  });
}

std::vector<FaultReporter::Operand> FaultReporter::shown(std::vector<Operand> operands) {
  constexpr uint32_t kMaxWords = 32;
  uint32_t left = pending_ ? PendingFaults::kOperandWords : ~0U;
  std::erase_if(operands, [&](const Operand& operand) {
    const uint32_t words = operand.type == 0 ? 0 : runtime_.values.words(operand.type);
    if (words == 0 || words > std::min(kMaxWords, left)) return true;
    left -= words;
    return false;
  });
  return operands;
}

uint32_t FaultReporter::add(uint32_t position, FaultSite site,
                            const std::vector<Operand>& operands) {
  const SourceMap& map = runtime_.source;
  site.location = map.places[position].location;
  site.function = map.scopes[frame_of(map.scopes, map.places[position].scope)].name;
  site.offset = table_.words;
  table_.words += kFaultRecordWords;
  for (const Operand& operand : shown(operands)) {
    site.operands.push_back({operand.name, runtime_.values.type(operand.type)});
    table_.words += runtime_.values.words(operand.type);
  }
  if (pending_) table_.words = site.offset + kFaultRecordWords + PendingFaults::kOperandWords;
  table_.words += table_.words % 2;
  return table_.sites.emplace_back(std::move(site)).offset + 1;
}

void FaultReporter::suspect(spirv::Bool condition) const {
  suspect_if_not_finite(condition.code->select(condition, kInfinityBits, 0U));
}

void FaultReporter::suspect_if_not_finite(Uint magnitude) const {
  Code& code = *magnitude.code;
  const Uint old = code.load_uint(largest_);
  code.store(largest_, code.select(old < magnitude, magnitude, old));
}

uint32_t FaultReporter::index_of(uint32_t number) const {
  return static_cast<uint32_t>(
      std::ranges::lower_bound(table_.sites, number - 1, {}, &FaultSite::offset) -
      table_.sites.begin());
}

bool FaultReporter::wants(uint32_t number) const {
  const uint32_t index = index_of(number);
  return !is_muted_ && (!options_.sites || (options_.sites->at(index / 32) >> index % 32 & 1) != 0);
}

void FaultReporter::report_value(uint32_t position, uint32_t number, spirv::Bool happened,
                                 const std::vector<Operand>& operands) {
  report(number, happened.code->select(happened, number, 0U), operands);
  if (wants(number)) mark_value(position, number, {happened});
}

/// Sites beyond the bits share them, which can only make more of them matter.
void FaultReporter::mark_value(uint32_t position, uint32_t number,
                               const std::vector<spirv::Bool>& happened) {
  if (!options_.follows_values) return;
  FaultSite& site = table_.sites[index_of(number)];
  // NaNs, infinities and the rest have ten bits each.
  constexpr uint32_t kBits = 10;
  const uint32_t sort = std::min(static_cast<uint32_t>(site.fault), 2U);
  marked_values_.nan = (1U << kBits) - 1;
  marked_values_.infinite = marked_values_.nan << kBits;
  site.mark = 1U << (sort * kBits + marks_[sort]++ % kBits);
  TaintTracker::Marks& marks = marked_values_.results[position];
  if (marks.size() < happened.size()) marks.resize(happened.size(), marks.empty() ? 0 : marks[0]);
  for (size_t i = 0; i < marks.size(); ++i) {
    Code& code = *happened[0].code;
    marks[i] = TaintTracker::joined(
        code, std::array{marks[i], code.select(happened[i % happened.size()], site.mark, 0U).id});
  }
}

void FaultReporter::note_reached(Uint marks) {
  if (reached_ == 0) reached_ = runtime_.editor.private_variable(runtime_.editor.uint_type());
  marks.code->store(reached_, marks.code->load_uint(reached_) | marks);
}

void FaultReporter::report(uint32_t first, Uint number, const std::vector<Operand>& operands,
                           bool is_last) {
  if (is_screening()) {
    const FaultSite& site = table_.sites[index_of(first)];
    Code& code = *number.code;
    return code.store(found_, code.load_uint(found_) |
                                  code.select(number.is(0U), 0U, bit_of(site.fault, site.rule)));
  }
  if (!wants(first)) return;
  const uint32_t index = index_of(first);
  ++reports_;
  if (const FaultSite& site = table_.sites[index]; site.fault == Fault::Nan && !site.is_write)
    number.code->store(has_origin_, has_origin(*number.code) | number.is_not(0U));
  if (options_.step == CheckOptions::Step::Locate) {
    spirv::Id& word = bit_words_[index / 32];
    if (word == 0) word = runtime_.editor.private_variable(runtime_.editor.uint_type());
    return number.code->store(word, number.code->load_uint(word) |
                                        number.code->select(number.is(0U), 0U, 1U << index % 32));
  }
  spirv::Words arguments = {number.id};
  for (const Operand& operand : shown(operands))
    runtime_.values.flatten(*number.code, operand.value, operand.type, arguments);
  spirv::Id& recorder = recorders_[{arguments.size(), is_last}];
  if (recorder == 0) {
    recorder = define_function(runtime_.editor, arguments.size(),
                               [&](Code& code, const std::vector<Uint>& in) {
                                 code.when(in[0].is_not(0U) & code.load_bool(reporting_), [&] {
                                   pending_ ? pending_->add(code, in) : record(code, in, 1U);
                                   if (is_last) code.store(reporting_, code.truth(false));
                                 });
                               });
  }
  number.code->call(recorder, arguments);
}

void FaultReporter::record(Code& code, const PendingFaults::Fault& fault, Uint::Operand count) {
  RecordBuffer& buffer = runtime_.buffer;
  const Uint at = runtime_.header(code, HEADER_FIELD(data)) + fault[0] - 1U;
  const KeyOf<Uint> key = runtime_.key(code);
  buffer.add_wide(at, count);
  const Uint marked = code.load_uint(marked_site_);
  code.store(found_, code.select(marked.is(0U) | marked.is(fault[0]), 1U, code.load_uint(found_)));
  // The lowest key ranks highest, unless its parts are too large to keep apart.
  const Uint rank = ((key.z << 28U) + (key.y << 16U) + key.x) ^ ~0U;
  elect(buffer, at + offsetof(FaultRecord, election) / 4, rank, 1U, [&](Uint) {
    spirv::Words words;
    for (const Uint word : key.words()) words.push_back(word.id);
    for (size_t i = 1; i < fault.size(); ++i) words.push_back(fault[i].id);
    buffer.store_all(at + offsetof(FaultRecord, key) / 4, words);
  });
}

FaultTable FaultReporter::finish() {
  table_.source = runtime_.source.source;
  table_.types = runtime_.values.types();
  return std::move(table_);
}

uint32_t last_write_of(const Runtime& runtime, const Runtime::Entry& entry, Id output) {
  const Module& module = runtime.module;
  uint32_t found = module.function(entry.point.function)->blocks.back().terminator;
  for (const Function* function : runtime.functions) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      if (module[position].op() == Op::OpStore &&
          spirv::root_of(module, module[position][kStorePointer]) == output)
        found = position;
    }
  }
  return found;
}

}  // namespace shaderprobe
