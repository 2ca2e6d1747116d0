#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "replay/session/session.h"

namespace shaderprobe {

/// The thread that owns a session, for a program with an event loop. It holds one task for each
/// priority, and runs the most urgent. A task that is replaced stops before its next replay.
class ReplayQueue {
 public:
  /// The lowest goes first.
  using Priority = int;
  /// Runs on the owner's thread, unless the task has been replaced or dropped by then.
  using Delivery = std::function<void()>;

  struct Task {
    std::function<Delivery()> run;
    /// Given what `run` threw, in place of its delivery.
    std::function<void(const std::string& problem, bool replay_failed)> fail;
    /// A more urgent task stops it before its next replay or compile. It starts again afterwards.
    bool yields = false;
    bool survives_cancel = false;
  };

  struct Owner {
    /// Called from the queue's thread, to have a function run on the owner's.
    std::function<void(Delivery)> post;
    // These run there.
    std::function<void(const std::string& activity)> progressed;
    std::function<void()> finished;
  };

  ReplayQueue(SessionOptions options, Owner owner);
  ~ReplayQueue();

  void submit(Priority priority, Task task);
  void drop(Priority priority);
  /// Drops the tasks, also one that is running.
  void cancel();
  bool busy() const { return !awaited_.empty(); }
  /// The shaders that tasks from now on find in the session.
  void set_replacements(std::vector<Replacement> replacements);

  // Only for tasks.
  Session& open(const std::filesystem::path& capture) {
    return session_.emplace(capture, options_);
  }
  void close() { session_.reset(); }
  Session& session();
  /// For a second session, whose work can be cancelled and shows progress too.
  const SessionOptions& options() const { return options_; }

 private:
  struct Job {
    uint64_t number;
    Task task;
  };

  void serve();
  void run(Priority priority, const Job& job);
  void before_replay(const std::string& activity);
  void deliver(Priority priority, uint64_t number, Delivery delivery);

  SessionOptions options_;
  Owner owner_;
  std::optional<Session> session_;
  std::atomic<bool> cancel_ = false;

  // These belong to the owner's thread.
  std::map<Priority, Job> awaited_;
  uint64_t jobs_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<Priority, Job> queue_;
  std::vector<Replacement> replacements_;
  std::optional<Priority> running_;
  bool running_is_wanted_ = false;
  bool running_yields_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace shaderprobe
