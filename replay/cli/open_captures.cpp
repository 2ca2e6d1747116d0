#include "replay/cli/open_captures.h"

#include "replay/os/files.h"

namespace shaderprobe::cli {

Session& OpenCaptures::session(const Common& common, bool keeps_last) {
  const auto settings = [](const Common& of) {
    return std::tie(of.capture, of.device, of.renderdoc, of.timeout, of.source_directories,
                    of.verbose);
  };
  const std::string version = os::version_of(common.capture);
  entries_.remove_if([&](const Entry& entry) {
    return entry.common.capture == common.capture && entry.version != version;
  });
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return settings(entry.common) == settings(common); });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    found->session.replace({});
    return found->session;
  }
  SessionOptions options = session_options(common);
  if (adjust_) adjust_(options);
  // A name that was mistyped does not cost an open capture.
  while (!version.empty() && entries_.size() >= std::max<size_t>(capacity_, keeps_last ? 2 : 1))
    entries_.pop_back();
  return entries_.emplace_front(common, version, std::move(options)).session;
}

bool OpenCaptures::close(const std::filesystem::path& capture) {
  return entries_.remove_if([&](const Entry& entry) { return entry.common.capture == capture; }) !=
         0;
}

}  // namespace shaderprobe::cli
