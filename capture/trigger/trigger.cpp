#include "capture/trigger/trigger.h"
#include "capture/hook/system.h"

#include <shaderprobe/capture.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace shaderprobe::trigger {

Trigger::Trigger(std::filesystem::path folder, MappedMailbox mailbox)
    : folder_(std::move(folder)), mailbox_(std::move(mailbox)) {}

Trigger* Trigger::get() {
  static Trigger* const instance = []() -> Trigger* {
    const char* folder = std::getenv(kFolderVariable);
    MappedMailbox mailbox = folder != nullptr ? open_mailbox(folder) : nullptr;
    return mailbox ? new Trigger(folder, std::move(mailbox)) : nullptr;
  }();
  return instance;
}

void Trigger::instance_created(bool renderdoc_beneath) {
  if (renderdoc_beneath) mailbox_->saw_renderdoc = true;
  mailbox_->saw_instance = true;
  // RenderDoc's own capture, on F12, would be in the way of ours, and nobody would get its file.
  if (const hook::RenderDoc* renderdoc = hook::find_renderdoc())
    renderdoc->SetCaptureKeys(nullptr, 0);
}

bool Trigger::counts_submissions(const Timeline& device) const {
  return mailbox_->boundary == Boundary::kSubmission ||
         (mailbox_->boundary == Boundary::kByDevice && !device.can_present);
}

bool Trigger::claim(Timeline& device) {
  if (chosen_ != nullptr) return chosen_ == &device;
  int nobody = 0;
  if (!mailbox_->owner.compare_exchange_strong(nobody, getpid())) return false;
  chosen_ = &device;
  // Registered this late, it runs before RenderDoc and the driver shut down.
  std::atexit([] { get()->at_exit(); });
  return true;
}

// A frame's capture starts at its first submission, not at the boundary before it. RenderDoc keeps
// all that was made or recorded earlier, and a device that never submits never takes the capture.
void Trigger::before_work(Timeline& device) {
  const std::lock_guard lock(mutex_);
  mailbox_->saw_work = true;
  const std::optional<uint64_t> first =
      mailbox_->waits ? device.frame_after_go : mailbox_->first_frame;
  const bool wanted =
      first && device.frame >= *first && device.frame - *first < mailbox_->frame_count;
  if (!wanted || capturing_ || mailbox_->failed || !claim(device)) return;
  mailbox_->first_captured = *first;
  begin_capture(device);
}

void Trigger::after_submission(Timeline& device) {
  if (counts_submissions(device)) end_frame(device);
}

void Trigger::after_present(Timeline& device) {
  if (!counts_submissions(device)) end_frame(device);
}

void Trigger::end_frame(Timeline& device) {
  const std::lock_guard lock(mutex_);
  ++device.frame;
  if (mailbox_->go && !device.frame_after_go) device.frame_after_go = device.frame;
  uint64_t most = mailbox_->frames;
  while (most < device.frame && !mailbox_->frames.compare_exchange_weak(most, device.frame)) {
  }
  if (capturing_ && chosen_ == &device) end_capture();
}

void Trigger::before_destruction(Timeline& device) {
  const std::lock_guard lock(mutex_);
  if (chosen_ != &device) return;
  end_unfinished_frame();
  chosen_ = nullptr;
}

void Trigger::at_exit() {
  // A forked child inherits the handler, but not the driver's threads.
  if (mailbox_->owner != getpid()) return;
  const std::lock_guard lock(mutex_);
  end_unfinished_frame();
}

// Frame 0 is all the work of a program that never presents. A later frame that does not end is only
// the program's clean-up.
void Trigger::end_unfinished_frame() {
  if (capturing_ && chosen_->frame == 0) end_capture();
  if (capturing_) shaderprobe_cancel_capture();
  capturing_ = false;
}

void Trigger::begin_capture(const Timeline& device) {
  std::string comments;
  std::ifstream file(folder_ / kCommentsFile);
  std::getline(file, comments, '\0');
  const std::string path = capture_file(folder_, mailbox_->written);
  const ShaderprobeCaptureOptions options{.size = sizeof options,
                                          .path = path.c_str(),
                                          .comments = comments.c_str(),
                                          .vulkan_instance = device.instance};
  const auto status = shaderprobe_begin_capture(&options);
  capturing_ = status == SHADERPROBE_OK;
  mailbox_->found_no_device = status == SHADERPROBE_NO_DEVICE;
  if (!capturing_) fail();
}

void Trigger::end_capture() {
  capturing_ = false;
  if (shaderprobe_end_capture() == SHADERPROBE_OK) {
    ++mailbox_->written;
  } else {
    fail();
  }
}

void Trigger::fail() {
  std::snprintf(mailbox_->failure.data(), mailbox_->failure.size(), "%s", shaderprobe_last_error());
  mailbox_->failed = true;
}

}  // namespace shaderprobe::trigger
