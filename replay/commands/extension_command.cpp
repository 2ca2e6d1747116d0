// The commands that lead to the panel. None needs Qt, so the command line works without it.

#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/cli/option_kit.h"
#include "replay/cli/ui_command.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct ExtensionCommand {
  enum class Action : uint8_t { Install, Uninstall, Run };
  Action action = Action::Install;
  std::vector<std::string> arguments;
};

void declare(OptionKit& kit, ExtensionCommand& to) {
  static constexpr std::array<std::string_view, 3> kActions = {"install", "uninstall", "run"};
  kit.choice<ExtensionCommand::Action>(
         "action", kActions, "`run` starts qrenderdoc in a way that works on lavapipe", to.action)
      ->required();
  kit.app().add_option("arguments", to.arguments, "After --, qrenderdoc's arguments");
  kit.then([&to] {
    if (to.action != ExtensionCommand::Action::Run && !to.arguments.empty())
      throw InputError("only `extension run` takes further arguments");
  });
}

namespace fs = std::filesystem;

constexpr const char* kName = "shaderprobe";
constexpr const char* kAlwaysLoad = "AlwaysLoad_Extensions";

fs::path panel_program() {
  fs::path program = os::own_program().parent_path() / "shaderprobe-ui";
  if (!fs::exists(program))
    throw InputError("the panel is not installed: there is no " + program.string());
  return program;
}

fs::path qrenderdoc_folder() {
  if (const auto data = os::environment("XDG_DATA_HOME")) return fs::path(*data) / "qrenderdoc";
  const auto home = os::environment("HOME");
  if (!home) throw InputError("cannot find RenderDoc's settings: HOME is not set");
  return fs::path(*home) / ".local/share/qrenderdoc";
}

Json read_settings(const fs::path& file) {
  if (!fs::exists(file)) return {{"rdocConfigData", 1}};
  Json settings = parse_json(os::read_file(file));
  if (!settings.is_object() || !settings.value(kAlwaysLoad, Json::array()).is_array())
    throw InputError(file.string() + " does not hold RenderDoc's settings; it was left as it is");
  return settings;
}

void write_json(const fs::path& file, const Json& json) {
  os::write_atomically(file, [&](std::ostream& out) { out << dump(json, 4) << '\n'; });
}

void install(const fs::path& folder, const fs::path& settings_file) {
  const fs::path program = panel_program();
  Json settings = read_settings(settings_file);
  fs::create_directories(folder);
  for (const fs::path& file : fs::directory_iterator(os::private_directory() / "extension")) {
    os::write_atomically(folder / file.filename(),
                         [&](std::ostream& out) { out << os::read_file(file); });
  }
  write_json(folder / "program.json", {{"program", program}});
  Json& loaded = settings[kAlwaysLoad];
  if (std::count(loaded.begin(), loaded.end(), kName) != 0) return;
  loaded.push_back(kName);
  write_json(settings_file, settings);
}

/// Returns whether it was installed.
bool uninstall(const fs::path& folder, const fs::path& settings_file) {
  Json settings = read_settings(settings_file);
  if (settings.contains(kAlwaysLoad) &&
      std::erase(settings[kAlwaysLoad].get_ref<Json::array_t&>(), kName) != 0) {
    write_json(settings_file, settings);
  }
  return fs::remove_all(folder) != 0;
}

os::Launch launch_of(const std::string& program, const std::vector<std::string>& arguments) {
  os::Launch launch{arguments};
  launch.arguments.insert(launch.arguments.begin(), program);
  return launch;
}

int start_panel(Context& context, const UiCommand&) {
  os::replace_with(launch_of(panel_program(), context.common.arguments));
}

int execute(Context& context, const ExtensionCommand& command) {
  const Common& common = context.common;
  using Action = ExtensionCommand::Action;
  if (command.action == Action::Run) {
    os::Launch launch = launch_of(qrenderdoc_program(common.renderdoc), command.arguments);
    launch.environment = layer_environment("VK_LAYER_SHADERPROBE_lavapipe");
    os::replace_with(launch);
  }
  const fs::path folder = qrenderdoc_folder() / "extensions" / kName;
  const fs::path settings = qrenderdoc_folder() / "UI.config";
  std::string outcome = "Installed in " + folder.string() +
                        ". Start qrenderdoc anew, and choose Window > shaderprobe.";
  try {
    if (command.action == Action::Install) {
      install(folder, settings);
    } else {
      outcome = uninstall(folder, settings) ? "Removed " + folder.string()
                                            : "The extension is not installed.";
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot use " + error.path1().string() + ": " + error.code().message());
  }
  if (common.json) {
    print_json({{"format", kJsonFormat},
                {"folder", folder},
                {"installed", command.action == Action::Install}});
  } else {
    std::cout << printable(outcome) << '\n';
  }
  return kSuccess;
}

const Registered kExtensionCommand(210, {.name = "extension",
                                         .help = "Add the panel to RenderDoc's UI, or remove it",
                                         .serving = Serving::Never,
                                         .declare = declared<ExtensionCommand>});

const Registered kUiCommand(200, ui_command(start_panel));

}  // namespace
}  // namespace shaderprobe::cli
