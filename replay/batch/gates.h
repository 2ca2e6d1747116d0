// The gates that judge() applies to one measured capture.
#pragma once

#include <unordered_map>

#include "replay/batch/judge.h"
#include "replay/batch/matching.h"

namespace shaderprobe::batch {

/// What the gates share: the settings that hold for an event, and the ways to report on one.
class Judging {
 public:
  Judging(Record& record, const Standards& standards);

  const Record& record;
  const Measurement& now;
  const Standards& standards;
  /// See find_causes.
  std::map<std::string, size_t> blamed;

  const std::vector<const Finding*>& findings_of(const EventRecord& event);
  /// From the last rule that matches and has it.
  template <class Value>
  Value setting(std::optional<Value> Rule::*field, const EventRecord& event,
                const ShaderRecord* shader, Value usual) const {
    for (const Rule& rule : standards.budget) {
      if (rule.*field &&
          rule.matches(record.name, event.marker, shader != nullptr ? shader->name : ""))
        usual = *(rule.*field);
    }
    return usual;
  }
  /// Whether a rule allows its kind in its shader.
  bool allows(const EventRecord& event, const Finding& finding) const {
    return setting(&Rule::allow, event, event.shader(finding.example.stage), {})
        .contains(finding.fault);
  }
  /// How many times its old count a count may be.
  double allowed_growth(const EventRecord& event, const ShaderRecord* shader) const;

  /// As in `shaderprobe profile a.rdc --event 3`. A member of an archive is unpacked first.
  std::string command(const std::string& verb, const std::string& arguments) const;
  void note(const std::string& text);
  void fail(Regression regression);
  /// What was asked for cannot be compared.
  void fail_uncompared(const std::string& text);
  /// Blames the function whose own cost grew most since `old`, or the loop that is behind that.
  void fail_cost(Regression::Kind kind, const EventRecord& event, const ShaderRecord& shader,
                 const ShaderRecord* old, const std::string& text);

 private:
  Verdict& verdict_;
  std::unordered_map<uint32_t, std::vector<const Finding*>> findings_;
  std::set<std::string> told_;
};

void gate_instructions(Judging& judging, const Measurement& old, const Matches& matches);
void gate_time(Judging& judging, const Measurement& old, const Matches& matches);
void gate_findings(Judging& judging, const Measurement& old, const Matches& matches);
/// Only notes what has changed, unless the standards gate pictures.
void gate_pictures(Judging& judging, const Comparison& comparison);
/// Returns whether the rule matches anything.
bool gate_rule(Judging& judging, const Rule& rule);

}  // namespace shaderprobe::batch
