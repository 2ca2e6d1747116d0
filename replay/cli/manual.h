#pragma once

#include <iosfwd>

namespace CLI {
class App;
}

namespace shaderprobe::cli {

// Both come from the declarations of the options, so that neither can fall behind them.
void write_man_page(std::ostream& out, const CLI::App& app);
/// For bash, and for zsh after `bashcompinit`.
void write_completion(std::ostream& out, const CLI::App& app);

}  // namespace shaderprobe::cli
