#include "replay/batch/runner.h"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "replay/os/scratch.h"
#include "replay/session/devices.h"
#include "replay/target/file_hash.h"

namespace shaderprobe::batch {
namespace {

namespace fs = std::filesystem;

/// Raise it when the same capture would be measured otherwise, so that old records are not reused.
constexpr int kMethod = 3;

/// All that a record depends on, but for the capture.
std::string conditions_of(const MeasureOptions& options) {
  Json all = {SHADERPROBE_VERSION,
              kMethod,
              options.timed,
              options.timed_events,
              options.loop_limit,
              options.session.worker.device,
              options.session.source_directories};
  if (const std::string chosen = chosen_renderdoc(options.session.worker.renderdoc);
      !chosen.empty())
    all.push_back(chosen);
  for (const DeviceInfo& device : query_vulkan().devices)
    all.push_back({device.name, device.driver});
  return dump(all);
}

/// Messages name the file that was opened, which for a member is one of ours.
std::string with_name(std::string message, const std::string& file, const std::string& name) {
  const size_t at = message.find(file);
  return at == std::string::npos ? message : message.replace(at, file.size(), name);
}

class Runner {
 public:
  Runner(const BatchRequest& request, const Folder& folder, std::vector<Source> sources)
      : request_(request),
        folder_(folder),
        sources_(std::move(sources)),
        conditions_(conditions_of(request.measure)),
        scratch_(folder.path()),
        staging_(scratch_.path()) {
    staging_.begin_writing();
  }

  void run() {
    {
      std::vector<std::jthread> jobs;
      for (size_t job = 0; job < std::min<size_t>(request_.jobs, sources_.size()); ++job)
        jobs.emplace_back([this, job] { work(job); });
    }
    if (failure_) std::rethrow_exception(failure_);
    if (!is_writing_ && !replay_failure_.empty() && holds_measurements()) {
      throw ReplayError(fmt::format("no capture could be replayed, so {} is left as it was: {}",
                                    folder_.path().string(), replay_failure_));
    }
    begin_writing();
  }

 private:
  bool holds_measurements() const {
    if (!folder_.is_finished()) return false;
    return std::ranges::any_of(folder_.read_run().ids, [&](const std::string& id) {
      const std::optional<Record> record = try_to_read(folder_, id);
      return record && record->measured;
    });
  }

  void begin_writing() {
    if (!std::exchange(is_writing_, true)) folder_.begin_writing();
    for (const auto& [id, record] : std::exchange(early_errors_, {})) {
      folder_.forget(id);
      folder_.write(id, record);
    }
  }

  /// Errors wait until one capture has been measured, and so shown that the machine can replay.
  void save(const std::string& id, const Record& record, const Folder* attachments) {
    std::unique_lock lock(mutex_);
    if (!record.measured && !is_writing_) return void(early_errors_.emplace_back(id, record));
    begin_writing();
    lock.unlock();
    if (attachments != &folder_) folder_.forget(id);
    if (attachments != &folder_ && record.measured) folder_.attach_all(id, *attachments);
    folder_.write(id, record);
  }

  void work(size_t job) {
    Extractor extractor(scratch_.path() / (std::to_string(job) + ".rdc"), request_.max_bytes);
    try {
      for (size_t index = next_++; index < sources_.size(); index = next_++) {
        const std::string outcome = process(sources_[index], extractor);
        const std::lock_guard lock(mutex_);
        request_.print_diagnostic(
            fmt::format("[{}/{}] {}: {}", ++done_, sources_.size(), sources_[index].name, outcome));
      }
    } catch (...) {
      // The record cannot be written, and so the next could not be either.
      next_ = sources_.size();
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  static std::optional<Record> try_to_read(const Folder& folder, const std::string& id) {
    try {
      return folder.read(id);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// Fills in `record` from an earlier run's, if that is still good.
  bool reuse(const Folder& folder, const std::string& id, Record& record, bool resuming) const {
    if (request_.force || (request_.standards.gates_time && !resuming)) return false;
    std::optional<Record> known = try_to_read(folder, id);
    if (!known || known->key != record.key || (!resuming && !known->measured)) return false;
    record.measured = std::move(known->measured);
    record.error = known->error;
    forget_verdict(record);
    return true;
  }

  std::string process(const Source& source, Extractor& extractor) {
    const std::string id = Folder::id_of(source.name);
    Record record{.name = source.name};
    record.set_source(source.file, source.member);
    const Folder* origin = &staging_;
    fs::path file;
    try {
      record.key = hash_of_file(file = extractor.fetch(source)).add(conditions_).text();
      if (reuse(folder_, id, record, request_.resume)) {
        origin = &folder_;
      } else if (request_.baseline && reuse(*request_.baseline, id, record, false)) {
        origin = &*request_.baseline;
      } else {
        record.measured = measure(file, request_.measure, device_, staging_, id);
      }
    } catch (const std::exception& error) {
      record.error = file.empty() ? error.what() : with_name(error.what(), file, source.name);
      const std::lock_guard lock(mutex_);
      if (dynamic_cast<const InputError*>(&error) == nullptr) replay_failure_ = record.error;
    }
    save(id, record, origin);
    staging_.forget(id);
    if (origin != &staging_) return "unchanged";
    return record.measured ? "replayed" : "error: " + record.error;
  }

  const BatchRequest& request_;
  const Folder& folder_;
  std::vector<Source> sources_;
  std::string conditions_;
  os::ScratchFolder scratch_;
  /// Holds a capture's attachments until its measurement is whole.
  Folder staging_;
  std::shared_mutex device_;
  std::atomic<size_t> next_ = 0;

  std::mutex mutex_;
  size_t done_ = 0;
  bool is_writing_ = false;
  std::vector<std::pair<std::string, Record>> early_errors_;
  std::string replay_failure_;
  std::exception_ptr failure_;
};

}  // namespace

void measure_all(const BatchRequest& request, const Folder& folder, std::vector<Source> sources) {
  Runner(request, folder, std::move(sources)).run();
}

}  // namespace shaderprobe::batch
