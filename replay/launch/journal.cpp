#include "replay/launch/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "replay/error.h"
#include "replay/os/process.h"

namespace shaderprobe::launch {

Journal::Journal() {
  // Absolute, since the program may change its working folder.
  const auto folder = std::filesystem::absolute(os::environment("TMPDIR").value_or("/tmp"));
  path_ = folder / "shaderprobe-XXXXXX";
  const int number = mkostemp(path_.data(), O_CLOEXEC);
  if (number < 0) {
    throw ReplayError("cannot create a file in " + folder.string() + ": " + std::strerror(errno));
  }
  file_ = os::Descriptor(number);
}

Journal::~Journal() {
  unlink(path_.c_str());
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
