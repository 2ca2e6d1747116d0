// The bytes of a frame's outputs, for a later run to tell by how much they have changed. They are
// kept in a zip file, each under its hash.
#pragma once

#include <filesystem>

#include "replay/batch/record.h"

namespace shaderprobe::batch {

/// `records` are those of `outputs`, in order. Throws InputError.
void keep_outputs(const std::filesystem::path& file, const std::vector<OutputRecord>& records,
                  const Outputs& outputs);

/// Nothing if the file is missing or damaged, or does not hold it.
std::optional<std::string> read_kept_output(const std::filesystem::path& file,
                                            const OutputRecord& record);

}  // namespace shaderprobe::batch
