#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "instrument/passes/printf_pass.h"
#include "replay/cli/arguments.h"
#include "replay/cli/command.h"
#include "replay/history/texel.h"

namespace shaderprobe::cli {

/// The kinds of option, and the groups of them that several commands share. Values arrive as text,
/// so that every bad one gets a message of ours.
class OptionKit {
 public:
  using Setter = std::function<void(const std::string&)>;

  explicit OptionKit(CLI::App& command) : command_(&command) {
    flag("--json", "Print one JSON object", common.json);
  }
  OptionKit(const OptionKit&) = delete;

  CLI::App& app() const { return *command_; }
  /// Whether it takes a running program in place of a capture.
  bool takes_program() const { return takes_program_; }

  /// `step` runs once all options are parsed.
  void then(std::function<void()> step) { steps_.push_back(std::move(step)); }
  /// `program` is what followed `--`, if --frame came before it.
  void finish(const std::optional<std::vector<std::string>>& program) {
    if (takes_program_) check_source(program);
    for (const auto& step : steps_) step();
  }

  CLI::Option* value(const std::string& name, const std::string& type, const std::string& help,
                     const Setter& set) {
    return command_->add_option_function<std::string>(name, set, help)->type_name(type);
  }

  CLI::Option* text(const std::string& name, const std::string& type, const std::string& help,
                    std::string& target) {
    return value(name, type, help, [&target](const std::string& given) { target = given; });
  }

  CLI::Option* path(const std::string& name, const std::string& help,
                    std::filesystem::path& target) {
    return value(name, "FILE", help, [name, &target](const std::string& given) {
      // As from a variable that is not set, which must not switch a gate off.
      if (given.empty())
        throw InputError(name.substr(name.find(',') + 1) + " is given an empty path");
      target = given;
    });
  }

  CLI::Option* texts(const std::string& name, const std::string& type, const std::string& help,
                     std::vector<std::string>& target) {
    return command_->add_option(name, target, help)->type_name(type)->allow_extra_args(false);
  }

  template <class Number>
  CLI::Option* number(const std::string& name, const std::string& help, Number& target,
                      uint32_t least = 0) {
    return value(name, "N", help, [name, least, &target](const std::string& given) {
      target = parse_number(name, given, least);
    });
  }

  /// `names` are in the order of the enumerators.
  template <class Enum, size_t N, class Target>
  CLI::Option* choice(const std::string& name, const std::array<std::string_view, N>& names,
                      const std::string& help, Target& target, size_t first = 0) {
    const std::string all = fmt::format("{}", fmt::join(std::span(names).subspan(first), "|"));
    return value(name, all, help, [name, all, first, &names, &target](const std::string& given) {
      const std::optional<Enum> found = enum_named<Enum>(names, given);
      if (!found || static_cast<size_t>(*found) < first)
        throw InputError(fmt::format("{} takes {}, not '{}'", name, all, given));
      const Enum chosen = *found;
      target = chosen;
    });
  }

  template <class Target>
  CLI::Option* seconds(const std::string& name, const std::string& help, Target& target) {
    const auto set = [&target](double given) {
      target = std::chrono::milliseconds(std::llround(std::ceil(given * 1000)));
    };
    return command_->add_option_function<double>(name, set, help)
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e7));
  }

  CLI::Option* flag(const std::string& name, const std::string& help, bool& target) {
    return command_->add_flag(name, target, help);
  }

  void add_worker_options() {
    const std::string group = "Replay";
    text("--renderdoc", "PATH", "The RenderDoc to replay with: a release's folder, or qrenderdoc",
         common.renderdoc)
        ->group(group);
    text("--device", "N|NAME", "The GPU to replay on, as `info` lists it", common.device)
        ->group(group);
    command_
        ->add_option("--timeout", common.timeout,
                     "The longest that a replay may go without progress; 0 for no limit (300)")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e7))
        ->group(group);
    flag("-v,--verbose", "Show each replay, and what RenderDoc and the driver print",
         common.verbose)
        ->group(group);
  }

  void add_capture_argument(const std::string& help = "A RenderDoc capture") {
    path("capture", help, common.capture)->required();
    add_worker_options();
  }

  /// A capture, or else a program to run.
  void add_capture_or_program(const std::string& help = "A RenderDoc capture") {
    path("capture", help, common.capture);
    add_worker_options();
    takes_program_ = true;
    const std::string group =
        "In place of the capture, a running program: --frame N -- PROGRAM [ARG...]";
    CLI::Option* frame =
        number("--frame", "The frame to probe, from 0", program_.frame)->group(group);
    flag("--submissions", "Count queue submissions as frames", program_.count_submissions)
        ->group(group)
        ->needs(frame);
    flag("--keep-running", "Wait for the program to end by itself", program_.keep_running)
        ->group(group)
        ->needs(frame);
  }

  void add_source_directories() {
    value("--source-dir", "DIR", "Where to look for source files that the shader names; may repeat",
          [this](const std::string& given) {
            if (!std::filesystem::is_directory(given))
              throw InputError("--source-dir " + given + " is not a folder");
            common.source_directories.emplace_back(given);
          })
        ->trigger_on_parse();
  }

  void add_selection(Selection& selection) {
    add_selectors();
    then([this, &selection] { selection = single_selection(); });
  }

  void add_selectors() {
    SelectionArguments& to = selectors;
    const std::vector<CLI::Option*> all = {
        texts("--pixel", "X,Y", "From the top left of the event's target", to.pixel),
        text("--rect", "X,Y,W,H", "A rectangle of pixels", to.rect)->excludes("--pixel"),
        texts("--thread", "X,Y,Z", "A global invocation id, or a launch id", to.thread),
        text("--workgroup", "X,Y,Z", "All threads of a workgroup", to.workgroup)
            ->excludes("--thread"),
        texts("--vertex", "I", "A gl_VertexIndex", to.vertex),
        text("--instance", "J", "A gl_InstanceIndex (the draw's first)", to.instance),
        texts("--primitive", "P", "A gl_PrimitiveID", to.primitive),
        text("--sample", "S", "One sample, where each is shaded", to.sample),
        text("--layer", "L", "One layer or view, or one z of threads", to.layer),
        text("--when", "'NAME OP NUMBER'", "Invocations in which a variable meets the condition",
             to.when),
        flag("--marked", "Invocations that the shader's own dbg_Enable... calls switch on",
             to.marked),
        texts("--stage", "STAGE", fmt::format("{}; may repeat", fmt::join(kStageNames, ", ")),
              to.stages)};
    for (CLI::Option* option : all) option->group("Selection");
    add_source_directories();
    add_replacements();
  }

  void add_replacements() {
    value("--set", "NAME=VALUE",
          "Run with this value of a uniform, push constant or specialisation constant; may repeat",
          [this](const std::string& given) { common.settings.push_back(parse_setting(given)); })
        ->trigger_on_parse();
    value("--replace", "STAGE=FILE",
          "Run this GLSL or SPIR-V in place of that stage's shader, or of one that `profile` "
          "names; may repeat",
          [this](const std::string& given) {
            auto& all = common.replacements;
            const std::string shader = all.emplace_back(parse_replacement(given)).shader;
            if (std::ranges::count(all, shader, &ReplaceArgument::shader) == 1) return;
            throw InputError(
                fmt::format("--replace names the {} {} twice", shader,
                            enum_named<Stage>(kStageNames, shader) ? "stage" : "shader"));
          })
        ->trigger_on_parse();
  }

  /// `--layer` and `--sample` are left to a selection if the command has one.
  void add_image_choice(ImageChoice& choice, const std::string& event_help,
                        bool has_selection = false) {
    number("--event", event_help, choice.event);
    text("--resource", "NAME|ID", "An image (what the event writes, or else the final image)",
         choice.resource);
    number("--mip", "One of its mips", choice.mip);
    if (has_selection) return;
    number("--layer", "One of its layers, or a slice of a 3D image", choice.layer);
    number("--sample", "One of its samples (0)", choice.sample);
  }

  void add_no_recompute(bool& may_recompute) {
    command_->add_flag_callback(
        "--no-recompute", [&may_recompute] { may_recompute = false; },
        "Record the shader's own sums and products, even if that changes its outputs");
  }

  void add_max_bytes(uint64_t& max_bytes) {
    value("--max-bytes", "SIZE", "The most that the records may take (256M)",
          [&max_bytes](const std::string& given) { max_bytes = parse_size("--max-bytes", given); });
  }

  void add_log_point(std::optional<LogPoint>& point) {
    const auto own = [&point]() -> LogPoint& { return point ? *point : point.emplace(); };
    CLI::Option* at =
        value("--at", "FILE:LINE",
              "Print variables each time that this line has run, in place of printf's messages",
              [own](const std::string& given) { own().line = parse_line("--at", given); });
    CLI::Option* names =
        value("--var", "A,B", "Those variables; may repeat", [own](const std::string& given) {
          for (std::string& name : parse_names("--var", given))
            own().variables.push_back(std::move(name));
        });
    at->needs(names);
    names->needs(at)->trigger_on_parse();
  }

  Selection single_selection() const {
    if (selectors.has_second())
      throw InputError("a selector is given twice, which only `trace --diff` allows");
    return selectors.parse();
  }

  Common common;
  SelectionArguments selectors;

 private:
  void check_source(const std::optional<std::vector<std::string>>& program) {
    if (!program && common.capture.empty())
      throw CLI::RequiredError("a capture, or `--frame N -- PROGRAM`,");
    if (!program) return;
    if (program->empty() || !common.capture.empty())
      throw InputError("--frame takes the place of the capture, and needs `-- PROGRAM` at the end");
    if (!common.replacements.empty()) throw InputError("--replace needs a capture");
    if (!common.settings.empty()) throw InputError("--set needs a capture");
    program_.arguments = *program;
    common.live = program_;
  }

  CLI::App* command_;
  std::vector<std::function<void()>> steps_;
  LiveProgram program_;
  bool takes_program_ = false;
};

/// For CommandType::declare. `Options` needs the functions `declare(kit, options)` and
/// `execute(context, options)`.
template <class Options>
Runner declared(OptionKit& kit) {
  const auto options = std::make_shared<Options>();
  declare(kit, *options);
  return [options](Context& context) { return execute(context, *options); };
}

}  // namespace shaderprobe::cli
