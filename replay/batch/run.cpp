#include "replay/batch/run.h"

#include <fmt/format.h>

#include "replay/batch/kept_outputs.h"
#include "replay/batch/runner.h"
#include "replay/os/files.h"

namespace shaderprobe::batch {
namespace {

/// Ids by name.
using Listing = std::map<std::string, std::string>;

OutputReader kept_in(const Folder& folder, const std::string& id) {
  return [file = folder.file_of(id, Attachment::Outputs)](const OutputRecord& output) {
    return read_kept_output(file, output);
  };
}

/// Returns the lines of the budget's rules that match nothing.
std::set<uint32_t> judge_all(const BatchRequest& request, const Folder& folder,
                             const Listing& listing) {
  const std::optional<Folder>& baseline = request.baseline;
  const Budget& budget = request.standards.budget;
  std::set<size_t> used;
  for (const auto& [name, id] : listing) {
    Record record = folder.read(id).value();
    const std::optional<Record> before = baseline ? baseline->read(id) : std::nullopt;
    const bool differs = before && record.measured && before->key != record.key;
    const auto old_print = differs ? baseline->read_fingerprint(id) : std::nullopt;
    const auto print = old_print ? folder.read_fingerprint(id) : std::nullopt;
    used.merge(judge({record, before ? &*before : nullptr, kept_in(folder, id),
                      before ? kept_in(*baseline, id) : nullptr,
                      print ? Fingerprints{&*old_print, &*print} : Fingerprints()},
                     request.standards));
    for (const auto& [now, then] : {std::pair(Attachment::Picture, Attachment::PictureBefore),
                                    {Attachment::Heatmap, Attachment::HeatmapBefore}}) {
      // A merge with no baseline keeps its shards' comparisons.
      if (baseline || !record.verdict.baseline)
        folder.attach(id, then, differs ? baseline->file_of(id, now) : "");
    }
    folder.write(id, record);
  }
  std::set<uint32_t> unused;
  for (size_t i = 0; i < budget.size(); ++i) {
    if (!used.contains(i)) unused.insert(budget[i].line);
  }
  return unused;
}

/// `listing` has the captures of all shards.
void compare_listing(const Folder& baseline, const Listing& listing, RunInfo& run) {
  std::set<std::string> ids;
  for (const auto& [name, id] : listing) ids.insert(id);
  bool any_meets = false;
  run.missing.clear();
  baseline.for_each_record([&](const std::string& id, const Record& record) {
    any_meets |= ids.contains(id);
    if (!ids.contains(id)) run.missing.insert(record.name);
  });
  if (any_meets || listing.empty()) return;
  run.uncompared.insert(fmt::format(
      "no capture is in the baseline, so nothing was compared: this run has {}, and the baseline "
      "{}. Captures are matched by their path relative to the input folder",
      listing.begin()->first, run.missing.empty() ? "none" : *run.missing.begin()));
}

void fail_unused_rules(RunInfo& run, const std::set<uint32_t>& lines) {
  for (const uint32_t line : lines)
    run.uncompared.insert(fmt::format("the budget's rule on line {} matches nothing", line));
}

Totals finish(const Folder& folder, const Listing& listing, RunInfo run) {
  for (const auto& [name, id] : listing) run.ids.push_back(id);
  folder.write_run(run);
  return write_reports(folder);
}

void check_apart(const BatchRequest& request) {
  if (request.baseline) os::check_not_input(request.output, request.baseline->path());
  for (const std::filesystem::path& path : request.paths) os::check_not_input(request.output, path);
}

/// What the shards found of the run as a whole. Throws InputError unless each is there once.
RunInfo join_runs(const std::vector<std::filesystem::path>& paths) {
  RunInfo whole;
  std::set<std::array<uint32_t, 2>> shards;
  std::set<std::string> ids;
  std::map<uint32_t, size_t> unused_in;
  for (const std::filesystem::path& path : paths) {
    RunInfo run = Folder::finished(path).read_run();
    if (run.shard[1] != paths.size() || !shards.insert(run.shard).second) {
      throw InputError(
          fmt::format("{} is shard {}/{}, among {} folder(s); give each shard of one run once",
                      path.string(), run.shard[0], run.shard[1], paths.size()));
    }
    Folder(path).for_each_record([&](const std::string& id, const Record& record) {
      if (!ids.insert(id).second)
        throw InputError(record.name +
                         " is in two shards, so they were not given the same captures");
    });
    whole.missing.merge(run.missing);
    whole.uncompared.merge(run.uncompared);
    for (const uint32_t line : run.unused_rules) {
      if (++unused_in[line] == paths.size()) fail_unused_rules(whole, {line});
    }
  }
  return whole;
}

}  // namespace

Totals run_batch(const BatchRequest& request) {
  check_apart(request);
  if (request.standards.gates_time && !request.measure.timed)
    throw InputError("--gate time cannot be checked with --no-timing");
  // Throws if there is no such RenderDoc.
  host_candidates(request.measure.session.worker.renderdoc);
  const std::vector<Source> all = find_sources(request.paths, request.output, request.max_bytes);
  std::vector<Source> own;
  Listing everything, listing;
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string& id = everything[all[i].name] = Folder::id_of(all[i].name);
    if (i % request.shards + 1 != request.shard) continue;
    own.push_back(all[i]);
    listing[all[i].name] = id;
  }
  RunInfo run{.shard = {request.shard, request.shards}};
  if (request.baseline) compare_listing(*request.baseline, everything, run);

  const Folder folder = Folder::claim(request.output);
  measure_all(request, folder, std::move(own));
  run.unused_rules = judge_all(request, folder, listing);
  if (request.shards == 1) fail_unused_rules(run, std::exchange(run.unused_rules, {}));
  return finish(folder, listing, std::move(run));
}

Totals merge_shards(const BatchRequest& request) {
  check_apart(request);
  RunInfo run = join_runs(request.paths);
  const Folder folder = Folder::claim(request.output);
  folder.begin_writing();
  Listing listing;
  for (const std::filesystem::path& path : request.paths) {
    Folder(path).for_each_record([&](const std::string& id, const Record& record) {
      // Names that are not UTF-8 may have become one.
      listing[listing.contains(record.name) ? record.name + id : record.name] = id;
      folder.attach_all(id, Folder(path));
      folder.write(id, record);
    });
  }
  if (request.baseline) compare_listing(*request.baseline, listing, run);
  fail_unused_rules(run, judge_all(request, folder, listing));
  return finish(folder, listing, std::move(run));
}

}  // namespace shaderprobe::batch
