#pragma once

#include "replay/session/session.h"

namespace shaderprobe {

/// Another value for a uniform, a push constant or a specialisation constant.
struct Setting {
  /// See find_setting. `fragment:` or another stage may stand in front.
  std::string name;
  std::string value;
  /// It applies to this event's shaders wherever they run, or else to all that have the name.
  std::optional<uint32_t> event;
};

/// The session's replacements, with the settings added. Throws InputError.
std::vector<Replacement> with_settings(Session& session, const std::vector<Setting>& settings);

}  // namespace shaderprobe
