#pragma once

#include <variant>

#include "replay/analysis/check.h"
#include "replay/analysis/heatmap.h"
#include "replay/analysis/printf.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/trace.h"
#include "replay/analysis/watch.h"
#include "replay/launch/capture_program.h"
#include "replay/live/live.h"
#include "replay/report/profile_report.h"

namespace shaderprobe::cli {

enum ExitStatus : int {
  kSuccess = 0,
  kFinding = 1,
  kBadInput = 2,
  kReplayFailed = 3,
  /// A verdict was asked for, and not all could be looked at.
  kIncomplete = kReplayFailed,
};

/// What the commands that replay have in common.
struct Common {
  std::filesystem::path capture;
  std::string device;
  double timeout = 300;
  std::vector<std::filesystem::path> source_directories;
  bool json = false;
  bool verbose = false;
  std::vector<std::pair<Stage, std::filesystem::path>> replacements;
  /// In place of the capture. Its options are not filled in.
  std::optional<LiveProgram> live;
  std::string renderdoc;
};

struct InfoCommand {};

struct CaptureCommand {
  CaptureRequest request;
};

struct BreadcrumbsCommand {
  std::vector<std::string> arguments;
  std::optional<uint32_t> history;
  /// Indices into kBreadcrumbStates. Empty for the default.
  std::vector<size_t> expanded;
  /// Indices into kBreadcrumbDetails.
  std::optional<size_t> device_detail, pipeline_detail;
  /// Seconds without progress on a busy queue. 0 for no watchdog.
  std::optional<double> timeout;
  /// Report when this frame has finished, though nothing is wrong.
  std::optional<uint32_t> frame;
  bool core_only = false;
  bool every_draw = false;
  bool keep_running = false;
  std::filesystem::path output;
};
inline constexpr std::array<std::string_view, 3> kBreadcrumbStates = {"finished", "in-flight",
                                                                      "not-started"};
inline constexpr std::array<std::string_view, 3> kBreadcrumbDetails = {"none", "brief", "full"};

struct EventsCommand {};

struct StateCommand {
  uint32_t event = 0;
};

struct TraceCommand {
  std::optional<uint32_t> event;
  TraceRequest request;
  /// Each of --pixel, --thread, --vertex and --primitive may be given twice with --diff.
  std::optional<Selection> second;
  bool diff = false;
  /// A saved trace to compare with.
  std::filesystem::path other;
  std::filesystem::path output;
};

struct ProfileCommand {
  std::optional<uint32_t> event;
  ProfileRequest request;
  ProfileTextOptions text;
  std::filesystem::path folded, speedscope;
};

struct HeatmapCommand {
  HeatmapRequest request;
  std::filesystem::path output;
  bool overlay = false;
  double opacity = 0.65;
  std::optional<std::array<double, 2>> range;
};

struct PictureCommand {
  uint32_t event = 0;
  std::optional<uint32_t> target;
  std::filesystem::path output;
};

struct WatchCommand {
  WatchRequest request;
  std::filesystem::path output;
  std::optional<std::array<double, 2>> range;
};

struct PrintfCommand {
  PrintfRequest request;
};

struct CheckCommand {
  CheckRequest request;
  std::filesystem::path output;
};

struct InstrumentCommand {
  std::filesystem::path input, output, sites;
  std::string mode;
  ProbeOptions probe;
  std::optional<uint32_t> set;
  Detail detail = Detail::Everything;
  Metric metric = Metric::Time;
  /// For a profile, it asks for the module that times in place of the one that counts.
  std::optional<Clock> clock;
  bool decompile = false;
  bool validate = false;
  std::optional<LogPoint> point;
};

struct BatchCommand {
  /// Then the paths are the outputs of shards.
  bool merges = false;
  std::vector<std::string> paths;
  std::filesystem::path output, baseline, budget;
  bool gates_pictures = false, gates_time = false;
  double picture_tolerance = 0;
  uint32_t jobs = 1;
  std::array<uint32_t, 2> shard = {1, 1};
  bool resume = false, force = false, untimed = false;
  uint32_t timed_events = 3;
  uint32_t loop_limit = kDefaultLoopLimit;
  uint64_t max_bytes = uint64_t{4} << 30;
};

struct UiCommand {
  std::optional<uint32_t> event;
  Selection selection;
  std::filesystem::path screenshot;
  std::optional<std::array<uint32_t, 2>> size;
  /// An index into kThemeNames.
  std::optional<size_t> theme;
  std::optional<Metric> metric;
  /// A variable to show across the picture.
  std::string variable;
  /// The views to bring to the front.
  std::vector<std::string> views;
  /// The extension has started it, and speaks to it over standard input and output.
  bool hosted = false;
  /// As they were given, for the panel's own program.
  std::vector<std::string> arguments;
};
inline constexpr std::array<std::string_view, 3> kThemeNames = {"system", "light", "dark"};

struct ExtensionCommand {
  enum class Action : uint8_t { Install, Uninstall, Run };
  Action action = Action::Install;
  std::vector<std::string> arguments;
};

struct Options {
  Common common;
  std::variant<InfoCommand, CaptureCommand, EventsCommand, StateCommand, TraceCommand,
               ProfileCommand, HeatmapCommand, InstrumentCommand, UiCommand, ExtensionCommand,
               PictureCommand, WatchCommand, PrintfCommand, CheckCommand, BatchCommand,
               BreadcrumbsCommand>
      command;
};

/// An exit status if there is nothing to run: help was printed, or an error. Throws InputError.
std::variant<Options, int> parse(int count, char** arguments);

}  // namespace shaderprobe::cli
