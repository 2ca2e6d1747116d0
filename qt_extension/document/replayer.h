#pragma once

#include <QObject>
#include <condition_variable>
#include <thread>

#include "qt_extension/document/results.h"

namespace shaderprobe::ui {

/// The thread that owns the session. It holds one task for each part, and runs the most urgent.
/// A task that is replaced, or a slow one that another overtakes, stops before its next replay.
class Replayer : public QObject {
  Q_OBJECT

 public:
  /// Runs on the UI thread, unless the task has been replaced or dropped by then.
  using Delivery = std::function<void()>;
  struct Task {
    std::function<Delivery()> run;
    /// Given what `run` threw, in place of its delivery.
    std::function<void(const std::string& problem, bool replay_failed)> fail;
  };

  explicit Replayer(SessionOptions options);
  ~Replayer() override;

  void submit(Part part, Task task);
  void drop(Part part);
  /// Drops all tasks, and ends the worker if it is in the middle of one. A file is still written.
  void cancel();
  bool busy() const { return !awaited_.empty(); }

  /// The shaders that tasks from now on find in the session.
  void set_replacements(std::vector<Replacement> replacements);

  // Only for tasks.
  Session& open(const std::filesystem::path& capture);
  void close() { session_.reset(); }
  Session& session();

 Q_SIGNALS:
  void progressed(const QString& activity);
  void finished();

 private:
  struct Job {
    uint64_t number;
    Task task;
  };

  void serve();
  void run(Part part, const Job& job);
  void before_replay(const std::string& activity);
  void deliver(Part part, uint64_t number, Delivery delivery);

  SessionOptions options_;
  std::optional<Session> session_;
  std::atomic<bool> cancel_ = false;

  std::map<Part, uint64_t> awaited_;  ///< Belongs to the UI thread.
  uint64_t jobs_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<Part, Job> queue_;
  std::vector<Replacement> replacements_;
  std::optional<Part> running_;
  bool running_is_wanted_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace shaderprobe::ui
