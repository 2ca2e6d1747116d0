#include "instrument/trace/decode.h"

#include <algorithm>
#include <bit>

namespace shaderprobe {
namespace {

class Decoder {
 public:
  explicit Decoder(std::shared_ptr<const SiteTable> table)
      : steps_(std::move(table)),
        table_(steps_.table()),
        set_words_(table_.variables.size()),
        locals_(table_.scopes.size()),
        seen_in_run_(table_.records.size()),
        site_values_(table_.sites.size()),
        variable_values_(table_.variables.size()) {
    for (uint32_t index = 0; index < table_.variables.size(); ++index) {
      uint32_t scope = table_.variables[index].scope;
      if (scope == kNone) continue;
      locals_[frame_of(table_.scopes, scope)].push_back(index);
    }
  }

  DecodedSteps run(std::span<const uint32_t> words) {
    while (!words.empty() && words[0] != 0) {
      const uint32_t index = words[0] - 1;
      if (index >= table_.records.size() || table_.records[index].words >= words.size()) break;
      const auto values = words.subspan(1, table_.records[index].words);
      reach(table_.records[index].frame);
      add(index, values);
      words = words.subspan(1 + values.size());
    }
    steps_.shrink();
    return {std::move(steps_), !words.empty() && words[0] != 0};
  }

 private:
  struct Frame {
    uint32_t scope;
    Location line;
    uint32_t run = 0;  ///< Numbers the stay on `line`.
  };

  /// Leaves and enters frames until `scope` is the innermost.
  void reach(uint32_t scope) {
    if (stack_.empty() ? scope == kNone : stack_.back().scope == scope) return;
    std::vector<uint32_t> to_enter;
    auto kept = stack_.end();
    for (uint32_t frame = scope; frame != kNone;) {
      kept = std::ranges::find(stack_, frame, &Frame::scope);
      if (kept != stack_.end()) break;
      to_enter.push_back(frame);
      const uint32_t parent = table_.scopes[frame].parent;
      frame = parent == kNone ? kNone : frame_of(table_.scopes, parent);
    }
    // A function that is not on the stack was called during a pause, from we know not where.
    size_t depth = scope == kNone ? 0 : std::min<size_t>(stack_.size(), 1);
    if (kept != stack_.end()) depth = kept - stack_.begin() + 1;
    while (stack_.size() > depth) add(table_.scope_records[stack_.back().scope] + 1, {});
    for (auto frame = to_enter.rbegin(); frame != to_enter.rend(); ++frame) {
      add(table_.scope_records[*frame], {});
    }
  }

  /// A line that spans blocks is one step, unless control comes back to a block: that is a loop.
  bool continues_line(uint32_t record, const Site& first) const {
    return first.kind == StepKind::Line && !stack_.empty() &&
           stack_.back().line == first.location && seen_in_run_[record] != stack_.back().run;
  }

  void add(uint32_t index, std::span<const uint32_t> values) {
    const Record& record = table_.records[index];
    const auto sites = std::span(table_.sites).subspan(record.first_site, record.site_count);
    const bool skip = continues_line(index, sites[0]);
    uint32_t step = steps_.size();
    steps_.append(index, values, skip);
    if (skip) seen_in_run_[index] = stack_.back().run;
    for (const Site& site : sites.subspan(skip ? 1 : 0)) {
      if (site.kind == StepKind::Line && !stack_.empty()) {
        stack_.back().line = site.location;
        stack_.back().run = ++runs_;
        if (&site == sites.data()) seen_in_run_[index] = runs_;
      }
      follow(site);
      const uint32_t* value =
          site.type != kNone ? values.data() + site.offset + site.value_offset() : nullptr;
      if (value != nullptr && !site.formulas.empty()) work_out(step, site, value);
      site_values_[&site - table_.sites.data()] = value;
      if (site.variable != kNone) {
        variable_values_[site.variable] = site.is_whole ? value : nullptr;
        track(step, site, values);
      }
      ++step;
    }
  }

  void work_out(uint32_t step, const Site& site, const uint32_t* recorded) {
    const TermValues values = [this](const FormulaTerm& term) -> std::optional<uint32_t> {
      const bool is_variable = term.kind == FormulaTerm::Kind::Variable;
      const uint32_t* words = (is_variable ? variable_values_ : site_values_)[term.index];
      if (words == nullptr || (is_variable && (set_words_[term.index] >> term.word & 1) == 0))
        return std::nullopt;
      return words[term.word];
    };
    Value as_written{site.type};
    for (size_t i = 0; i < site.formulas.size(); ++i) {
      const std::optional<float> result =
          unexplained_result(site.formulas[i], std::bit_cast<float>(recorded[i]), values);
      if (!result) continue;
      if (as_written.words.empty())
        as_written.words.assign(recorded, recorded + site.formulas.size());
      as_written.words[i] = std::bit_cast<uint32_t>(*result);
    }
    if (!as_written.words.empty()) steps_.mark_regrouped(step, std::move(as_written));
  }

  void follow(const Site& site) {
    if (site.kind == StepKind::Enter) {
      stack_.push_back({site.scope});
      for (const uint32_t variable : locals_[site.scope]) set_words_[variable] = 0;
    } else if (site.kind == StepKind::Exit && !stack_.empty()) {
      stack_.pop_back();
    } else if (site.kind == StepKind::Resume) {
      std::ranges::fill(set_words_, ~uint64_t{0});
      std::ranges::fill(site_values_, nullptr);
      std::ranges::fill(variable_values_, nullptr);
    } else if (site.kind == StepKind::Emit && site.name == "vertex") {
      for (size_t i = 0; i < set_words_.size(); ++i) {
        if (table_.variables[i].is_output) set_words_[i] = 0;
      }
    }
  }

  /// A whole variable is read back after a write to a part. What was never written is garbage.
  void track(uint32_t step, const Site& site, std::span<const uint32_t> values) {
    if (site.kind == StepKind::Unknown) set_words_[site.variable] = 0;
    if (site.type == kNone || !site.is_whole) return;
    const uint32_t shift = site.shifted ? values[site.offset + site.index_at.size()] : 0;
    uint64_t& set = set_words_[site.variable];
    if (shift < 64) set |= site.written << shift;
    const uint32_t words = table_.types[site.type].words;
    steps_.mark_unset(step, words >= 64 ? ~set : ~set & ((uint64_t{1} << words) - 1));
  }

  Steps steps_;
  const SiteTable& table_;
  std::vector<Frame> stack_;
  std::vector<uint64_t> set_words_;
  std::vector<std::vector<uint32_t>> locals_;
  std::vector<uint32_t> seen_in_run_;
  /// The words of each one's latest value, or null.
  std::vector<const uint32_t*> site_values_, variable_values_;
  uint32_t runs_ = 0;
};

/// The records with their known words, and without padding. One that is damaged leaves only its
/// tag.
std::vector<uint32_t> unpacked(const SiteTable& table, std::span<const uint32_t> packed) {
  std::vector<uint32_t> words;
  words.reserve(packed.size() * 2);
  std::vector<size_t> latest(table.records.size());
  while (!packed.empty() && packed[0] != 0) {
    const uint32_t index = packed[0] - 1;
    words.push_back(packed[0]);
    if (index >= table.records.size()) break;
    const Record& record = table.records[index];
    const size_t stored = record.words - record.known.size();
    const auto has_run = [&](const KnownWord& known) {
      return known.record == kNone || known.record == index || latest[known.record] != 0;
    };
    if (stored >= packed.size() || !std::ranges::all_of(record.known, has_run)) {
      words.back() = kNone;
      break;
    }
    latest[index] = words.size();
    auto known = record.known.begin();
    for (uint32_t at = 0, next = 1; at < record.words; ++at) {
      if (known == record.known.end() || known->at != at) {
        words.push_back(packed[next++]);
        continue;
      }
      words.push_back(known->record == kNone ? known->word
                                             : words[latest[known->record] + known->word]);
      ++known;
    }
    const size_t padded = (stored / table.alignment + 1) * table.alignment;
    packed = packed.subspan(std::min(padded, packed.size()));
  }
  return words;
}

}  // namespace

DecodedSteps decode_steps(std::shared_ptr<const SiteTable> table,
                          std::span<const uint32_t> records) {
  const std::vector<uint32_t> words = unpacked(*table, records);
  return Decoder(std::move(table)).run(words);
}

}  // namespace shaderprobe
