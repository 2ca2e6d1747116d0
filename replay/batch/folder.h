#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "instrument/values/value_json.h"
#include "replay/os/descriptor.h"

namespace shaderprobe::batch {

/// The pictures that a record may have.
inline constexpr std::array<const char*, 4> kImages = {"picture", "heatmap", "picture-before",
                                                       "heatmap-before"};

/// A folder of results. Each capture's record is a file of its own, written whole. So a killed run
/// keeps all that it finished, and nothing needs more than one record in memory.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  /// Throws InputError unless a run has finished there.
  static Folder finished(const std::filesystem::path& path);
  /// Makes it if need be, keeps other runs out, and takes away the reports of the run before.
  static Folder start(const std::filesystem::path& path);
  static std::string id_of(const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path image(const std::string& id, const std::string& which) const;

  /// Nothing if there is none. Throws InputError if it is damaged.
  std::optional<Json> read(const std::string& id) const;
  void write(const std::string& id, const Json& record) const;
  /// Removes a record and its pictures.
  void forget(const std::string& id) const;
  /// Copies a picture of another folder's record, or removes ours if that has none.
  void take_image(const std::string& id, const std::string& which,
                  const std::filesystem::path& from) const;
  /// The same for all the pictures of a record.
  void take_images(const std::string& id, const Folder& from) const;

  /// What holds for the whole run: `captures`, which are the ids in the order of their names,
  /// `missing` and `shard`.
  Json read_run() const;
  /// Also removes the records that it does not list.
  void write_run(const Json& run) const;

 private:
  std::filesystem::path record_file(const std::string& id) const;

  std::filesystem::path path_;
  std::shared_ptr<os::Descriptor> lock_;
};

}  // namespace shaderprobe::batch
