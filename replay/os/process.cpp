#include "replay/os/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include "replay/error.h"
#include "replay/os/descriptor.h"

namespace shaderprobe::os {
namespace {

/// Above any number that a child is given, so that moving one descriptor cannot close another.
constexpr int kSpareDescriptors = 64;

std::vector<std::string> child_environment(const Launch& launch) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!launch.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : launch.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers(const std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (const std::string& text : strings) result.push_back(const_cast<char*>(text.c_str()));
  result.push_back(nullptr);
  return result;
}

/// Runs between fork and exec, where nothing may allocate or lock.
[[noreturn]] void exec_child(const Launch& launch, char** arguments, char** variables, pid_t parent,
                             std::vector<int>& spares, int failure_pipe) {
  if (launch.own_group) setpgid(0, 0);
  if (!launch.survives_us) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
  }
  std::signal(SIGPIPE, SIG_DFL);
  failure_pipe = fcntl(failure_pipe, F_DUPFD_CLOEXEC, kSpareDescriptors);
  size_t next = 0;
  for (const auto& [theirs, ours] : launch.descriptors) {
    spares[next++] = fcntl(ours, F_DUPFD_CLOEXEC, kSpareDescriptors);
  }
  if (!launch.inherits_descriptors) close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  next = 0;
  for (const auto& [theirs, ours] : launch.descriptors) dup2(spares[next++], theirs);
  if (launch.directory.empty() || chdir(launch.directory.c_str()) == 0) {
    execvpe(arguments[0], arguments, variables);
  }
  const int error = errno;
  [[maybe_unused]] const ssize_t ignored = write(failure_pipe, &error, sizeof error);
  _exit(127);
}

}  // namespace

std::string ExitStatus::describe() const {
  if (signal != 0) return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", code);
}

Process::Process(const Launch& launch) : own_group_(launch.own_group) {
  if (launch.arguments.empty()) throw InputError("no program to run");
  const std::vector<std::string> variables = child_environment(launch);
  std::vector<char*> argument_pointers = pointers(launch.arguments);
  std::vector<char*> variable_pointers = pointers(variables);
  std::vector<int> spares(launch.descriptors.size());
  auto [ours, theirs] = Descriptor::channel();

  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ == 0) {
    exec_child(launch, argument_pointers.data(), variable_pointers.data(), parent, spares,
               theirs.number());
  }
  theirs = Descriptor();
  int error = 0;
  ssize_t count = 0;
  do {
    count = read(ours.number(), &error, sizeof error);
  } while (count < 0 && errno == EINTR);
  if (count > 0) {
    wait();
    throw InputError(fmt::format("cannot run {}: {}", launch.arguments[0], std::strerror(error)));
  }
}

Process::~Process() {
  stop();
}

uint64_t Process::code_kilobytes() const {
  std::ifstream status("/proc/" + std::to_string(id_) + "/status");
  std::string word;
  while (status >> word && word != "VmLib:") continue;
  uint64_t size = 0;
  status >> size;
  return size;
}

uint64_t Process::page_faults() const {
  constexpr int kFieldsBetweenNameAndFaults = 7;
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(id_) + "/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int i = 0; i < kFieldsBetweenNameAndFaults; ++i) fields >> line;
  uint64_t faults = 0;
  fields >> faults;
  return faults;
}

std::optional<std::string> variable_of(const Launch& launch, const char* name) {
  const auto changed = launch.environment.find(name);
  return changed != launch.environment.end() ? changed->second : environment(name);
}

bool Process::reap(bool block) {
  if (status_) return true;
  siginfo_t info{};
  while (waitid(P_PID, id_, &info, WEXITED | WNOWAIT | (block ? 0 : WNOHANG)) != 0) {
    if (errno == EINTR) continue;
    status_ = ExitStatus{.code = -1};
    return true;
  }
  if (info.si_pid == 0) return false;
  // While the child is a zombie its group's id cannot be given to anyone else.
  if (own_group_) send(SIGKILL);
  waitpid(id_, nullptr, 0);
  status_ = info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status}
                                       : ExitStatus{.signal = info.si_status};
  return true;
}

void Process::send(int signal) const {
  if (!status_) kill(own_group_ ? -id_ : id_, signal);
}

ExitStatus Process::wait() {
  reap(true);
  return *status_;
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!reap(false) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return status_;
}

ExitStatus Process::stop(std::chrono::milliseconds grace) {
  if (grace.count() > 0) {
    send(SIGTERM);
    wait_for(grace);
  }
  send(SIGKILL);
  return wait();
}

Output run(Launch launch) {
  const Descriptor out = Descriptor::memory_file("stdout");
  const Descriptor err = Descriptor::memory_file("stderr");
  launch.descriptors[STDOUT_FILENO] = out.number();
  launch.descriptors[STDERR_FILENO] = err.number();
  const ExitStatus status = Process(launch).wait();
  return {status, out.tail(), err.tail()};
}

void replace_with(const Launch& launch) {
  const std::vector<std::string> variables = child_environment(launch);
  execvpe(launch.arguments.at(0).c_str(), pointers(launch.arguments).data(),
          pointers(variables).data());
  throw InputError(fmt::format("cannot run {}: {}", launch.arguments[0], std::strerror(errno)));
}

bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string prepend_to_list(const std::string& first, const char* name,
                            const std::string& fallback) {
  const std::string rest = environment(name).value_or(fallback);
  return rest.empty() ? first : first + ":" + rest;
}

}  // namespace shaderprobe::os
