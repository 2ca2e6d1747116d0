#include "replay/cli/options.h"

#include <fmt/format.h>

#include "replay/cli/manual.h"
#include "replay/cli/option_kit.h"

namespace shaderprobe::cli {
namespace {

/// Declares the commands, and fills in Options as they are parsed.
class Parser : OptionKit {
 public:
  Parser()
      : OptionKit(
            "Traces, timings and heatmaps of shaders, from RenderDoc captures replayed on your "
            "GPU.") {
    app_.set_version_flag("--version", "shaderprobe " SHADERPROBE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 success; 1 a finding, a difference, or no invocation matched; 2 bad usage "
        "or "
        "input;\n"
        "3 the replay failed, or not all could be checked or compared.");
    add_info();
    add_capture();
    add_breadcrumbs();
    add_events_and_state();
    add_trace();
    add_profile();
    add_heatmap();
    add_picture();
    add_watch();
    add_printf();
    add_check();
    add_batch();
    add_merge();
    add_instrument();
    add_ui();
    add_extension();
    app_.add_flag_callback(
        "--man", [this] { print(write_man_page); }, "Print the man page");
    app_.add_flag_callback(
        "--completion", [this] { print(write_completion); }, "Print a completion script for bash");
  }

  std::variant<Options, int> parse(int count, char** arguments) {
    ui_.arguments.assign(arguments + 1, arguments + count);
    try {
      app_.parse(split_off_program({arguments, static_cast<size_t>(count)}), arguments);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw InputError(fmt::format("{}; see `shaderprobe {}--help`", error.what(),
                                   chosen.empty() ? "" : chosen[0]->get_name() + " "));
    }
    if (!app_.get_subcommands().empty()) return std::move(options_);
    std::cerr << app_.help();
    return kBadInput;
  }

 private:
  void print(void (*write)(std::ostream&, const CLI::App&)) {
    write(std::cout, app_);
    throw CLI::Success();
  }

  void add_info() {
    start("info", "Show what works on this machine, and why not", info_);
    add_worker_options();
  }

  void add_capture() {
    CaptureRequest& request = capture_.request;
    start("capture", "Capture a frame of an unchanged program", capture_);
    path("-o,--output", "The .rdc to write", request.output)->required();
    number("--frame", "The frame to capture, from 0 (0)", request.frame);
    number("--frames", "Capture this many frames, each to its own file (1)", request.frame_count,
           1);
    seconds("--after", "Capture the first frame after this time, or after SIGUSR1", request.after);
    value("--key", "KEY",
          "Capture when this key, such as F12, is pressed; also on Enter or SIGUSR1",
          [&request](const std::string& given) { request.key = given; });
    text("--renderdoc", "PATH", "The RenderDoc to capture with (the one that replays)",
         options_.common.renderdoc);
    flag("--submissions", "Count queue submissions as frames, even if the program presents",
         request.count_submissions);
    flag("--opengl", "The program uses OpenGL or OpenGL ES, not Vulkan; --frame is then from 1",
         request.is_opengl);
    text("--comments", "TEXT", "Stored in the capture", request.comments);
    flag("--keep-running", "Let the program go on after the capture", request.keep_running);
    seconds("--timeout", "The longest to wait for the frame (no limit)", request.timeout);
    command_->add_option("program", request.arguments, "After --, the program and its arguments")
        ->required();
  }

  void add_breadcrumbs() {
    BreadcrumbsCommand& to = breadcrumbs_;
    start("breadcrumbs", "Run a Vulkan program, and name the command at which its GPU hangs", to);
    number("--history", "Frames to keep (3)", to.history, 1);
    value(
        "--expand", "STATE,...", "Of finished, in-flight and not-started (in-flight)",
        [&to](const std::string& given) {
          for (const std::string& name : parse_names("--expand", given)) {
            const auto state = enum_named<size_t>(kBreadcrumbStates, name);
            if (!state)
              throw InputError("--expand takes finished|in-flight|not-started, not '" + name + "'");
            to.expanded.push_back(*state);
          }
        });
    choice<size_t>("--device-detail", kBreadcrumbDetails, "What to say of the device (brief)",
                   to.device_detail);
    choice<size_t>("--pipeline-detail", kBreadcrumbDetails, "What to say of pipelines (brief)",
                   to.pipeline_detail);
    command_
        ->add_option("--timeout", to.timeout,
                     "Report when a busy queue makes no progress for this long; 0 never (10)")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e7));
    number("--frame", "Also report when this frame has finished, from 0", to.frame);
    flag("--core", "Use core Vulkan's markers even if the device has finer ones", to.core_only);
    flag("--every-draw", "Mark the end of each draw, not of every 16th; that costs more",
         to.every_draw);
    flag("--keep-running", "Let the program go on after a report", to.keep_running);
    path("-o,--output", "Also save the report: as JSON if it ends in .json", to.output);
    command_->add_option("program", to.arguments, "After --, the program and its arguments")
        ->required();
  }

  void add_events_and_state() {
    start("events", "List a frame's events", events_);
    add_capture_or_program();
    start("state", "Show an event's shaders, targets, fixed state, resources and constants",
          state_);
    add_capture_argument();
    number("--event", "A draw or dispatch", state_.event)->required();
  }

  void add_trace() {
    TraceRequest& request = trace_.request;
    start("trace", "Show what invocations did, statement by statement", trace_, [&] {
      request.selection = trace_.diff ? selection_.parse(0) : single_selection();
      if (selection_.has_second()) trace_.second = selection_.parse(1);
    });
    add_capture_or_program("A RenderDoc capture, or a saved trace");
    path("other", "With --diff, a saved trace to compare with", trace_.other);
    number("--event", "A draw or dispatch", trace_.event);
    add_selection();
    choice<Detail>("--detail", kDetailNames, "How much to record (everything)", request.detail, 1);
    number("--limit", "The most invocations of a stage (1024)", request.limit, 1);
    add_max_bytes(request.max_bytes);
    add_no_recompute(request.may_recompute);
    flag("--diff", "Show where two invocations part: a selector given twice, or two saved traces",
         trace_.diff);
    path("-o,--output", "Save the trace as JSON, in place of printing it", trace_.output)
        ->excludes("--diff");
  }

  void add_profile() {
    ProfileRequest& request = profile_.request;
    start("profile", "Count and time an event's functions and lines, or rank the frame's events",
          profile_, [&] { request.selection = single_selection(); });
    add_capture_or_program();
    number("--event", "A draw or dispatch; without it, the whole frame is ranked", profile_.event);
    add_selection();
    value("--clock", "subgroup|device|both|none", "The clocks to time with (both)",
          [&request](const std::string& given) {
            const auto clock = enum_named<Clock>(kClockNames, given);
            if (clock) request.clocks = {*clock};
            if (given == "none") request.clocks.clear();
            if (!clock && given != "none" && given != "both") {
              throw InputError("--clock takes subgroup|device|both|none, not '" + given + "'");
            }
          });
    number("--repeats", "Timing replays for each clock (3)", request.repeats, 1);
    number("--sample-one-in", "Time one invocation in N in each repeat (by the event's size)",
           request.sample_one_in, 1);
    number("--top", "The most rows in a table (20)", profile_.text.most_rows, 1);
    flag("--lines", "List the source with each line's hits", profile_.text.annotate);
    path("--folded", "Also write folded stacks, for flame graphs", profile_.folded)
        ->needs("--event");
    path("--speedscope", "Also write JSON for speedscope", profile_.speedscope)->needs("--event");
  }

  void add_heatmap() {
    HeatmapRequest& request = heatmap_.request;
    start("heatmap", "Show the cost of each pixel, thread or vertex", heatmap_,
          [&] { request.selection = single_selection(); });
    add_capture_or_program();
    path("-o,--output", "A .png, raw sums as .exr or .npy, or .json for the panel", heatmap_.output)
        ->required();
    value("--event", "N|A-B", "One event or a range (the whole frame)",
          [&request](const std::string& given) {
            const std::vector<uint32_t> ends =
                parse_numbers("--event", given, 1, 2, "N or A-B", "-");
            if (ends.front() > ends.back())
              throw InputError("--event " + given + " ends before it starts");
            request.first = ends.front();
            request.last = ends.back();
          });
    choice<Metric>("--metric", kMetricNames, "What to add up (time)", request.metric);
    text("--function", "NAME", "Only this function, with what it calls", request.function);
    text("--target", "N|NAME", "The render target (the last one drawn to)", request.target);
    value("--tile", "N|WxH", "Add up this many pixels or threads in a cell (1)",
          [&request](const std::string& given) {
            const std::vector<uint32_t> size =
                parse_numbers("--tile", given, 1, 2, "N or WxH", "x,");
            request.tile = {size.front(), size.back()};
            if (std::ranges::min(size) == 0 || std::ranges::max(size) > 65536)
              throw InputError("--tile takes sizes from 1 to 65536");
          });
    flag("--by-workgroup", "One cell for each workgroup", request.by_workgroup);
    choice<Clock>("--clock", kClockNames, "The clock to time with (subgroup)", request.clock);
    number("--repeats", "Timing replays; each cell is their median (3)", request.repeats, 1);
    flag("--overlay", "Lay the PNG over the frame", heatmap_.overlay);
    command_->add_option("--opacity", heatmap_.opacity, "Of the overlay (0.65)")
        ->type_name("0..1")
        ->check(CLI::Range(0.0, 1.0));
    value("--range", "LOW,HIGH", "Of the PNG's colours (1st to 99th percentile)",
          [this](const std::string& given) { heatmap_.range = parse_range("--range", given); });
    add_selection();
  }

  void add_picture() {
    start("picture", "Save a target as it is after a draw", picture_);
    add_capture_argument();
    number("--event", "A draw", picture_.event)->required();
    path("-o,--output", "A .png, or raw values as .exr or .npy", picture_.output)->required();
    value("--target", "N|depth", "The location of a colour target (the first)",
          [this](const std::string& given) {
            picture_.target =
                given == "depth" ? Session::kDepthTarget : parse_number("--target", given);
          });
    add_replacements();
  }

  void add_watch() {
    WatchRequest& request = watch_.request;
    start("watch", "Show a variable's value in each pixel, thread or vertex", watch_,
          [&] { request.selection = single_selection(); });
    add_capture_argument();
    number("--event", "A draw or dispatch", request.event)->required();
    text("--var", "NAME", "As in color, color.a or shade::color", request.variable)->required();
    value("--line", "[FILE:]LINE", "Its value after this line last ran (its last value)",
          [&request](const std::string& given) { request.line = parse_line("--line", given); });
    path("-o,--output", "A .png, or raw values as .exr or .npy", watch_.output)->required();
    value("--range", "LOW,HIGH", "Of the PNG's colours (minimum to maximum)",
          [this](const std::string& given) { watch_.range = parse_range("--range", given); });
    add_no_recompute(request.may_recompute);
    add_selection();
  }

  void add_printf() {
    PrintfRequest& request = printf_.request;
    start("printf", "Collect what shaders print, or print their variables", printf_,
          [&] { request.selection = single_selection(); });
    add_capture_or_program();
    number("--event", "A draw or dispatch (the whole frame)", request.event);
    add_log_point(request.point);
    number("--limit", "The most messages to keep (1000000)", request.limit, 1);
    add_max_bytes(request.max_bytes);
    add_no_recompute(request.may_recompute);
    add_selection();
  }

  void add_check() {
    CheckRequest& request = check_.request;
    start("check",
          "Find where NaNs and infinities arise, bad divisions and indices, and runaway loops",
          check_, [&] { request.selection = single_selection(); });
    add_capture_or_program();
    number("--event", "A draw or dispatch (the whole frame)", request.event);
    number("--loop-limit", "Break a loop after this many passes (50000)", request.loop_limit, 1);
    path("-o,--output", "Also write a mask of the findings: a .png, .exr or .npy", check_.output)
        ->needs("--event");
    add_no_recompute(request.may_recompute);
    add_selection();
  }

  void add_standards() {
    path("-o,--output", "The folder for the results", batch_.output)->required()->type_name("DIR");
    path("--baseline", "The results of an earlier run, to compare with", batch_.baseline)
        ->type_name("DIR");
    path("--budget", "Limits and tolerances, in TOML", batch_.budget);
    value("--gate", "pictures|time",
          "Also fail on these, beside instructions and findings; may repeat",
          [this](const std::string& given) {
            for (const std::string& gate : parse_names("--gate", given)) {
              if (gate != "pictures" && gate != "time")
                throw InputError("--gate takes pictures|time, not '" + gate + "'");
              (gate == "time" ? batch_.gates_time : batch_.gates_pictures) = true;
            }
          })
        ->trigger_on_parse()
        ->needs("--baseline");
    command_
        ->add_option("--picture-tolerance", batch_.picture_tolerance,
                     "How far a channel of a pixel may be off, in percent of its range (0)")
        ->type_name("PERCENT")
        ->check(CLI::Range(0.0, 100.0));
  }

  void add_batch() {
    start("batch", "Measure and check many captures, and compare them with an earlier run", batch_);
    command_->add_option("paths", batch_.paths, "Captures, folders, and zip or tar archives")
        ->type_name("PATH")
        ->required();
    add_standards();
    number("--jobs", "Captures to replay side by side, except while one is timed (1)", batch_.jobs,
           1);
    value("--shard", "I/N", "Only every Nth capture, from the Ith; I counts from 1",
          [this](const std::string& given) {
            const std::vector<uint32_t> parts = parse_numbers("--shard", given, 2, 2, "I/N", "/");
            if (parts[0] == 0 || parts[0] > parts[1])
              throw InputError("--shard takes I/N, with I from 1 to N");
            batch_.shard = {parts[0], parts[1]};
          });
    flag("--resume", "Go on with a run that was killed, and keep its errors and timings too",
         batch_.resume);
    flag("--force", "Replay even the captures that are unchanged", batch_.force)
        ->excludes("--resume");
    flag("--no-timing", "Only count and check", batch_.untimed);
    number("--timed-events",
           "Time the functions of this many of each capture's costliest events (3)",
           batch_.timed_events);
    number("--loop-limit", "Report a loop after this many passes (50000)", batch_.loop_limit, 1);
    value("--max-size", "SIZE", "The most that a member of an archive may expand to (4G)",
          [this](const std::string& given) { batch_.max_bytes = parse_size("--max-size", given); });
    add_source_directories();
    add_worker_options();
  }

  void add_merge() {
    start("merge", "Join the results of a batch's shards", batch_,
          [this] { batch_.merges = true; });
    command_->add_option("shards", batch_.paths, "The folder of each shard")
        ->type_name("DIR")
        ->required();
    add_standards();
  }

  void add_instrument() {
    InstrumentCommand& to = instrument_;
    start("instrument", "Add probes to a SPIR-V module, and write its site table", to);
    path("module", "A SPIR-V module", to.input)->required();
    path("-o,--output", "The module to write", to.output)->required();
    text("--mode", "trace|profile|heatmap|printf|check", "The probes to add", to.mode)->required();
    value("--entry", "NAME", "Only this entry point (all)",
          [&to](const std::string& given) { to.probe.entry = given; });
    choice<Stage>("--stage", kStageNames, "Only entry points of this stage", to.probe.stage)
        ->type_name("STAGE");
    path("--sites", "The site table to write (OUTPUT.json)", to.sites);
    choice<Detail>("--detail", kDetailNames, "Of a trace (everything)", to.detail, 1);
    choice<Metric>("--metric", kMetricNames, "Of a heatmap (time)", to.metric);
    choice<Clock>("--clock", kClockNames, "Time with this clock; without it, a profile counts",
                  to.clock);
    add_log_point(to.point);
    number("--set", "The record buffer's descriptor set (7, or the first above the module's)",
           to.set);
    number("--binding", "Its binding (0)", to.probe.binding);
    flag("--by-address", "Reach it through an address in specialisation constants",
         to.probe.by_address);
    flag("--recompute", "Record sums and products from a copy of the arithmetic",
         to.probe.recompute);
    flag("--decompile", "Give a module that has no source the lines of decompiled GLSL",
         to.decompile);
    flag("--validate", "Check the module before and after with the built-in validator",
         to.validate);
    add_source_directories();
  }

  void add_ui() {
    start("ui", "Open the panel: the frame, its picture, traces and timings", ui_, [&] {
      ui_.selection = single_selection();
      if (ui_.selection.narrows() && !ui_.event) throw InputError("a selection needs --event");
      if (ui_.event && options_.common.capture.empty()) throw InputError("--event needs a capture");
    });
    path("capture", "A RenderDoc capture, or saved results", options_.common.capture);
    add_worker_options();
    number("--event", "A draw or dispatch (the last draw)", ui_.event);
    add_selection();
    choice<Metric>("--metric", kMetricNames, "Lay this heatmap over the picture", ui_.metric);
    text("--var", "NAME", "Show this variable across the picture", ui_.variable)
        ->excludes("--metric");
    texts("--show", "VIEW", "Bring a view to the front, such as timings; may repeat", ui_.views);
    choice<size_t>("--theme", kThemeNames, "The colours (as last time)", ui_.theme);
    value("--size", "WxH", "The window's size (as last time)", [this](const std::string& given) {
      const std::vector<uint32_t> size = parse_numbers("--size", given, 2, 2, "WxH", "x,");
      if (std::ranges::min(size) < 200 || std::ranges::max(size) > 8192)
        throw InputError("--size takes sizes from 200 to 8192");
      ui_.size = {size[0], size[1]};
    });
    path("--screenshot", "Wait for the results, save the window as a PNG and exit", ui_.screenshot);
    flag("--hosted", "", ui_.hosted)->group("");
  }

  void add_extension() {
    static constexpr std::array<std::string_view, 3> kActions = {"install", "uninstall", "run"};
    start("extension", "Add the panel to RenderDoc's UI, or remove it", extension_, [&] {
      if (extension_.action != ExtensionCommand::Action::Run && !extension_.arguments.empty())
        throw InputError("only `extension run` takes further arguments");
    });
    choice<ExtensionCommand::Action>("action", kActions,
                                     "`run` starts qrenderdoc in a way that works on lavapipe",
                                     extension_.action)
        ->required();
    command_->add_option("arguments", extension_.arguments, "After --, qrenderdoc's arguments");
  }

  InfoCommand info_;
  CaptureCommand capture_;
  BreadcrumbsCommand breadcrumbs_;
  EventsCommand events_;
  StateCommand state_;
  TraceCommand trace_;
  ProfileCommand profile_;
  HeatmapCommand heatmap_;
  InstrumentCommand instrument_;
  PictureCommand picture_;
  WatchCommand watch_;
  PrintfCommand printf_;
  CheckCommand check_;
  BatchCommand batch_;
  UiCommand ui_;
  ExtensionCommand extension_;
};

}  // namespace

std::variant<Options, int> parse(int count, char** arguments) {
  return Parser().parse(count, arguments);
}

}  // namespace shaderprobe::cli
