#include "replay/cli/command_line.h"

#include <iostream>

#include "replay/cli/completion.h"
#include "replay/cli/manual.h"

namespace shaderprobe::cli {

CommandLine::CommandLine(CommandTypes types)
    : app_("Traces, timings and heatmaps of shaders, from RenderDoc captures replayed on your GPU.",
           "shaderprobe") {
  app_.set_version_flag("--version", "shaderprobe " SHADERPROBE_VERSION);
  app_.require_subcommand(0, 1);
  app_.footer(
      "Exit status: 0 success; 1 a finding, a difference, or no invocation matched; "
      "2 bad usage or input;\n"
      "3 the replay failed, or not all could be checked or compared.");
  for (const CommandType* type : types) {
    CLI::App* command = app_.add_subcommand(std::string(type->name), std::string(type->help));
    runners_.push_back(type->declare(kits_.emplace_back(*command)));
  }
  const auto printer = [this](void (*write)(std::ostream&, const CLI::App&)) {
    return [this, write] {
      write(std::cout, app_);
      throw CLI::Success();
    };
  };
  app_.add_flag_callback("--man", printer(write_man_page), "Print the man page");
  app_.add_flag_callback("--completion", printer(write_bash_completion),
                         "Print a completion script for Bash");
  app_.add_flag_callback("--zsh-completion", printer(write_zsh_completion), "The same for Zsh");
  app_.add_flag_callback("--fish-completion", printer(write_fish_completion), "The same for Fish");
}

std::optional<CommandLine::Parsed> CommandLine::parse(const std::vector<std::string>& arguments) {
  // What follows `--` is a program to probe if --frame comes before it.
  auto end = std::ranges::find(arguments, "--");
  const auto takes_program = [&](const OptionKit& kit) {
    return kit.takes_program() && !arguments.empty() && kit.app().get_name() == arguments[0];
  };
  const auto is_frame = [](const std::string& word) {
    return word == "--frame" || word.starts_with("--frame=");
  };
  std::optional<std::vector<std::string>> program;
  if (std::ranges::any_of(kits_, takes_program) && std::any_of(arguments.begin(), end, is_frame)) {
    program.emplace(end == arguments.end() ? end : end + 1, arguments.end());
  } else {
    end = arguments.end();
  }
  try {
    // CLI11 takes them from the back.
    app_.parse(std::vector<std::string>(std::make_reverse_iterator(end), arguments.rend()));
    for (size_t index = 0; index < kits_.size(); ++index) {
      OptionKit& kit = kits_[index];
      if (!kit.app().parsed()) continue;
      kit.common.arguments = arguments;
      kit.finish(program);
      return Parsed{kit.common, runners_[index]};
    }
  } catch (const CLI::Success&) {
    throw;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app_.get_subcommands();
    throw InputError(fmt::format("{}; see `shaderprobe {}--help`", error.what(),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  return std::nullopt;
}

int run_command_line(CommandTypes types, const std::vector<std::string>& arguments) {
  return guarded([&]() -> int {
    CommandLine line(types);
    try {
      if (const auto parsed = line.parse(arguments)) {
        OpenCaptures captures(1);
        Context context(parsed->common, std::cout, print_diagnostic, captures);
        return parsed->run(context);
      }
    } catch (const CLI::Success& done) {
      return line.app().exit(done);
    }
    std::cerr << line.app().help();
    return kBadInput;
  });
}

}  // namespace shaderprobe::cli
