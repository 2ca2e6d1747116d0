#include "replay/batch/folder.h"

#include <set>

#include "instrument/error.h"
#include "replay/batch/hash.h"
#include "replay/os/files.h"

namespace shaderprobe::batch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kIdLength = 16;

bool is_id(std::string_view text) {
  return text.size() == kIdLength &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Json read_json(const fs::path& file) {
  Json json = parse_json(os::read_file(file));
  if (!json.is_object() || json.value("format", Json()) != kJsonFormat)
    throw InputError(file.string() + " is damaged, or of a later version of shaderprobe");
  return json;
}

void write_json(const fs::path& file, const Json& json) {
  os::write_atomically(file, [&](std::ostream& out) { out << dump(json) << '\n'; });
}

}  // namespace

Folder Folder::finished(const fs::path& path) {
  if (!fs::exists(path / "run.json"))
    throw InputError(path.string() + " does not hold the results of a finished batch");
  return Folder(path);
}

Folder Folder::start(const fs::path& path) {
  fs::create_directories(path / "captures");
  Folder folder(path);
  folder.lock_ = std::make_shared<os::Descriptor>(os::lock_folder(path));
  for (const char* name : {"run.json", "results.json", "junit.xml", "summary.md", "index.html"})
    fs::remove(path / name);
  return folder;
}

std::string Folder::id_of(const std::string& name) {
  return Hash().add(name).text();
}

fs::path Folder::image(const std::string& id, const std::string& which) const {
  return path_ / "captures" / (id + "-" + which + ".png");
}

fs::path Folder::record_file(const std::string& id) const {
  return path_ / "captures" / (id + ".json");
}

std::optional<Json> Folder::read(const std::string& id) const {
  const fs::path file = record_file(id);
  return fs::exists(file) ? std::optional(read_json(file)) : std::nullopt;
}

void Folder::write(const std::string& id, const Json& record) const {
  write_json(record_file(id), record);
}

void Folder::forget(const std::string& id) const {
  fs::remove(record_file(id));
  for (const char* which : kImages) fs::remove(image(id, which));
}

void Folder::take_image(const std::string& id, const std::string& which,
                        const fs::path& from) const {
  if (!fs::exists(from)) {
    fs::remove(image(id, which));
    return;
  }
  os::write_atomically(image(id, which), [&](std::ostream& out) { os::copy_file_to(from, out); });
}

void Folder::take_images(const std::string& id, const Folder& from) const {
  for (const char* which : kImages) take_image(id, which, from.image(id, which));
}

Json Folder::read_run() const {
  Json run = read_json(path_ / "run.json");
  for (const Json& id : run.at("captures")) {
    if (!is_id(id.get<std::string>()))
      throw InputError((path_ / "run.json").string() + " is damaged");
  }
  return run;
}

void Folder::write_run(const Json& run) const {
  const auto listed = run.at("captures").get<std::set<std::string>>();
  std::vector<fs::path> stale;
  for (const fs::path& file : fs::directory_iterator(path_ / "captures")) {
    const std::string name = file.filename();
    const std::string id = name.substr(0, kIdLength);
    const bool is_ours = is_id(id) && (file.extension() == ".json" || file.extension() == ".png");
    if ((is_ours && !listed.contains(id)) || name.starts_with(".shaderprobe-"))
      stale.push_back(file);
  }
  for (const fs::path& file : stale) fs::remove(file);
  write_json(path_ / "run.json", run);
}

}  // namespace shaderprobe::batch
