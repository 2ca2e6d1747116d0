#pragma once

#include <unordered_map>

#include "instrument/passes/lvalues.h"
#include "instrument/passes/trace_stream.h"
#include "instrument/passes/word_origins.h"
#include "instrument/trace/sites.h"

namespace shaderprobe {

/// Builds the site table, and gathers the values of neighbouring sites into records.
class TraceRecorder {
 public:
  TraceRecorder(Runtime& runtime, const LValues& lvalues, TraceStream& stream, bool packs);

  /// The sites that follow belong to the instruction at `position`, or to the wrapper if kNone.
  /// Writes the pending record to `code` first if it has to end here.
  /// `scope` stands in for the instruction's own.
  void move_to(spirv::Code& code, uint32_t position, uint32_t scope = kNone);

  /// A site at the current instruction. It stays valid until the next one is added.
  Site& add(StepKind kind, std::string name = {});
  /// Gives the last site a value; `type` is the value's. Nothing happens if it cannot be recorded.
  void add_value(spirv::Code& code, spirv::Id value, spirv::Id type);
  void add_operand(spirv::Code& code, std::string name, spirv::Id value);
  /// A site with the name of a place and its indices.
  Site& add_at(spirv::Code& code, StepKind kind, const LValue& lvalue,
               const std::string& prefix = {}, const std::string& suffix = {});
  /// A site with a variable's new value. Null if it cannot be recorded.
  Site* add_write(spirv::Code& code, StepKind kind, const Write& write);
  /// A site from which on the value of the place's variable is not known.
  void add_loss(const LValue& lvalue);

  /// Notes that the next site's statement reads the place's variable.
  void use(const LValue& lvalue);
  /// Whether any site so far is about the place's variable.
  bool knows(const LValue& lvalue) const {
    return variables_.contains({lvalue.root, lvalue.variable.scope, lvalue.variable.name});
  }
  /// Whether each write records the place's whole variable.
  bool is_tracked(const LValue& lvalue);
  bool can_record(spirv::Id type, const std::string& name);

  void flush(spirv::Code& code);
  /// Flushes, and forgets which words have been recorded.
  void end_block(spirv::Code& code);
  /// Ends the pending record without writing it, and returns its tag.
  uint32_t take_tag();
  SiteTable finish();

 private:
  uint32_t variable_of(const LValue& lvalue);
  void add_whole_variable(spirv::Code& code, StepKind kind, const Write& write);
  std::optional<FormulaTerm> shown_term(spirv::Id value);
  std::vector<Formula> formulas_for(const Write& write);
  void add_words(spirv::Code& code, spirv::Id value, spirv::Id type);
  void add_word(spirv::Id word) { words_.push_back({word, {word}}); }
  void warn(const std::string& warning);
  void take_uses(Site& site);
  void add_scope_records();

  Runtime& runtime_;
  const LValues& lvalues_;
  TraceStream& stream_;
  SiteTable table_;
  std::map<std::tuple<spirv::Id, uint32_t, std::string>, uint32_t> variables_;

  /// The site at which each result is recorded as soon as it is computed.
  std::unordered_map<spirv::Id, uint32_t> result_sites_;
  uint32_t position_ = kNone;
  uint32_t frame_ = kNone;
  Record pending_;
  struct PendingWord {
    spirv::Id id;
    WordOrigin origin;
  };
  std::vector<PendingWord> words_;
  bool packs_;
  /// The record and the place in it of each word that this block has recorded.
  std::map<WordOrigin, std::pair<uint32_t, uint32_t>> recorded_;
  std::vector<uint32_t> uses_;
};

}  // namespace shaderprobe
