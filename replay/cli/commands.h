#pragma once

#include "replay/analysis/edits.h"
#include "replay/cli/options.h"

namespace shaderprobe::cli {

// Each returns the exit status.
int run(const Common& common, const InfoCommand& command);
int run(const Common& common, const CaptureCommand& command);
int run(const Common& common, const BreadcrumbsCommand& command);
int run(const Common& common, const EventsCommand& command);
int run(const Common& common, const StateCommand& command);
int run(const Common& common, const TraceCommand& command);
int run(const Common& common, const ProfileCommand& command);
int run(const Common& common, const HeatmapCommand& command);
int run(const Common& common, const PictureCommand& command);
int run(const Common& common, const WatchCommand& command);
int run(const Common& common, const PrintfCommand& command);
int run(const Common& common, const CheckCommand& command);
int run(const Common& common, const InstrumentCommand& command);
int run(const Common& common, const BatchCommand& command);
int run(const Common& common, const UiCommand& command);
int run(const Common& common, const ExtensionCommand& command);

/// Runs `program`, and turns what it throws into a message and an exit status.
int guarded(const std::function<int()>& program);

SessionOptions session_options(const Common& common);
/// Throws InputError if `option` is given with a program in place of a capture.
void check_has_capture(const Common& common, bool given, const std::string& option);
/// `common` must have one.
LiveProgram live_program(const Common& common);
std::vector<ShaderEdit> read_edits(const Common& common, std::optional<uint32_t> event);
/// Applies --replace, to the shaders of `event` if there is one.
void replace_shaders(Session& session, const Common& common, std::optional<uint32_t> event,
                     std::optional<uint32_t> loop_limit = {});

/// Prints a line for the user on standard error.
void tell(const std::string& message);
void tell_warnings(const std::vector<std::string>& warnings);
void print_json(const Json& json);

/// Fails early, before a long replay, if an output cannot be written, or is an input or another
/// output. `inputs` are those that `common` does not name. Empty paths are passed over.
void check_outputs(const Common& common, const std::vector<std::filesystem::path>& outputs,
                   std::vector<std::filesystem::path> inputs = {});

}  // namespace shaderprobe::cli
