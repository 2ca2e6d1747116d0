#include "replay/os/standard_lines.h"

#include <fcntl.h>

#include <unistd.h>

#include <cerrno>

namespace shaderprobe::os {

StandardLines::StandardLines()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
      output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  dup2(nothing.number(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

std::optional<std::string> StandardLines::read() {
  size_t end = pending_.find('\n');
  while (end == std::string::npos && !has_ended_) {
    const size_t searched = pending_.size();
    has_ended_ = !input_.receive(pending_, std::chrono::hours(1));
    end = pending_.find('\n', searched);
  }
  if (pending_.empty()) return std::nullopt;
  std::string line = pending_.substr(0, end);
  pending_.erase(0, line.size() + 1);
  return line;
}

void StandardLines::write(std::string line) const {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = ::write(output_.number(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

}  // namespace shaderprobe::os
