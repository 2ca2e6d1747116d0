#pragma once

#include <iosfwd>

#include "instrument/values/value_json.h"
#include "replay/analysis/profile.h"

namespace shaderprobe {

struct ProfileTextOptions {
  size_t max_rows = 20;
  /// Also list the whole source, with each line's costs.
  bool annotate = false;
};

void write_profile_text(std::ostream& out, const ProfileResult& result,
                        const ProfileTextOptions& options);
Json profile_to_json(const ProfileResult& result);

/// Ticks of the main clock, or instructions if there is none.
double weight_of(const ProfileResult& result, const Cost& cost);

/// One line for each path of the call tree, as flamegraph.pl reads them.
void write_folded_stacks(std::ostream& out, const ProfileResult& result);
Json profile_to_speedscope(const ProfileResult& result);

}  // namespace shaderprobe
