#include "replay/batch/kept_outputs.h"

#include <archive.h>
#include <archive_entry.h>

#include <ostream>
#include <set>

#include "replay/os/files.h"
#include "replay/target/hash.h"

namespace shaderprobe::batch {

void keep_outputs(const std::filesystem::path& file, const std::vector<OutputRecord>& records,
                  const Outputs& outputs) {
  os::write_atomically(file, [&](std::ostream& out) {
    const std::shared_ptr<archive> writer(archive_write_new(), archive_write_free);
    archive_write_set_format_zip(writer.get());
    archive_write_set_options(writer.get(), "zip:compression-level=1");
    archive_write_set_bytes_in_last_block(writer.get(), 1);
    const auto put = [](archive*, void* stream, const void* bytes, size_t size) {
      static_cast<std::ostream*>(stream)->write(static_cast<const char*>(bytes),
                                                static_cast<std::streamsize>(size));
      return static_cast<la_ssize_t>(size);
    };
    archive_write_open(writer.get(), &out, nullptr, put, nullptr);
    const std::byte* next = outputs.bytes.data();
    std::set<std::string> kept;
    for (const auto& [output, hash, is_stable, use] : records) {
      const std::byte* bytes = std::exchange(next, next + output.size);
      if (!kept.insert(hash).second) continue;
      const std::shared_ptr<archive_entry> entry(archive_entry_new(), archive_entry_free);
      archive_entry_set_pathname(entry.get(), hash.c_str());
      archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
      archive_entry_set_size(entry.get(), static_cast<la_int64_t>(output.size));
      archive_write_header(writer.get(), entry.get());
      archive_write_data(writer.get(), bytes, output.size);
    }
  });
}

std::optional<std::string> read_kept_output(const std::filesystem::path& file,
                                            const OutputRecord& record) {
  const std::shared_ptr<archive> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(reader.get());
  if (archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) != ARCHIVE_OK) return {};
  for (archive_entry* entry = nullptr;
       archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || name != record.hash) continue;
    std::string bytes(record.output.size, '\0');
    archive_read_data(reader.get(), bytes.data(), bytes.size());
    if (Hash().add(bytes).text() == record.hash) return bytes;
  }
  return std::nullopt;
}

}  // namespace shaderprobe::batch
