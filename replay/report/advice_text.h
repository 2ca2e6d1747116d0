#pragma once

#include "replay/analysis/profile.h"

namespace shaderprobe {

/// As in `0.42 ms (61.0%)`, or `up to 0.42 ms (61.0%)` for a doubled part. It must be measured.
std::string saving_text(const ProfileResult& result, const Saving& saving);

inline constexpr std::string_view kSavingsNeedNotAddUp =
    "Savings need not add up to 100%: parts lie within each other, and hide each other's waits.";

/// A sentence for each thing that is known to waste the GPU's time, or that might have.
std::vector<std::string> causes_of(const ShaderProfile& shader);

/// What a change would gain, and then the causes.
void write_advice(std::ostream& out, const ProfileResult& result, const ShaderProfile& shader,
                  size_t max_rows);

/// As in `sky.frag:33`, or nothing.
std::string place_text(const Source& source, Location at);
/// The start of the line's code, for a table.
std::string excerpt(const Source& source, Location at);

}  // namespace shaderprobe
