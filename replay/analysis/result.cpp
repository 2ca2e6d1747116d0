#include "replay/analysis/result.h"

namespace shaderprobe {

Provenance Provenance::of(const Session& session, std::optional<uint32_t> event) {
  Provenance about{session.capture().filename(), session.device().name, event};
  for (const Replacement& shader : session.replacements())
    about.replaced.push_back(std::string(name_of(shader.stage)) + "=" + shader.name);
  return about;
}

void add_skipped(std::vector<Skipped>& to, const std::vector<Skipped>& more) {
  for (const Skipped& one : more) {
    const auto place = std::ranges::lower_bound(to, one.event, {}, &Skipped::event);
    if (place == to.end() || place->event != one.event) to.insert(place, one);
  }
}

std::optional<double> median(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Timing::set_times(const std::vector<double>& plain, const std::vector<double>& probed) {
  std::vector<double> ratios;
  for (size_t i = 0; i < std::min(plain.size(), probed.size()); ++i) {
    if (plain[i] > 0 && probed[i] > 0) ratios.push_back(probed[i] / plain[i]);
  }
  overhead = median(ratios);
  if (!overhead) return;
  plain_time = median(plain);
  probed_time = median(probed);
}

}  // namespace shaderprobe
