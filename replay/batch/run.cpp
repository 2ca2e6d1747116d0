#include "replay/batch/run.h"

#include <fstream>
#include <mutex>
#include <thread>

#include "replay/batch/hash.h"
#include "replay/batch/sources.h"
#include "replay/os/files.h"
#include "replay/os/scratch.h"
#include "replay/session/devices.h"

namespace shaderprobe::batch {
namespace {

namespace fs = std::filesystem;

/// Raise it when the same capture would be measured otherwise, so that old records are not reused.
constexpr int kMethod = 1;

/// Ids by name.
using Listing = std::map<std::string, std::string>;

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

std::string key_of(const fs::path& capture, const std::string& conditions) {
  std::ifstream in(capture, std::ios::binary);
  if (!in) throw InputError("cannot read " + capture.string());
  Hash hash;
  std::vector<char> block(1 << 16);
  while (in.read(block.data(), static_cast<std::streamsize>(block.size())) || in.gcount() > 0)
    hash.add({block.data(), static_cast<size_t>(in.gcount())});
  return hash.add(conditions).text();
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
        scratch_(folder.path()) {}

  void run() {
    {
      std::vector<std::jthread> jobs;
      for (size_t job = 0; job < std::min<size_t>(request_.jobs, sources_.size()); ++job)
        jobs.emplace_back([this, job] { work(job); });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(size_t job) {
    Extractor extractor(scratch_.path() / (std::to_string(job) + ".rdc"), request_.max_bytes);
    try {
      for (size_t index = next_++; index < sources_.size(); index = next_++) {
        const std::string outcome = process(sources_[index], extractor);
        const std::lock_guard lock(mutex_);
        request_.tell(
            fmt::format("[{}/{}] {}: {}", ++done_, sources_.size(), sources_[index].name, outcome));
      }
    } catch (...) {
      // The record cannot be written, and so the next could not be either.
      next_ = sources_.size();
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  std::optional<Json> reusable(const Folder& folder, const std::string& id, const std::string& key,
                               bool resuming) const {
    if (request_.force || (request_.standards.gates_time && !resuming)) return std::nullopt;
    try {
      std::optional<Json> record = folder.read(id);
      const bool fits = record && record->value("key", "") == key &&
                        (resuming || record->value("status", "") == "ok");
      return fits ? record : std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  std::string process(const Source& source, Extractor& extractor) {
    const std::string id = Folder::id_of(source.name);
    Json record = {
        {"format", kJsonFormat}, {"name", source.name}, {"path", source.file}, {"status", "ok"}};
    if (!source.member.empty()) record["member"] = source.member;
    std::string outcome = "unchanged";
    fs::path file;
    try {
      const std::string key = key_of(file = extractor.fetch(source), conditions_);
      record["key"] = key;
      std::optional<Json> known = reusable(folder_, id, key, request_.resume);
      const std::optional<Folder>& baseline = request_.standards.baseline;
      if (!known && baseline && (known = reusable(*baseline, id, key, false)))
        folder_.take_images(id, *baseline);
      if (!known) {
        folder_.forget(id);
        // Workers that start together on a new machine would all write RenderDoc's caches at once.
        std::unique_lock first(first_replay_);
        if (std::exchange(has_replayed_, true)) first.unlock();
        known = measure(file, request_.measure, device_, folder_, id);
        outcome = "replayed";
      }
      for (const char* own : {"name", "path", "member"}) known->erase(own);
      record.update(*known);
    } catch (const std::exception& error) {
      folder_.forget(id);
      const std::string message =
          file.empty() ? error.what() : with_name(error.what(), file, source.name);
      record.update({{"status", "error"}, {"error", message}});
      outcome = "error: " + message;
    }
    folder_.write(id, record);
    return outcome;
  }

  const BatchRequest& request_;
  const Folder& folder_;
  std::vector<Source> sources_;
  std::string conditions_;
  os::ScratchFolder scratch_;
  std::shared_mutex device_;
  std::atomic<size_t> next_ = 0;
  std::mutex first_replay_;
  bool has_replayed_ = false;
  std::mutex mutex_;
  size_t done_ = 0;
  std::exception_ptr failure_;
};

void judge_all(const BatchRequest& request, const Folder& folder, const Listing& listing,
               bool is_whole) {
  const std::optional<Folder>& baseline = request.standards.baseline;
  std::set<size_t> used;
  for (const auto& [name, id] : listing) {
    Json record = folder.read(id).value();
    const std::optional<Json> before = baseline ? baseline->read(id) : std::nullopt;
    judge(record, before ? &*before : nullptr, request.standards, used);
    const bool differs =
        before && record["status"] == "ok" && before->value("key", "") != record["key"];
    for (const std::string which : {"picture", "heatmap"})
      folder.take_image(id, which + "-before", differs ? baseline->image(id, which) : fs::path());
    folder.write(id, record);
  }
  for (size_t i = 1; is_whole && i < request.standards.budget.size(); ++i) {
    if (!used.contains(i))
      request.tell(fmt::format("warning: the budget's rule on line {} matches nothing",
                               request.standards.budget[i].line));
  }
}

std::set<std::string> missing_from(const std::optional<Folder>& baseline, const Listing& listing) {
  std::set<std::string> ids, missing;
  if (!baseline) return missing;
  for (const auto& [name, id] : listing) ids.insert(id);
  for_each_record(*baseline, [&](const std::string& id, const Json& record) {
    if (!ids.contains(id)) missing.insert(record.at("name").get<std::string>());
  });
  return missing;
}

Totals finish(const Folder& folder, const Listing& listing, const std::set<std::string>& missing,
              std::array<uint32_t, 2> shard) {
  Json ids = Json::array();
  for (const auto& [name, id] : listing) ids.push_back(id);
  folder.write_run(
      {{"format", kJsonFormat}, {"shard", shard}, {"captures", ids}, {"missing", missing}});
  return write_reports(folder);
}

void check_apart(const BatchRequest& request) {
  if (request.standards.baseline)
    os::check_not_input(request.output, request.standards.baseline->path());
  for (const fs::path& path : request.paths) os::check_not_input(request.output, path);
}

}  // namespace

Totals run_batch(const BatchRequest& request) {
  check_apart(request);
  const std::vector<Source> all = find_sources(request.paths, request.output, request.max_bytes);
  std::vector<Source> own;
  Listing everything, listing;
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string& id = everything[all[i].name] = Folder::id_of(all[i].name);
    if (i % request.shards + 1 != request.shard) continue;
    own.push_back(all[i]);
    listing[all[i].name] = id;
  }
  const std::set<std::string> missing = missing_from(request.standards.baseline, everything);
  const Folder folder = Folder::start(request.output);
  Runner(request, folder, std::move(own)).run();
  judge_all(request, folder, listing, request.shards == 1);
  return finish(folder, listing, missing, {request.shard, request.shards});
}

Totals merge_shards(const BatchRequest& request) {
  check_apart(request);
  std::set<std::array<uint32_t, 2>> shards;
  std::set<std::string> missing;
  for (const fs::path& path : request.paths) {
    const Json run = Folder::finished(path).read_run();
    const std::array<uint32_t, 2> shard = run.at("shard");
    if (shard[1] != request.paths.size() || !shards.insert(shard).second) {
      throw InputError(
          fmt::format("{} is shard {}/{}, among {} folder(s); give each shard of one run once",
                      path.string(), shard[0], shard[1], request.paths.size()));
    }
    missing.merge(run.at("missing").get<std::set<std::string>>());
  }
  const Folder folder = Folder::start(request.output);
  Listing listing;
  for (const fs::path& path : request.paths) {
    for_each_record(Folder(path), [&](const std::string& id, const Json& record) {
      const std::string name = record.at("name");
      if (!listing.emplace(name, id).second)
        throw InputError(name + " is in two shards, so they were not given the same captures");
      folder.take_images(id, Folder(path));
      folder.write(id, record);
    });
  }
  if (request.standards.baseline || !request.standards.budget.empty()) {
    judge_all(request, folder, listing, true);
    missing = missing_from(request.standards.baseline, listing);
  }
  return finish(folder, listing, missing, {1, 1});
}

}  // namespace shaderprobe::batch
