#include <unistd.h>

#include <QApplication>
#include <QFontDatabase>
#include <QStandardPaths>
#include <clocale>
#include <nlohmann/json.hpp>

#include "qt_extension/app/host_link.h"
#include "qt_extension/views/png.h"
#include "replay/cli/ui_command.h"

namespace shaderprobe::ui {
namespace {

/// Qt aborts where it finds no display.
void choose_platform(const cli::UiCommand& command) {
  if (os::environment("QT_QPA_PLATFORM")) return;
  if (!command.screenshot.empty()) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // It warns of each thing that a window manager would do, and of its unused runtime folder.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
      if (type == QtCriticalMsg || type == QtFatalMsg) cli::print_diagnostic(text.toStdString());
    });
  } else if (!os::environment("DISPLAY") && !os::environment("WAYLAND_DISPLAY")) {
    throw InputError("there is no display to open the panel on; --screenshot needs none");
  }
}

/// The status that the other commands would give. Throws if a request failed.
int wait_for_results(Document& document) {
  bool replay_failed = false;
  QObject scope;
  QObject::connect(&document, &Document::failed, &scope,
                   [&](const QString&, bool in_replay) { replay_failed |= in_replay; });
  while (document.busy()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  Results results = document.results();
  results.for_each([&](ResultKind, const auto& outcome) {
    if (outcome.problem.empty()) return;
    if (replay_failed) throw ReplayError(outcome.problem);
    throw InputError(outcome.problem);
  });
  if (results.edit && !results.edit->errors.empty())
    throw CompileError("the shader", results.edit->errors);
  if (!results.trace || results.trace->no_match.empty()) return cli::kSuccess;
  cli::print_diagnostic(results.trace->no_match);
  return cli::kFinding;
}

int take_screenshot(Panel& panel, const cli::Common& common, const std::filesystem::path& path) {
  const int status = wait_for_results(panel.document());
  // Layouts take a few rounds to settle.
  for (int round = 0; round < 4; ++round) QCoreApplication::processEvents();
  save_png(path, panel.grab().toImage());
  if (common.json) cli::print_json({{"format", kJsonFormat}, {"output", path}});
  return status;
}

Layout layout_of(const cli::UiCommand& command) {
  if (command.layout) return static_cast<Layout>(*command.layout);
  if (!command.compared.empty()) return Layout::Compare;
  if (!command.views.empty()) return layout_for(QString::fromStdString(command.views[0]));
  return command.metric ? Layout::Profile : Layout::Pixel;
}

Choice choice_from(const cli::UiCommand& command, const cli::Common& common) {
  const auto is_shown = [&](const char* view) {
    return std::ranges::count(command.views, view) != 0;
  };
  Choice choice{.event = command.event, .metric = command.metric, .compared = command.compared};
  if (command.selection.narrows() && command.event) choice.selection = command.selection;
  if (!command.selection.stages.empty()) choice.stage = command.selection.stages.back();
  if (!command.variable.empty()) choice.overlay = variable_overlay(command.variable, {});
  choice.edits = cli::read_edits(common, command.event);
  for (const ShaderEdit& edit : choice.edits.shaders) {
    if (!edit.shader.empty())
      throw InputError("the panel's --replace takes a stage, not " + edit.shader);
  }
  if (is_shown("messages")) choice.messages = {command.event};
  if (is_shown("findings") || layout_of(command) == Layout::Findings)
    choice.check = {command.event};
  if (command.selection.is_one_pixel() && (!command.event || is_shown("why"))) {
    const Selection::Pixels& at = *command.selection.pixels;
    choice.why = {.image = {.event = command.event,
                            .layer = command.selection.layer,
                            .sample = command.selection.sample.value_or(0)},
                  .x = at.x,
                  .y = at.y};
    choice.image = choice.why->image;
    choice.pixel = {at.x, at.y};
  }
  return choice;
}

int run(cli::Context& context, const cli::UiCommand& command) {
  const cli::Common& common = context.common;
  const bool is_screenshot = !command.screenshot.empty();
  if (is_screenshot) {
    check_png_path(command.screenshot);
    cli::check_outputs(common, {command.screenshot});
  }
  std::error_code error;
  if (!common.capture.empty() && !std::filesystem::exists(common.capture, error))
    throw InputError("cannot read " + common.capture.string() + ": No such file or directory");
  PanelOptions options{cli::session_options(common), command.hosted};

  choose_platform(command);
#if QT_VERSION_MAJOR < 6
  QApplication::setAttribute(Qt::AA_EnableHighDpiScaling);
  QApplication::setAttribute(Qt::AA_UseHighDpiPixmaps);
#endif
  int count = 1;
  std::string name = "shaderprobe";
  std::array<char*, 2> arguments = {name.data(), nullptr};
  const QApplication application(count, arguments.data());
  // Qt takes the user's, in which SPIRV-Cross and JSON might meet decimal commas.
  std::setlocale(LC_NUMERIC, "C");
  // A release brings fonts, for a machine that has none.
  for (const auto& font :
       std::filesystem::directory_iterator(os::private_directory() / "fonts", error))
    QFontDatabase::addApplicationFont(QString::fromStdString(font.path()));
  if (QApplication::platformName() == "offscreen") QApplication::setFont(QFont("Sans Serif", 9));
  // A screenshot is the same whatever the user has arranged.
  if (!is_screenshot)
    options.settings_file =
        QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/panel.ini";

  Panel panel(options);
  if (command.theme) panel.set_theme(static_cast<Theme>(*command.theme));
  if (command.size)
    panel.resize(static_cast<int>((*command.size)[0]), static_cast<int>((*command.size)[1]));
  panel.set_layout(layout_of(command));
  if (!common.capture.empty()) panel.document().open(common.capture, choice_from(command, common));
  if (command.hosted) {
    const HostLink link(panel, os::Descriptor(dup(STDIN_FILENO)));
    return QApplication::exec();
  }
  panel.show();
  for (const std::string& view : command.views) panel.show_view(QString::fromStdString(view));
  return is_screenshot ? take_screenshot(panel, common, command.screenshot) : QApplication::exec();
}

}  // namespace
}  // namespace shaderprobe::ui

/// `shaderprobe ui` becomes this program, with the same arguments.
int main(int count, char** arguments) {
  using namespace shaderprobe;
  std::vector<std::string> given(arguments + 1, arguments + count);
  if (given.empty() || given[0] != "ui") given.insert(given.begin(), "ui");
  const cli::CommandType type = cli::ui_command(ui::run);
  return cli::run_command_line(std::array{&type}, given);
}
