#include "capture/breadcrumbs/layer/settings.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>

#include "capture/breadcrumbs/report.h"
#include "capture/breadcrumbs/variables.h"

namespace shaderprobe::breadcrumbs {
namespace {

/// Returns false if the reader is gone.
bool write_fully(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd request{.fd = descriptor, .events = POLLOUT};
      poll(&request, 1, -1);
    } else if (errno != EINTR) {
      return errno != EPIPE;
    }
  }
  return true;
}

/// Takes no lock of the C library's, which a stuck thread may hold, and raises no SIGPIPE.
void send(int descriptor, std::string_view text) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  sigset_t pipe_signal;
  sigset_t previous;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous);
  const timespec at_once{};
  if (!write_fully(descriptor, text)) sigtimedwait(&pipe_signal, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

/// Calls `parse` with the variable's value, if it has one, and complains if that returns false.
template <class Parse>
void read_variable(const char* name, const char* expected, const Parse& parse) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0' || parse(std::string_view(value))) return;
  send(STDERR_FILENO, escape_controls(std::string("shaderprobe: warning: ignoring ") + name + "=" +
                                      value + ": it must be " + expected) +
                          "\n");
}

template <class Number, class Target>
bool parse_number(std::string_view text, Number least, Number most, Target& target) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool valid = error == std::errc() && end == text.end() && number >= least && number <= most;
  if (valid) target = Target(number);
  return valid;
}

bool parse_states(std::string_view text, uint32_t& target) {
  uint32_t states = 0;
  while (!text.empty()) {
    const std::string_view name = text.substr(0, text.find(','));
    const auto state =
        static_cast<State>(std::ranges::find(kStateNames, name) - kStateNames.begin());
    if (state >= State::kUnknown) return false;
    states |= bit(state);
    text.remove_prefix(std::min(name.size() + 1, text.size()));
  }
  target = states;
  return true;
}

void read_detail(const char* name, Detail& target) {
  read_variable(name, "none, brief or full", [&](std::string_view text) {
    const auto* found = std::ranges::find(kDetailNames, text);
    if (found != kDetailNames.end()) target = static_cast<Detail>(found - kDetailNames.begin());
    return found != kDetailNames.end();
  });
}

bool read_flag(const char* name) {
  bool flag = false;
  read_variable(name, "0 or 1", [&](auto text) { return parse_number(text, 0, 1, flag); });
  return flag;
}

Options read_options() {
  Options options{.submissions_are_frames = read_flag(kSubmissionsVariable)};
  read_variable(kTimeoutVariable, "a number of seconds",
                [&](auto text) { return parse_number(text, 0.0, 1e7, options.timeout); });
  read_variable(kHistoryVariable, "a number from 1",
                [&](auto text) { return parse_number(text, 1U, UINT32_MAX, options.history); });
  read_variable(kFrameVariable, "a number from 0",
                [&](auto text) { return parse_number(text, 0U, UINT32_MAX, options.frame); });
  read_variable(kExpandVariable, "a list of finished, in-flight and not-started",
                [&](auto text) { return parse_states(text, options.expanded); });
  read_detail(kDeviceDetailVariable, options.device_detail);
  read_detail(kPipelineDetailVariable, options.pipeline_detail);
  return options;
}

Settings read_settings() {
  if (!read_flag(kEnableVariable)) return {};
  Settings read{.enabled = true,
                .core_only = read_flag(kCoreVariable),
                .every_draw = read_flag(kEveryDrawVariable),
                .dry_run = read_flag(kDryRunVariable),
                .options = read_options()};
  read_variable(kDescriptorVariable, "an open descriptor", [&](std::string_view text) {
    // A copy, in case the program closes the original and its number goes to another file.
    int number = -1;
    if (parse_number(text, 0, INT32_MAX, number)) read.json = fcntl(number, F_DUPFD_CLOEXEC, 3);
    return read.json >= 0;
  });
  read_variable(kJournalVariable, "a file that can be written", [&](std::string_view path) {
    read.journal = open(std::string(path).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    return read.journal >= 0;
  });
  return read;
}

void add_to_journal(const std::string& members) {
  send(settings().journal, "{\"process\":" + std::to_string(getpid()) + members + "}\n");
}

}  // namespace

const Settings& settings() {
  static const Settings read = read_settings();
  return read;
}

void announce_device() {
  if (settings().journal >= 0) add_to_journal("");
}

void publish(const Report& report) {
  const Settings& to = settings();
  if (to.json >= 0) send(to.json, report.json() + "\n");
  if (to.journal >= 0) {
    add_to_journal(",\"report\":" + report.json() + ",\"text\":" + json_string(report.text()));
  }
  if (to.json < 0 && to.journal < 0) send(STDERR_FILENO, report.text());
}

}  // namespace shaderprobe::breadcrumbs
