#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "replay/batch/record.h"
#include "replay/compare/fingerprint.h"
#include "replay/os/descriptor.h"

namespace shaderprobe::batch {

/// The files that a record may have beside it.
enum class Attachment : uint8_t {
  Picture,
  Heatmap,
  PictureBefore,
  HeatmapBefore,
  Outputs,
  Fingerprint
};

/// What holds for a whole run.
struct RunInfo {
  /// From 1, and how many there are.
  std::array<uint32_t, 2> shard = {1, 1};
  /// In the order of the captures' names.
  std::vector<std::string> ids;
  /// The names of the baseline's captures that the run lacks.
  std::set<std::string> missing;
  /// What was asked for and could not be compared, and belongs to no one capture.
  std::set<std::string> uncompared;
  /// Of a shard: the lines of the budget's rules that match nothing in it, and may in another.
  std::set<uint32_t> unused_rules;
};

/// A folder of results. Each capture's record is a file of its own, written whole. So a killed run
/// keeps all that it finished, and nothing needs more than one record in memory.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}
  /// Throws InputError unless a run has finished there.
  static Folder finished(const std::filesystem::path& path);
  /// Makes it if need be, and keeps other runs out. Throws InputError if a run would replace or
  /// remove anything there that no run has written.
  static Folder claim(const std::filesystem::path& path);
  static std::string id_of(const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  bool is_finished() const;
  /// Takes away the reports of the run before. Comes before any other change.
  void begin_writing() const;

  std::filesystem::path file_of(const std::string& id, Attachment which) const;
  /// Nothing if there is none. Throws InputError if it is damaged.
  std::optional<Record> read(const std::string& id) const;
  void write(const std::string& id, const Record& record) const;
  /// Nothing if there is none, or it is damaged.
  std::optional<FrameFingerprint> read_fingerprint(const std::string& id) const;
  void write_fingerprint(const std::string& id, const FrameFingerprint& fingerprint) const;
  /// Removes a record and its attachments.
  void forget(const std::string& id) const;
  /// Copies a file in, or removes ours if there is no such file.
  void attach(const std::string& id, Attachment which, const std::filesystem::path& from) const;
  /// The same for all the attachments of another folder's record.
  void attach_all(const std::string& id, const Folder& from) const;

  RunInfo read_run() const;
  /// Also removes the records that it does not list.
  void write_run(const RunInfo& run) const;
  /// Gives each record of a finished run in turn, with its id.
  void for_each_record(const std::function<void(const std::string&, const Record&)>& visit) const;

 private:
  std::filesystem::path record_file(const std::string& id) const;
  bool has_record(const std::string& id) const;
  void check_is_ours() const;

  std::filesystem::path path_;
  std::shared_ptr<os::Descriptor> lock_;
};

}  // namespace shaderprobe::batch
