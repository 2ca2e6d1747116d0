#pragma once

#include <iosfwd>

#include "instrument/profile/table.h"
#include "instrument/values/value_json.h"

namespace shaderprobe {

/// One object: the fields of `head`, then the table, for a program that reads the sums itself.
void write_profile_table_json(std::ostream& out, const ProfileTable& table, const Json& head);

}  // namespace shaderprobe
