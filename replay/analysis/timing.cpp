#include "replay/analysis/timing.h"

namespace shaderprobe {

std::vector<std::vector<double>> plain_times(Target& target, const ShaderEvents& works,
                                             uint32_t repeats) {
  std::vector<std::vector<double>> samples(works.size());
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    const std::vector<std::optional<double>> times = target.time_plain(works);
    for (size_t i = 0; i < works.size(); ++i) {
      if (times[i]) samples[i].push_back(*times[i]);
    }
  }
  return samples;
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
