#pragma once

#include "replay/cli/command.h"

namespace shaderprobe::serve {

/// `{"commands": {NAME: {"params": SCHEMA, "result": SCHEMA}}}`, for the commands that are served.
///
/// CommandType::result is an example of the result with types in place of values: "integer",
/// "number|null", "any", or "#name" for one of the parts in schemas.cpp. A list holds the form of
/// its items. A key that ends in `?` is optional, "..." takes in a part's fields, and "*" stands
/// for further fields. Where there is no "*", a `closed` schema allows no others; later releases
/// may add some.
Json schemas_of(cli::CommandTypes types, bool closed);

}  // namespace shaderprobe::serve
