#pragma once

#include <filesystem>

#include "instrument/values/value_json.h"
#include "replay/analysis/check.h"
#include "replay/analysis/printf.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/ranking.h"
#include "replay/analysis/trace.h"

namespace shaderprobe {

/// What a file of results holds. Any result may be null.
struct SavedResults {
  /// Its capture, its device, and the event whose `state` there is.
  Provenance info;
  std::vector<Event> events;
  std::shared_ptr<const Json> state;
  std::shared_ptr<const Image> picture;
  std::shared_ptr<const TraceResult> trace;
  std::shared_ptr<const Heatmap> heatmap;
  std::shared_ptr<const ProfileResult> profile;
  std::shared_ptr<const Ranking> ranking;
  std::shared_ptr<const PrintfResult> messages;
  std::shared_ptr<const CheckResult> findings;
  /// Results of other kinds as JSON, by the name of their command.
  std::map<std::string, Json> others;
};

/// Writes a saved trace, whose further fields hold the other results. Throws InputError.
void save_results(const std::filesystem::path& path, const SavedResults& results);

/// Also reads what the commands write as JSON. `use` may throw what the readers of results do.
/// Throws InputError.
void load_results(const std::filesystem::path& path, const std::function<void(SavedResults)>& use);

}  // namespace shaderprobe
