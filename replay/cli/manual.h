#pragma once

#include <iosfwd>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace shaderprobe::cli {

// Those that `--help` shows.
std::vector<const CLI::App*> listed_commands(const CLI::App& app);
std::vector<const CLI::Option*> listed_options(const CLI::App& command);

/// It comes from the declarations of the options, so that it cannot fall behind them.
void write_man_page(std::ostream& out, const CLI::App& app);

}  // namespace shaderprobe::cli
