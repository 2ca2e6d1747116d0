#pragma once

// How the layer in a running program talks to shaderprobe.
//
// Each device connects to the socket that kLiveVariable names. The layer sends a Notice with its
// argument, and holds the program's thread. It then answers Calls, as in control.h, until
// Call::Resume brings the answer to the notice. Every message follows its size, in 8 bytes.

#include "capture/layer/control.h"
#include "instrument/record_layout.h"

namespace shaderprobe::layer {

inline constexpr const char* kLiveVariable = "SHADERPROBE_LIVE";

/// The record buffer starts with slots of one header each: see ProbeOptions::table_entry. Slot 0 is
/// never armed.
inline constexpr uint32_t kLiveSlots = 1U << 16;
inline constexpr uint32_t kLiveDataStart = kLiveSlots * kHeaderWords;

enum class Notice : uint32_t {
  Device,      ///< The process's id -> LiveSettings. Jobs can be run now, and only now.
  Variant,     ///< NewVariant -> a Swap for each shader that gets probes.
  Submission,  ///< Submission -> Arming. For the chosen frame only.
  Finished,    ///< Nothing -> nothing. All that was armed has run, and can be read now.
  Ended,       ///< Progress -> nothing. The device is going away before that frame.
  Failed,      ///< A message -> nothing. The layer does no more.
};

struct LiveSettings {
  uint64_t frame = 0;
  /// Otherwise a frame ends with a present, or if there is none, with the device.
  bool count_submissions = false;
  /// Behind the slots.
  uint32_t data_words = 0;
};

/// A pipeline, in a state in which no command has used it yet.
struct NewVariant {
  /// Its id covers the state too, and is the one that commands will have.
  PipelineReport report;
  /// With nothing but the state that bears on probes.
  Command command;

  auto fields() { return std::tie(report, command); }
};

struct Item {
  enum class Kind : uint8_t { Command, BeginLabel, EndLabel };

  Kind kind = Kind::Command;
  std::string name;
  /// The rest is for a command. Its index in the list of commands.
  uint32_t command = 0;
  uint32_t slot = 0;  ///< An offset in the buffer. 0 if it has no probes.
  std::string target;
  /// If not empty, why it has no probes.
  std::string problem;

  auto fields() { return std::tie(kind, name, command, slot, target, problem); }
};

/// Command buffers that are about to be submitted together.
struct Submission {
  std::vector<Item> items;
  std::vector<Command> commands;
  std::vector<PipelineReport> pipelines;

  auto fields() { return std::tie(items, commands, pipelines); }
};

struct ArmedSlot {
  uint32_t slot;
  uint32_t table;  ///< For StageHeader::table.
};

struct Arming {
  std::vector<Upload> uploads;
  std::vector<ArmedSlot> slots;
  /// The rest of the frame is not wanted.
  bool is_last = false;

  auto fields() { return std::tie(uploads, slots, is_last); }
};

struct Progress {
  uint64_t frames = 0;
  uint64_t submissions = 0;
};

}  // namespace shaderprobe::layer
