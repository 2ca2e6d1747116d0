#include <iostream>

#include "replay/cli/commands.h"

int main(int count, char** arguments) {
  using namespace shaderprobe;
  std::ios::sync_with_stdio(false);
  return cli::guarded([&] {
    const std::variant<cli::Options, int> parsed = cli::parse(count, arguments);
    const auto* options = std::get_if<cli::Options>(&parsed);
    if (options == nullptr) return std::get<int>(parsed);
    return std::visit([&](const auto& command) { return cli::run(options->common, command); },
                      options->command);
  });
}
