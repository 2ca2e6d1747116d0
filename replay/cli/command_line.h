#pragma once

#include <deque>

#include "replay/cli/option_kit.h"

namespace shaderprobe::cli {

/// The options of some commands. It parses one command line.
class CommandLine {
 public:
  struct Parsed {
    const Common& common;
    const Runner& run;
  };

  explicit CommandLine(CommandTypes types);

  const CLI::App& app() const { return app_; }
  const OptionKit& kit(size_t command) const { return kits_.at(command); }
  /// Nothing if no command is named. Throws InputError, and CLI::Success if help is asked for.
  std::optional<Parsed> parse(const std::vector<std::string>& arguments);

 private:
  CLI::App app_;
  std::deque<OptionKit> kits_;
  std::vector<Runner> runners_;
};

}  // namespace shaderprobe::cli
