#include <nlohmann/json.hpp>
#include "instrument/source/source_json.h"
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct SourceCommand {
  std::optional<uint32_t> event;
  std::optional<Stage> stage;
  std::string shader, file;
  std::filesystem::path output;
};

void declare(OptionKit& kit, SourceCommand& to) {
  kit.add_capture_argument();
  kit.number("--event", "A draw or dispatch", to.event);
  kit.choice<Stage>("--stage", kStageNames, "The stage of the event (its last)", to.stage)
      ->needs("--event");
  kit.text("--shader", "NAME", "In place of --event, a name that `profile` prints", to.shader)
      ->excludes("--event");
  kit.text("--file", "NAME", "One of the files that it includes (the main one)", to.file);
  kit.path("-o,--output", "Save the text, as for --replace", to.output);
  kit.add_source_directories();
}

Shader& chosen_shader(Context& context, const SourceCommand& command) {
  if (!command.event && command.shader.empty())
    throw InputError("say whose source: --event or --shader");
  Session& session = context.session();
  if (!command.event) {
    const auto [event, stage] = find_shader(session, command.shader);
    return session.shader(session.work(event), stage);
  }
  const ShaderEvent& work = session.work(*command.event);
  require_shaders(work);
  const auto& uses = work.pipeline.shaders;
  return session.shader(
      work, command.stage.value_or(std::ranges::max(uses, {}, &layer::ShaderUse::stage).stage));
}

const SourceFile& chosen_file(Shader& shader, const std::string& name) {
  const Source& source = shader.source().source;
  if (name.empty() && main_file(source) != nullptr) return *main_file(source);
  const std::string wanted = name.empty() ? shader.file_name() : name;
  for (const SourceFile& file : source.files) {
    if (!file.lines.empty() &&
        (wanted.empty() || file.name == wanted || file.name.ends_with("/" + wanted)))
      return file;
  }
  if (name.empty() && !source.files.empty()) return source.files.front();
  throw InputError("the shader has no file called " + wanted);
}

int execute(Context& context, const SourceCommand& command) {
  check_outputs(context.common, {command.output});
  Shader& shader = chosen_shader(context, command);
  const SourceMap& map = shader.source();
  const SourceFile& file = chosen_file(shader, command.file);
  if (!command.output.empty()) {
    os::write_atomically(command.output, [&](std::ostream& out) {
      for (const std::string& line : file.lines) out << line << '\n';
    });
  }
  context.warn(map.warnings);
  if (context.common.json) {
    Json json = {{"format", kJsonFormat},
                 {"kind", "source"},
                 {"name", shader.name()},
                 {"stage", name_of(shader.entry().stage)},
                 {"file", file.name}};
    json.update(source_to_json(map.source));
    context.print(json);
    return kSuccess;
  }
  if (command.output.empty()) {
    for (const std::string& line : file.lines) context.out << printable(line) << '\n';
  } else {
    context.out << printable(fmt::format("Wrote {}: the {} shader {}", command.output.string(),
                                         name_of(shader.entry().stage), shader.name()))
                << '\n';
  }
  for (const SourceFile& other : map.source.files) {
    if (&other != &file && !other.lines.empty())
      context.print_diagnostic("it also has --file " + shell_word(other.name));
  }
  return kSuccess;
}

const Registered kSourceCommand(
    60, {.name = "source",
         .help = "Show a shader's text, with the lines that traces and profiles name",
         .serving = Serving::InServer,
         .result = R"({"...": "#source", "kind": "string", "name": "string", "stage": "string",
      "file": "string"})",
         .declare = declared<SourceCommand>});

}  // namespace
}  // namespace shaderprobe::cli
