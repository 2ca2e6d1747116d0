#include "qt_extension/document/replayer.h"

namespace shaderprobe::ui {

Replayer::Replayer(SessionOptions options) : options_(std::move(options)) {
  options_.worker.cancel = &cancel_;
  options_.progress = [this](const std::string& activity) { before_replay(activity); };
  thread_ = std::thread([this] { serve(); });
}

Replayer::~Replayer() {
  cancel();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Replayer::submit(Part part, Task task) {
  drop(part);
  const uint64_t number = awaited_[part] = ++jobs_;
  const std::lock_guard lock(mutex_);
  queue_[part] = {number, std::move(task)};
  wake_.notify_one();
}

void Replayer::drop(Part part) {
  awaited_.erase(part);
  const std::lock_guard lock(mutex_);
  queue_.erase(part);
  if (running_ == part) running_is_wanted_ = false;
}

void Replayer::cancel() {
  const auto is_dropped = [](const auto& entry) { return entry.first != Part::File; };
  std::erase_if(awaited_, is_dropped);
  const std::lock_guard lock(mutex_);
  std::erase_if(queue_, is_dropped);
  running_is_wanted_ = false;
  cancel_ = running_.has_value();
}

void Replayer::set_replacements(std::vector<Replacement> replacements) {
  const std::lock_guard lock(mutex_);
  replacements_ = std::move(replacements);
}

Session& Replayer::open(const std::filesystem::path& capture) {
  return session_.emplace(capture, options_);
}

Session& Replayer::session() {
  if (!session_) throw InputError("no capture is open");
  std::unique_lock lock(mutex_);
  if (session_->replacements() == replacements_) return *session_;
  std::vector<Replacement> wanted = replacements_;
  lock.unlock();
  session_->replace(std::move(wanted));
  return *session_;
}

void Replayer::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) break;
    const auto next = queue_.extract(queue_.begin());
    running_ = next.key();
    running_is_wanted_ = true;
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

void Replayer::run(Part part, const Job& job) {
  const auto report = [&](const std::string& problem, bool replay_failed) {
    deliver(part, job.number, [=, fail = job.task.fail] { fail(problem, replay_failed); });
  };
  try {
    deliver(part, job.number, job.task.run());
  } catch (const Cancelled&) {
    const std::lock_guard lock(mutex_);
    if (running_is_wanted_) queue_.try_emplace(part, job);
  } catch (const InputError& error) {
    report(error.what(), false);
  } catch (const std::bad_alloc&) {
    report("out of memory", true);
  } catch (const std::exception& error) {
    report(error.what(), true);
  }
}

void Replayer::before_replay(const std::string& activity) {
  {
    const std::lock_guard lock(mutex_);
    const bool overtaken =
        running_ >= Part::Heatmap && !queue_.empty() && queue_.begin()->first < running_;
    if (!running_is_wanted_ || overtaken) throw Cancelled();
  }
  QMetaObject::invokeMethod(
      this, [this, activity] { Q_EMIT progressed(QString::fromStdString(activity)); },
      Qt::QueuedConnection);
}

void Replayer::deliver(Part part, uint64_t number, Delivery delivery) {
  QMetaObject::invokeMethod(
      this,
      [this, part, number, delivery = std::move(delivery)] {
        const auto found = awaited_.find(part);
        if (found == awaited_.end() || found->second != number) return;
        awaited_.erase(found);
        delivery();
        Q_EMIT finished();
      },
      Qt::QueuedConnection);
}

}  // namespace shaderprobe::ui
