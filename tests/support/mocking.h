#pragma once

#include "tests/support/replaying.h"

namespace shaderprobe::test {

/// The environment that puts a layer of add_mock_layer beneath a replay.
inline Environment mock_layer(const TempFolder& folder, const std::string& name) {
  const Json layer = {{"name", "VK_LAYER_TEST_" + name},
                      {"type", "GLOBAL"},
                      {"library_path", sibling_program("libshaderprobe_" + name + "_layer.so")},
                      {"api_version", "1.3.239"},
                      {"implementation_version", "1"},
                      {"description", "Plays another device"}};
  const auto manifest =
      folder.write("layers/" + name + ".json",
                   Json({{"file_format_version", "1.2.0"}, {"layer", layer}}).dump());
  return {{"VK_ADD_LAYER_PATH", manifest.parent_path()},
          {"VK_INSTANCE_LAYERS", "VK_LAYER_TEST_" + name}};
}

}  // namespace shaderprobe::test
