#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace shaderprobe {

struct CaptureRequest {
  /// With several frames, frame 7 of "a.rdc" goes to "a-7.rdc".
  std::filesystem::path output;
  /// Counted from 0. If it is given, or `frame_count` is above 1, a device that cannot present
  /// counts its submissions. Otherwise all of such a device's work is one frame.
  std::optional<uint64_t> frame;
  uint32_t frame_count = 1;
  std::string comments;
  /// Every queue submission is a frame, also on a device that presents.
  bool count_submissions = false;
  /// Wait for the program to end by itself once it has been captured.
  bool keep_running = false;
  /// How long to wait for the captures; zero for no limit.
  std::chrono::milliseconds timeout{0};
  /// The program, looked up on PATH, and its arguments.
  std::vector<std::string> arguments;
  /// Optional. Called as each file appears, which may be long before the program ends.
  std::function<void(const std::filesystem::path&)> on_written;
  /// The program uses OpenGL, whose frames can be captured from 1 on. That is then the default.
  bool is_opengl = false;
  /// In place of `frame`: the first frame to begin after this time, after SIGUSR1, or with `key`,
  /// after that key or Enter.
  std::optional<std::chrono::milliseconds> after;
  std::optional<std::string> key;
  /// The path of librenderdoc.so. Empty for the one that the loaders find.
  std::filesystem::path renderdoc;
  /// Optional. Told what will start the capture.
  std::function<void(const std::string&)> on_waiting;

  bool waits() const { return after || key; }
};

/// Runs an unchanged program under RenderDoc, with its standard output sent to our standard
/// error, and returns the files written.
///
/// Throws InputError before the program starts, and ReplayError if a frame was not captured; the
/// files of earlier frames then stay. While it runs it catches SIGINT, SIGTERM and SIGHUP, and
/// raises them again after cleaning up, so only one thread may be in it at a time.
std::vector<std::filesystem::path> capture_program(const CaptureRequest& request);

}  // namespace shaderprobe
