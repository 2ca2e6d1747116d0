#include "replay/launch/supervision.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace shaderprobe::launch {
namespace {

using namespace std::chrono_literals;

/// For each of the two polite requests, before the kill.
constexpr auto kPatience = 1000ms;
constexpr auto kPollInterval = 10ms;

std::atomic<int> caught_signal;

struct ProcessEntry {
  int id = 0;
  int parent = 0;
  /// Tells the process from a later one with the same id.
  std::string start_time;
};

/// Nothing if the process has ended.
std::optional<ProcessEntry> look_up(int id) {
  std::ifstream file("/proc/" + std::to_string(id) + "/stat");
  std::string line;
  if (!std::getline(file, line, '\0')) return std::nullopt;
  // The name before this point may hold spaces and brackets.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  ProcessEntry entry{.id = id};
  char state = 0;
  fields >> state >> entry.parent;
  constexpr int kFieldsToStartTime = 18;
  for (int field = 0; field < kFieldsToStartTime; ++field) fields >> entry.start_time;
  if (!fields || state == 'Z') return std::nullopt;
  return entry;
}

bool alive(const ProcessEntry& process) {
  const std::optional<ProcessEntry> now = look_up(process.id);
  return now && now->start_time == process.start_time;
}

std::vector<ProcessEntry> all_processes() {
  std::vector<ProcessEntry> all;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const std::string name = entry.path().filename();
    if (std::isdigit(static_cast<unsigned char>(name.front())) == 0) continue;
    if (auto process = look_up(std::stoi(name))) all.push_back(std::move(*process));
  }
  return all;
}

std::vector<ProcessEntry> process_tree(int root) {
  const std::vector<ProcessEntry> all = all_processes();
  std::vector<ProcessEntry> tree;
  if (auto process = look_up(root)) tree.push_back(std::move(*process));
  for (size_t next = 0; next < tree.size(); ++next) {
    const int parent = tree[next].id;
    std::copy_if(all.begin(), all.end(), std::back_inserter(tree),
                 [&](const ProcessEntry& process) { return process.parent == parent; });
  }
  return tree;
}

void signal_and_wait(const std::vector<ProcessEntry>& tree, int signal, std::optional<int> only) {
  bool sent = false;
  for (const ProcessEntry& process : tree) {
    if (only.value_or(process.id) == process.id && alive(process))
      sent |= kill(process.id, signal) == 0;
  }
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (sent && std::any_of(tree.begin(), tree.end(), alive) &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(5ms);
  }
}

os::Launch as_guest(os::Launch launch) {
  launch.descriptors[STDOUT_FILENO] = STDERR_FILENO;
  // Its arguments may name some, as in `<(command)`.
  launch.inherits_descriptors = true;
  return launch;
}

}  // namespace

DeferredInterrupt::DeferredInterrupt() {
  caught_signal = 0;
  struct sigaction note {};
  note.sa_handler = [](int signal) { caught_signal = signal; };
  note.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    // Under nohup, an ignored signal stays ignored.
    if (previous_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &note, nullptr);
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  if (pending()) std::raise(caught_signal);
}

bool DeferredInterrupt::pending() {
  return caught_signal != 0;
}

void end_process_tree(os::Process& root, int first) {
  // Once the root is reaped its id may be someone else's.
  if (root.wait_for(0ms)) return;
  const std::vector<ProcessEntry> tree = process_tree(root.id());
  signal_and_wait(tree, SIGTERM, first);
  signal_and_wait(tree, SIGTERM, std::nullopt);
  signal_and_wait(tree, SIGKILL, std::nullopt);
  root.stop();
}

Program::Program(os::Launch launch, const std::atomic<int>& vulkan_process)
    : vulkan_process_(vulkan_process), process_(as_guest(std::move(launch))) {}

std::optional<os::ExitStatus> Program::wait(std::chrono::milliseconds limit,
                                            const std::function<bool()>& done) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (true) {
    const std::optional<os::ExitStatus> status = process_.wait_for(kPollInterval);
    const bool late = limit > 0ms && Clock::now() - start >= limit;
    if (done() || status || late || DeferredInterrupt::pending()) return status;
  }
}

}  // namespace shaderprobe::launch
