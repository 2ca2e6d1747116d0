#pragma once

#include <iosfwd>

namespace CLI {
class App;
}

namespace shaderprobe::cli {

// These come from the declarations of the options, so that none can fall behind them.
void write_bash_completion(std::ostream& out, const CLI::App& app);
void write_zsh_completion(std::ostream& out, const CLI::App& app);
void write_fish_completion(std::ostream& out, const CLI::App& app);

}  // namespace shaderprobe::cli
