#include "replay/cli/manual.h"

#include <CLI/CLI.hpp>

namespace shaderprobe::cli {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  return command.get_options([&](const CLI::Option* option) {
    return !option->get_group().empty() && option != command.get_help_ptr();
  });
}

std::string roff(const std::string& text) {
  std::string safe = "\\&";
  for (const char letter : text)
    safe += letter == '-'    ? "\\-"
            : letter == '\\' ? "\\e"
            : letter == '\n' ? " "
                             : std::string(1, letter);
  return safe;
}

/// The words of a type such as `time|instructions`, unless it stands for something to fill in.
std::string choices_of(const CLI::Option& option) {
  std::string type = option.get_type_name();
  if (type.find('|') == std::string::npos ||
      type.find_first_not_of("abcdefghijklmnopqrstuvwxyz|-") != std::string::npos)
    return {};
  std::ranges::replace(type, '|', ' ');
  return type;
}

}  // namespace

void write_man_page(std::ostream& out, const CLI::App& app) {
  out << ".TH SHADERPROBE 1 \"\" \"shaderprobe " SHADERPROBE_VERSION "\"\n.SH NAME\n"
      << "shaderprobe \\- trace, time and check the shaders of RenderDoc captures\n"
      << ".SH SYNOPSIS\n.B shaderprobe\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\n"
      << roff(app.get_description()) << "\n.PP\n"
      << roff(app.get_footer()) << "\n.SH COMMANDS\n";
  for (const CLI::App* command : commands_of(app)) {
    out << ".SS " << command->get_name() << '\n' << roff(command->get_description()) << ".\n";
    for (const CLI::Option* option : options_of(*command)) {
      const bool has_value = option->get_items_expected_max() > 0;
      out << ".TP\n\\fB" << roff(option->get_name(option->get_positional(), true)) << "\\fR "
          << roff(has_value
                      ? option->get_type_name().substr(0, option->get_type_name().find(":FLOAT"))
                      : "")
          << '\n'
          << roff(option->get_description()) << '\n';
    }
  }
  out << ".SH SEE ALSO\nThe manual in share/doc/shaderprobe, and\n.BR qrenderdoc (1).\n";
}

void write_completion(std::ostream& out, const CLI::App& app) {
  out << R"(_shaderprobe() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=
  if ((COMP_CWORD == 1)); then
    words='--help --version)";
  for (const CLI::App* command : commands_of(app)) out << ' ' << command->get_name();
  out << "'\n  else\n    case \"${COMP_WORDS[1]} $before $word\" in\n";
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = command->get_name();
    std::string names = "--help";
    for (const CLI::Option* option : options_of(*command)) {
      if (!option->get_positional()) names += " " + option->get_name();
      if (const std::string choices = choices_of(*option); !choices.empty())
        out << "      '" << name << ' ' << (option->get_positional() ? name : option->get_name())
            << " '*) words='" << choices << "' ;;\n";
    }
    out << "      '" << name << " '*' -'*) words='" << names << "' ;;\n";
  }
  out << R"(    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _shaderprobe shaderprobe
)";
}

}  // namespace shaderprobe::cli
