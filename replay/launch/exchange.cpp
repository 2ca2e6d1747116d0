#include "replay/launch/exchange.h"

#include <fmt/format.h>

#include <cerrno>
#include <ostream>

#include "capture/hook/frame_path.h"
#include "capture/hook/replacing.h"
#include "replay/error.h"
#include "replay/os/files.h"

namespace shaderprobe::launch {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const fs::path& path, const std::string& why) {
  return fmt::format("cannot write {}: {}", path.string(), why);
}

void check_replaceable(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError(cannot_write(path, error.message()));
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw InputError(cannot_write(path, "not a regular file"));
  }
}

trigger::Boundary boundary(const CaptureRequest& request) {
  if (request.count_submissions) return trigger::Boundary::kSubmission;
  return request.frame || request.frame_count > 1 || request.waits() ? trigger::Boundary::kByDevice
                                                                     : trigger::Boundary::kPresent;
}

}  // namespace

Exchange::Exchange(const CaptureRequest& request) : request_(request) {
  check_replaceable(destination(0));
  for (const std::string& argument : request.arguments)
    os::check_not_input(destination(0), argument);
  try {
    folder_.emplace(fs::absolute(hook::link_target(destination(0))).parent_path());
  } catch (const std::system_error& error) {
    throw InputError(cannot_write(request.output, error.code().message()));
  }
  const fs::path& path = folder();
  mailbox_ = trigger::create_mailbox(path);
  if (!mailbox_)
    throw InputError(cannot_write(request.output, std::generic_category().message(errno)));
  mailbox_->first_frame = request.frame.value_or(0);
  mailbox_->frame_count = request.frame_count;
  mailbox_->boundary = boundary(request);
  mailbox_->waits = request.waits();
  os::write_atomically(path / trigger::kCommentsFile,
                       [&](std::ostream& out) { out << request.comments; });
}

fs::path Exchange::destination(uint32_t index) const {
  const uint64_t first =
      request_.waits() && mailbox_ ? mailbox_->first_captured.load() : request_.frame.value_or(0);
  return hook::frame_path(request_.output, first + index, request_.frame_count);
}

void Exchange::collect() {
  while (!complete() && collected_.size() < mailbox_->written) {
    const fs::path path = destination(collected_.size());
    std::error_code error;
    const fs::path fresh = trigger::capture_file(folder(), collected_.size());
    hook::inherit_permissions(fresh, path);
    fs::rename(fresh, hook::link_target(path), error);
    if (error) throw ReplayError(cannot_write(path, error.message()));
    collected_.push_back(path);
    if (request_.on_written) request_.on_written(path);
  }
}

}  // namespace shaderprobe::launch
