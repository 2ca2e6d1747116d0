#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "instrument/check/table.h"

namespace shaderprobe::batch {

/// Settings for the shaders that its patterns match. An empty pattern matches all.
struct Rule {
  std::string capture, marker, shader, output;
  /// In percent. Where several rules match, the last that has one holds.
  std::optional<double> tolerance, time_tolerance, picture_tolerance;
  std::optional<bool> allow_findings;
  /// For the sum of all that it matches in one capture, but for the one that is per invocation.
  std::optional<double> max_instructions, max_instructions_per_invocation, max_gpu_ms, max_findings;
  uint32_t line = 0;
  /// The kinds of finding that neither fail nor count.
  std::optional<std::set<Fault>> allow;

  bool matches_capture(const std::string& capture_name) const;
  bool matches_output(const std::string& capture_name, const std::string& output_name) const;
  bool matches(const std::string& capture_name, std::string marker_path,
               const std::string& shader_name) const;
};

using Budget = std::vector<Rule>;

/// A TOML file. Throws InputError, with the line.
Budget read_budget(const std::filesystem::path& file);

}  // namespace shaderprobe::batch
