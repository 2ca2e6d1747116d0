#include "replay/launch/journal.h"

#include <fcntl.h>

#include <cerrno>
#include <system_error>

namespace shaderprobe::launch {

Journal::Journal()
    : path_(folder_.path() / "journal"),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (file_.number() < 0)
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
}

std::vector<std::string> Journal::take_lines() {
  while (file_.receive(unfinished_, {})) {
  }
  std::vector<std::string> lines;
  size_t start = 0;
  for (size_t end = 0; (end = unfinished_.find('\n', start)) != std::string::npos;
       start = end + 1) {
    lines.push_back(unfinished_.substr(start, end - start));
  }
  unfinished_.erase(0, start);
  return lines;
}

}  // namespace shaderprobe::launch
