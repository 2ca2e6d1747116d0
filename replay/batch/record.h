// What a batch run knows of one capture. docs/batch.md gives its JSON form.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "instrument/values/value_json.h"
#include "replay/analysis/check.h"
#include "replay/compare/alteration.h"

namespace shaderprobe::batch {

struct SourceLine {
  std::string file;
  uint32_t line = 0;
};

/// A function, or a loop, which has the name of its function.
struct CodeCost {
  std::string name;
  std::optional<SourceLine> place;
  uint64_t calls = 0;
  uint64_t total_instructions = 0, self_instructions = 0;
  std::optional<uint64_t> iterations;
  std::optional<int64_t> total_ticks, self_ticks;
  /// The share of the event's time that would go with it, and how that was measured.
  std::optional<double> saving;
  std::optional<std::string> saving_method;
  /// Its total in the baseline.
  std::optional<uint64_t> before;
};

struct ShaderRecord {
  Stage stage = Stage::Fragment;
  std::string name;
  uint64_t invocations = 0, instructions = 0;
  std::vector<CodeCost> functions, loops;
};

struct EventRecord {
  struct Before {
    uint32_t id = 0;
    uint64_t instructions = 0;
    std::optional<double> gpu_ms;
  };

  uint32_t id = 0;
  std::string kind;
  /// The names of the markers around it, with `/` between them.
  std::string marker;
  std::string target;
  /// Vertices, instances and the first of each; or workgroups.
  std::vector<uint32_t> size;
  uint64_t instructions = 0;
  std::vector<ShaderRecord> shaders;
  std::optional<double> gpu_ms;
  double spread_ms = 0;
  /// Its counterpart in the baseline.
  std::optional<Before> before;

  /// Null unless it has exactly one. Rays may have several.
  const ShaderRecord* shader(Stage stage) const;
  /// The shader that stands for one of another run, or null.
  const ShaderRecord* counterpart(const ShaderRecord& other) const;
  /// Null if it has none.
  const ShaderRecord* costliest_shader() const;
  /// As in `0.42 ms (61.0%)`. Empty unless the code's saving was measured.
  std::string saving_text(const CodeCost& code) const;
};

/// What tells an output from others in another capture: see Resource.
struct ResourceUse {
  bool is_named = false;
  /// 0 if no use is known.
  uint32_t first_event = 0;
};

struct OutputRecord {
  Output output;
  std::string hash;
  /// Two replays gave the same bytes.
  bool is_stable = true;
  /// The oldest records lack this, and have only the first mip and the first 16 layers of an image.
  std::optional<ResourceUse> use;
};

struct Measurement {
  Provenance info;
  std::string driver;
  uint64_t instructions = 0;
  std::vector<OutputRecord> outputs;
  std::vector<Finding> findings;
  std::vector<EventRecord> events;
  /// The names of the kinds of finding, and of their rules, that were looked for.
  std::set<std::string> checked = {"nan", "inf", "division-by-zero", "out-of-bounds", "loop-limit"};

  size_t unmasked_findings() const {
    return std::ranges::count(findings, false, &Finding::is_masked);
  }
  bool has_checked_for(const Finding& finding) const {
    return checked.contains(std::string(kFaultNames[static_cast<size_t>(finding.fault)])) &&
           (finding.rule == FaultRule::Plain ||
            checked.contains(std::string(kFaultRuleNames[static_cast<size_t>(finding.rule)])));
  }
};

struct Regression {
  enum class Kind : uint8_t { Instructions, Total, Finding, Picture, Time, Budget, Uncompared };

  Kind kind = Kind::Instructions;
  std::optional<uint32_t> event;
  std::string marker;
  std::optional<std::string> function;
  std::optional<SourceLine> place;
  std::string text;
  /// One that shows it, if there is any.
  std::string command;
};

struct Verdict {
  /// What the baseline has of the capture.
  enum class Baseline : uint8_t { Compared, Added, Error };

  std::optional<Baseline> baseline;
  std::optional<uint64_t> instructions_before;
  std::vector<Regression> regressions;
  /// Empty unless both have a fingerprint. Those that weigh most come first.
  std::vector<DifferingEvent> causes, effects;
  std::vector<std::string> notes;
};

struct Record {
  std::string name;
  /// Of the capture, or of the archive of which it is a member.
  std::string path, member;
  /// The same as words of a shell command, since JSON cannot hold every file name.
  std::string shell_path, shell_member;
  /// A hash of the capture and of all else that the measurement depends on.
  std::string key;
  /// Nothing if there was an error.
  std::optional<Measurement> measured;
  std::string error;
  Verdict verdict;

  void set_source(const std::string& file, const std::string& member_name);
  /// It has no error, and no event that was left out or cut short.
  bool is_complete() const { return measured && measured->info.is_complete(); }
  /// Why not, in a line for each cause.
  std::vector<std::string> problems() const;
};

Json record_to_json(const Record& record);
/// Throws InputError, or nlohmann's exceptions.
Record record_from_json(const Json& json);

/// As in `event 26 (World/Sky), fbm at sky.frag:33: the fragment shader runs ...`.
std::string describe(const Regression& regression);

}  // namespace shaderprobe::batch
