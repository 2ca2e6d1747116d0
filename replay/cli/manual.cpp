#include "replay/cli/manual.h"

#include <CLI/CLI.hpp>

namespace shaderprobe::cli {
namespace {

std::string roff(const std::string& text) {
  std::string safe = "\\&";
  for (const char letter : text)
    safe += letter == '-'    ? "\\-"
            : letter == '\\' ? "\\e"
            : letter == '\n' ? " "
                             : std::string(1, letter);
  return safe;
}

}  // namespace

std::vector<const CLI::App*> listed_commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> listed_options(const CLI::App& command) {
  return command.get_options([&](const CLI::Option* option) {
    return !option->get_group().empty() && option != command.get_help_ptr();
  });
}

void write_man_page(std::ostream& out, const CLI::App& app) {
  out << ".TH SHADERPROBE 1 \"\" \"shaderprobe " SHADERPROBE_VERSION "\"\n.SH NAME\n"
      << "shaderprobe \\- trace, time and check the shaders of RenderDoc captures\n"
      << ".SH SYNOPSIS\n.B shaderprobe\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\n"
      << roff(app.get_description()) << "\n.PP\n"
      << roff(app.get_footer()) << "\n.SH COMMANDS\n";
  for (const CLI::App* command : listed_commands(app)) {
    out << ".SS " << command->get_name() << '\n' << roff(command->get_description()) << ".\n";
    for (const CLI::Option* option : listed_options(*command)) {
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

}  // namespace shaderprobe::cli
