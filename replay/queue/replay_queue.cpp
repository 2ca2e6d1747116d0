#include "replay/queue/replay_queue.h"

namespace shaderprobe {

ReplayQueue::ReplayQueue(SessionOptions options, Owner owner)
    : options_(std::move(options)), owner_(std::move(owner)) {
  options_.worker.cancel = &cancel_;
  options_.progress = [this](const std::string& activity) { before_replay(activity); };
  thread_ = std::thread([this] { serve(); });
}

ReplayQueue::~ReplayQueue() {
  cancel();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void ReplayQueue::submit(Priority priority, Task task) {
  drop(priority);
  awaited_[priority] = {++jobs_, std::move(task)};
  const std::lock_guard lock(mutex_);
  queue_[priority] = awaited_[priority];
  wake_.notify_one();
}

void ReplayQueue::drop(Priority priority) {
  awaited_.erase(priority);
  const std::lock_guard lock(mutex_);
  queue_.erase(priority);
  if (running_ == priority) running_is_wanted_ = false;
}

void ReplayQueue::cancel() {
  const auto is_dropped = [](const auto& entry) { return !entry.second.task.survives_cancel; };
  std::erase_if(awaited_, is_dropped);
  const std::lock_guard lock(mutex_);
  std::erase_if(queue_, is_dropped);
  running_is_wanted_ = false;
  cancel_ = running_.has_value();
}

void ReplayQueue::set_replacements(std::vector<Replacement> replacements) {
  const std::lock_guard lock(mutex_);
  replacements_ = std::move(replacements);
}

Session& ReplayQueue::session() {
  if (!session_) throw InputError("no capture is open");
  std::unique_lock lock(mutex_);
  if (session_->replacements() == replacements_) return *session_;
  std::vector<Replacement> wanted = replacements_;
  lock.unlock();
  session_->replace(std::move(wanted));
  return *session_;
}

void ReplayQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) break;
    const auto next = queue_.extract(queue_.begin());
    running_ = next.key();
    running_is_wanted_ = true;
    running_yields_ = next.mapped().task.yields;
    cancel_ = false;
    lock.unlock();
    run(next.key(), next.mapped());
    lock.lock();
    running_.reset();
  }
  lock.unlock();
  // The worker would be killed with this thread, before it could save its caches.
  session_.reset();
}

void ReplayQueue::run(Priority priority, const Job& job) {
  const auto report = [&](const std::string& problem, bool replay_failed) {
    deliver(priority, job.number, [=, fail = job.task.fail] { fail(problem, replay_failed); });
  };
  try {
    deliver(priority, job.number, job.task.run());
  } catch (const Cancelled&) {
    const std::lock_guard lock(mutex_);
    if (running_is_wanted_) queue_.try_emplace(priority, job);
  } catch (const InputError& error) {
    report(error.what(), false);
  } catch (const std::bad_alloc&) {
    report("out of memory", true);
  } catch (const std::exception& error) {
    report(error.what(), true);
  }
}

void ReplayQueue::before_replay(const std::string& activity) {
  {
    const std::lock_guard lock(mutex_);
    const bool overtaken = running_yields_ && !queue_.empty() && queue_.begin()->first < running_;
    if (!running_is_wanted_ || overtaken) throw Cancelled();
  }
  owner_.post([this, activity] { owner_.progressed(activity); });
}

void ReplayQueue::deliver(Priority priority, uint64_t number, Delivery delivery) {
  owner_.post([this, priority, number, delivery = std::move(delivery)] {
    const auto found = awaited_.find(priority);
    if (found == awaited_.end() || found->second.number != number) return;
    awaited_.erase(found);
    delivery();
    owner_.finished();
  });
}

}  // namespace shaderprobe
