#include "replay/batch/folder.h"

#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/error.h"
#include "replay/os/files.h"
#include "replay/target/hash.h"

namespace shaderprobe::batch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kIdLength = 16;
/// By Attachment.
constexpr std::array<std::string_view, 6> kAttachmentEndings = {
    "-picture.png",        "-heatmap.png", "-picture-before.png",
    "-heatmap-before.png", "-outputs.zip", "-fingerprint.json"};
/// run.json is written first and removed last, so the others never stand without it.
constexpr std::array kRunFiles = {"results.json", "junit.xml", "summary.md", "index.html",
                                  "run.json"};

bool is_id(std::string_view text) {
  return text.size() == kIdLength &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_attachment(std::string_view name) {
  return is_id(name.substr(0, kIdLength)) &&
         std::ranges::count(kAttachmentEndings, name.substr(kIdLength)) != 0;
}

bool is_temporary(std::string_view name) {
  return name.starts_with(".shaderprobe-") && name.ends_with(".tmp");
}

template <class Read>
auto read_json(const fs::path& file, const Read& read) {
  const Json json = parse_json(os::read_file(file));
  try {
    if (json.is_object() && json.value("format", Json()) == kJsonFormat) return read(json);
  } catch (const Json::exception&) {
  } catch (const InputError&) {
  }
  throw InputError(file.string() + " is damaged, or of a later version of shaderprobe");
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

Folder Folder::claim(const fs::path& path) {
  fs::create_directories(path);
  Folder folder(path);
  folder.lock_ = std::make_shared<os::Descriptor>(os::lock_folder(path));
  folder.check_is_ours();
  return folder;
}

bool Folder::is_finished() const {
  try {
    read_run();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool Folder::has_record(const std::string& id) const {
  try {
    return is_id(id) && read(id);
  } catch (const InputError&) {
    return false;
  }
}

void Folder::check_is_ours() const {
  if (is_finished()) return;
  const auto refuse = [&](const fs::path& file) {
    throw InputError("cannot write to " + path_.string() + ": no batch has written " +
                     file.string() + "; choose a new or empty folder");
  };
  for (const char* name : kRunFiles) {
    if (fs::exists(fs::symlink_status(path_ / name))) refuse(path_ / name);
  }
  if (!fs::exists(path_ / "captures")) return;
  // A run that was killed has left only these.
  for (const fs::path& file : fs::directory_iterator(path_ / "captures")) {
    const std::string name = file.filename();
    if (!is_attachment(name) && !is_temporary(name) &&
        !(file.extension() == ".json" && has_record(file.stem())))
      refuse(file);
  }
}

void Folder::begin_writing() const {
  fs::create_directories(path_ / "captures");
  for (const char* name : kRunFiles) fs::remove(path_ / name);
}

std::string Folder::id_of(const std::string& name) {
  return Hash().add(name).text();
}

fs::path Folder::file_of(const std::string& id, Attachment which) const {
  return path_ / "captures" / (id + std::string(kAttachmentEndings[static_cast<size_t>(which)]));
}

fs::path Folder::record_file(const std::string& id) const {
  return path_ / "captures" / (id + ".json");
}

std::optional<Record> Folder::read(const std::string& id) const {
  const fs::path file = record_file(id);
  return fs::exists(file) ? std::optional(read_json(file, record_from_json)) : std::nullopt;
}

void Folder::write(const std::string& id, const Record& record) const {
  write_json(record_file(id), record_to_json(record));
}

std::optional<FrameFingerprint> Folder::read_fingerprint(const std::string& id) const {
  try {
    return read_json(file_of(id, Attachment::Fingerprint), fingerprint_from_json);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Folder::write_fingerprint(const std::string& id, const FrameFingerprint& fingerprint) const {
  write_json(file_of(id, Attachment::Fingerprint), fingerprint_to_json(fingerprint));
}

void Folder::forget(const std::string& id) const {
  fs::remove(record_file(id));
  for (size_t i = 0; i < kAttachmentEndings.size(); ++i)
    fs::remove(file_of(id, static_cast<Attachment>(i)));
}

void Folder::attach(const std::string& id, Attachment which, const fs::path& from) const {
  if (!fs::exists(from)) {
    fs::remove(file_of(id, which));
    return;
  }
  os::write_atomically(file_of(id, which), [&](std::ostream& out) { os::copy_file_to(from, out); });
}

void Folder::attach_all(const std::string& id, const Folder& from) const {
  for (size_t i = 0; i < kAttachmentEndings.size(); ++i) {
    const auto which = static_cast<Attachment>(i);
    attach(id, which, from.file_of(id, which));
  }
}

RunInfo Folder::read_run() const {
  return read_json(path_ / "run.json", [](const Json& json) {
    RunInfo run{.shard = json.at("shard"),
                .ids = json.at("captures"),
                .missing = json.at("missing"),
                .uncompared = json.value("uncompared", std::set<std::string>()),
                .unused_rules = json.value("unused_rules", std::set<uint32_t>())};
    if (!std::ranges::all_of(run.ids, is_id)) throw InputError("an id is none");
    return run;
  });
}

void Folder::write_run(const RunInfo& run) const {
  const std::set<std::string> listed(run.ids.begin(), run.ids.end());
  const std::vector<fs::path> files(fs::directory_iterator(path_ / "captures"), {});
  for (const fs::path& file : files) {
    if (is_temporary(file.filename().native())) fs::remove(file);
    if (file.extension() == ".json" && !listed.contains(file.stem()) && has_record(file.stem()))
      forget(file.stem());
  }
  write_json(path_ / "run.json", {{"format", kJsonFormat},
                                  {"shard", run.shard},
                                  {"captures", run.ids},
                                  {"missing", run.missing},
                                  {"uncompared", run.uncompared},
                                  {"unused_rules", run.unused_rules}});
}

void Folder::for_each_record(
    const std::function<void(const std::string&, const Record&)>& visit) const {
  for (const std::string& id : read_run().ids) {
    const std::optional<Record> record = read(id);
    if (!record) throw InputError(path_.string() + " lacks the record captures/" + id + ".json");
    visit(id, *record);
  }
}

}  // namespace shaderprobe::batch
