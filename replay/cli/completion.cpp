#include "replay/cli/completion.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "replay/cli/manual.h"

namespace shaderprobe::cli {
namespace {

/// The words of a type such as `time|instructions`, unless it stands for something to fill in.
std::string choices_of(const CLI::Option& option) {
  std::string type = option.get_type_name();
  if (type.find('|') == std::string::npos ||
      type.find_first_not_of("abcdefghijklmnopqrstuvwxyz|-") != std::string::npos)
    return {};
  std::ranges::replace(type, '|', ' ');
  return type;
}

/// With a backslash before each of `special`, for use in single quotes.
std::string escaped_help(const std::string& text, std::string_view special) {
  std::string safe;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) safe += '\\';
    // Both shells take a quote between two quoted parts.
    safe += letter == '\'' ? R"('\'')" : std::string(1, letter == '\n' ? ' ' : letter);
  }
  return safe;
}

bool takes_a_value(const CLI::Option& option) {
  return option.get_items_expected_max() > 0;
}

}  // namespace

void write_bash_completion(std::ostream& out, const CLI::App& app) {
  out << R"(_shaderprobe() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=
  if ((COMP_CWORD == 1)); then
    words='--help --version)";
  for (const CLI::App* command : listed_commands(app)) out << ' ' << command->get_name();
  out << "'\n  else\n    case \"${COMP_WORDS[1]} $before $word\" in\n";
  for (const CLI::App* command : listed_commands(app)) {
    const std::string& name = command->get_name();
    std::string names = "--help";
    for (const CLI::Option* option : listed_options(*command)) {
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

void write_zsh_completion(std::ostream& out, const CLI::App& app) {
  out << "#compdef shaderprobe\n_shaderprobe() {\n  local -a commands=(\n";
  for (const CLI::App* command : listed_commands(app))
    out << "    '" << command->get_name() << ':' << escaped_help(command->get_description(), "\\")
        << "'\n";
  out << R"(  )
  if ((CURRENT == 2)); then
    _describe command commands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)";
  for (const CLI::App* command : listed_commands(app)) {
    out << "    " << command->get_name() << ") _arguments --help";
    for (const CLI::Option* option : listed_options(*command)) {
      const std::string choices = choices_of(*option);
      const std::string value = ": :" + (choices.empty() ? "_files" : "(" + choices + ")");
      if (option->get_positional()) {
        if (!choices.empty()) out << " '" << value << '\'';
        continue;
      }
      out << " \\\n      '*" << option->get_name() << '['
          << escaped_help(option->get_description(), "\\[]") << ']'
          << (takes_a_value(*option) ? value : "") << '\'';
    }
    out << " '*: :_files' ;;\n";
  }
  out << R"(  esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _shaderprobe "$@"
else
  compdef _shaderprobe shaderprobe
fi
)";
}

void write_fish_completion(std::ostream& out, const CLI::App& app) {
  for (const CLI::App* command : listed_commands(app)) {
    out << "complete -c shaderprobe -n __fish_use_subcommand -f -a " << command->get_name()
        << " -d '" << escaped_help(command->get_description(), "\\") << "'\n";
    for (const CLI::Option* option : listed_options(*command)) {
      const std::string choices = choices_of(*option);
      if (option->get_positional() && choices.empty()) continue;
      out << "complete -c shaderprobe -n '__fish_seen_subcommand_from " << command->get_name()
          << '\'';
      for (const std::string& name : option->get_snames()) out << " -s " << name;
      for (const std::string& name : option->get_lnames()) out << " -l " << name;
      if (takes_a_value(*option) && !option->get_positional()) out << " -r";
      if (!choices.empty()) out << " -f -a '" << choices << '\'';
      out << " -d '" << escaped_help(option->get_description(), "\\") << "'\n";
    }
  }
}

}  // namespace shaderprobe::cli
