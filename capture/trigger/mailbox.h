#pragma once

// How `shaderprobe capture` talks to the trigger layer: through a private folder, which passes
// through any wrapper by name, and a mapped file in it, which keeps its counts through a crash.

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace shaderprobe::trigger {

/// Set to 1, it turns the layer on.
constexpr const char* kEnableVariable = "SHADERPROBE_TRIGGER";
constexpr const char* kFolderVariable = "SHADERPROBE_TRIGGER_FOLDER";
constexpr const char* kMailboxFile = "mailbox";
constexpr const char* kCommentsFile = "comments";

/// What ends a frame.
enum class Boundary : uint32_t {
  kPresent,
  kSubmission,
  /// A present if the device can present, else a submission.
  kByDevice,
};

/// All zeros at first.
struct Mailbox {
  // Set by the launcher.
  uint64_t first_frame;
  uint32_t frame_count;
  Boundary boundary;
  /// The first frame is then not `first_frame`, but the next to begin once `go` is set.
  bool waits;
  std::atomic<bool> go;

  // Set by the layer, in any number of processes.
  std::atomic<bool> saw_instance;
  std::atomic<bool> saw_renderdoc;
  std::atomic<bool> saw_work;
  /// The most frames that any device has finished.
  std::atomic<uint64_t> frames;
  /// The process that reached the first frame first. It alone sets the rest.
  std::atomic<int> owner;
  std::atomic<uint64_t> first_captured;
  std::atomic<uint32_t> written;
  std::atomic<bool> failed;
  bool found_no_device;  ///< It failed with SHADERPROBE_NO_DEVICE.

  std::array<char, 1024> failure;
};

struct Unmap {
  void operator()(Mailbox* mailbox) const;
};
using MappedMailbox = std::unique_ptr<Mailbox, Unmap>;

/// Null on failure, with errno set.
MappedMailbox create_mailbox(const std::filesystem::path& folder);
MappedMailbox open_mailbox(const std::filesystem::path& folder);

/// Where the layer puts the capture with this index, counted from 0.
inline std::filesystem::path capture_file(const std::filesystem::path& folder, uint32_t index) {
  return folder / (std::to_string(index) + ".rdc");
}

}  // namespace shaderprobe::trigger
