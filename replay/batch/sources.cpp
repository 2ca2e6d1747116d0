#include "replay/batch/sources.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "instrument/error.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

namespace fs = std::filesystem;

bool is_capture(const std::string& name) {
  // macOS puts a file of attributes, whose name starts so, beside each one that it packs.
  return lower_case(name).ends_with(".rdc") &&
         !fs::path(name).filename().string().starts_with("._");
}

bool is_archive(const fs::path& file) {
  constexpr std::array kEndings = {".zip",     ".tar",    ".tgz",    ".tar.gz",
                                   ".tar.bz2", ".tar.xz", ".tar.zst"};
  return std::ranges::any_of(
      kEndings, [name = lower_case(file)](const char* ending) { return name.ends_with(ending); });
}

[[noreturn]] void fail(archive* reader, const fs::path& file) {
  const char* why = archive_error_string(reader);
  throw InputError(
      fmt::format("cannot read {}: {}", file.string(), why != nullptr ? why : "it is cut short"));
}

std::shared_ptr<archive> open_archive(const fs::path& file) {
  std::shared_ptr<archive> reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader.get());
  }
  if (archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) != ARCHIVE_OK)
    fail(reader.get(), file);
  return reader;
}

/// Null at the end.
archive_entry* next_entry(archive* reader, const fs::path& file) {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status < ARCHIVE_WARN) fail(reader, file);
  return status == ARCHIVE_EOF ? nullptr : entry;
}

std::string too_large(uint64_t max_bytes) {
  return fmt::format("it expands to more than {} bytes; --max-size allows more",
                     grouped(max_bytes));
}

std::string refusal(archive_entry* entry, const fs::path& path) {
  if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
    return "it is a link, or no plain file";
  if (path.is_absolute() || std::ranges::count(path, "..") != 0)
    return "its path leads outside the archive";
  return {};
}

void list_archive(const fs::path& file, const std::string& prefix, uint64_t max_bytes,
                  std::vector<Source>& sources) {
  const std::shared_ptr<archive> reader = open_archive(file);
  for (size_t index = 0; archive_entry* entry = next_entry(reader.get(), file); ++index) {
    const char* raw = archive_entry_pathname(entry);
    const std::string member = raw != nullptr ? raw : fmt::format("entry {}.rdc", index);
    std::string name = member;
    std::ranges::replace(name, '\\', '/');
    while (name.starts_with("./")) name.erase(0, 2);
    const bool is_huge = static_cast<uint64_t>(archive_entry_size(entry)) > max_bytes;
    // In a compressed tar, going past a member means expanding it.
    if (is_huge && archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE)
      return sources.push_back({prefix + name, file, member, index,
                                too_large(max_bytes) + ". The rest of the archive was not read"});
    if (is_capture(name))
      sources.push_back({prefix + name, file, member, index,
                         is_huge ? too_large(max_bytes) : refusal(entry, name)});
  }
}

void add_file(const fs::path& file, const std::string& name, const std::string& prefix,
              uint64_t max_bytes, std::vector<Source>& sources) {
  if (!is_archive(file)) return sources.push_back({name, file});
  try {
    list_archive(file, prefix, max_bytes, sources);
  } catch (const InputError& error) {
    sources.push_back({.name = name, .file = file, .problem = error.what()});
  }
}

/// Links to folders are followed, but not back to one that we are in.
void add_files_under(const fs::path& folder, std::vector<fs::path> outer,
                     std::vector<fs::path>& files) {
  const fs::path real = fs::canonical(folder);
  if (std::ranges::count(outer, real) != 0) return;
  outer.push_back(real);
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    // A link that leads nowhere may be a folder of captures that is not mounted.
    const bool is_lost_folder = !fs::exists(entry, ignored) && !entry.has_extension();
    if (fs::is_directory(entry, ignored)) {
      add_files_under(entry, outer, files);
    } else if (is_capture(entry) || is_archive(entry) || is_lost_folder) {
      files.push_back(entry);
    }
  }
}

std::vector<fs::path> files_under(const fs::path& folder, const fs::path& output) {
  std::vector<fs::path> files;
  add_files_under(folder, {fs::weakly_canonical(fs::absolute(output))}, files);
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<Source> find_sources(const std::vector<fs::path>& paths, const fs::path& output,
                                 uint64_t max_bytes) {
  std::vector<Source> sources;
  for (const fs::path& path : paths) {
    if (!fs::exists(path))
      throw InputError("cannot read " + path.string() + ": No such file or directory");
    if (!fs::is_directory(path)) {
      add_file(path, path.filename(), "", max_bytes, sources);
      continue;
    }
    for (const fs::path& file : files_under(path, output)) {
      const std::string name = file.lexically_relative(path);
      add_file(file, name, name + "/", max_bytes, sources);
    }
  }
  std::set<std::string_view> names;
  for (const Source& source : sources) {
    if (!names.insert(source.name).second)
      throw InputError("two captures are called " + source.name +
                       "; give a folder that holds both, so that their names differ");
  }
  if (sources.empty()) throw InputError("there is no .rdc file in those paths");
  return sources;
}

fs::path Extractor::fetch(const Source& source) {
  if (!source.problem.empty()) throw InputError(source.problem);
  if (source.member.empty()) return source.file;
  try {
    unpack(source);
  } catch (const InputError&) {
    reader_.reset();
    throw;
  }
  return scratch_;
}

void Extractor::unpack(const Source& source) {
  if (!reader_ || open_file_ != source.file || next_index_ > source.index) {
    reader_ = open_archive(open_file_ = source.file);
    next_index_ = 0;
  }
  for (; next_index_ <= source.index; ++next_index_) {
    if (next_entry(reader_.get(), source.file) == nullptr) fail(reader_.get(), source.file);
  }
  fs::remove(scratch_);
  os::write_atomically(scratch_, [&](std::ostream& out) {
    std::vector<char> block(1 << 16);
    // The size in a member's header may be a lie.
    for (uint64_t total = 0; out;) {
      const la_ssize_t count = archive_read_data(reader_.get(), block.data(), block.size());
      if (count < 0) fail(reader_.get(), source.file);
      if (count == 0) break;
      total += count;
      if (total > max_bytes_) throw InputError(too_large(max_bytes_));
      out.write(block.data(), count);
    }
  });
}

}  // namespace shaderprobe::batch
