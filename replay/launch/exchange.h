#pragma once

#include "capture/trigger/mailbox.h"
#include "replay/launch/capture_program.h"
#include "replay/os/scratch.h"

namespace shaderprobe::launch {

/// The hidden folder, beside the output, that we share with the trigger layer. All that the layer
/// and RenderDoc write goes there, so a program that is killed midway leaves nothing.
class Exchange {
 public:
  /// Throws InputError if the output cannot be written.
  explicit Exchange(const CaptureRequest& request);

  const std::filesystem::path& folder() const { return folder_->path(); }
  const trigger::Mailbox& mailbox() const { return *mailbox_; }

  /// For a request that waits.
  void go() { mailbox_->go = true; }

  /// Moves the captures that are finished to their places.
  void collect();
  const std::vector<std::filesystem::path>& collected() const { return collected_; }
  bool complete() const { return collected_.size() == request_.frame_count; }

 private:
  std::filesystem::path destination(uint32_t index) const;

  const CaptureRequest& request_;
  std::optional<os::ScratchFolder> folder_;
  trigger::MappedMailbox mailbox_;
  std::vector<std::filesystem::path> collected_;
};

}  // namespace shaderprobe::launch
