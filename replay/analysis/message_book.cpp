#include "replay/analysis/message_book.h"

#include <fmt/format.h>

#include "instrument/messages/decode.h"

namespace shaderprobe {

/// The index of the first of a module's origins, which are added if it is new.
uint32_t MessageBook::origins_of(const std::shared_ptr<const PrintfModule>& module,
                                 const Shader* shader) {
  const auto [found, is_new] = first_origins_.try_emplace(shader, result_.origins.size());
  if (!is_new) return found->second;
  const MessageTable& table = modules_.emplace_back(module)->table;
  add_warnings(result_.about.warnings, table.warnings);
  for (const MessageSite& site : table.sites) {
    const MessageFormat& format = formats_.emplace_back(table.types, site);
    const std::string file(table.source.file_name(site.location));
    result_.origins.push_back({file, site.location.line, site.format, format.mismatches()});
    for (const std::string& mismatch : format.mismatches()) {
      add_warnings(result_.about.warnings,
                   {fmt::format("the printf at {}:{} does not match its arguments: {}", file,
                                site.location.line, mismatch)});
    }
  }
  return found->second;
}

size_t MessageBook::keep(const std::vector<Speaker>& speakers, std::span<const uint32_t> words) {
  std::vector<const MessageTable*> tables;
  std::vector<uint32_t> firsts;
  for (const Speaker& speaker : speakers) {
    tables.push_back(&speaker.module->table);
    firsts.push_back(origins_of(speaker.module, speaker.setup.shader));
  }
  std::vector<RawMessage> raw = decode_messages(words, tables);
  raw.resize(std::min(raw.size(), limit_ - result_.messages.size()));
  for (const RawMessage& message : raw) {
    const Speaker& speaker = speakers[message.tag];
    const uint32_t origin = firsts[message.tag] + message.site;
    result_.messages.push_back({speaker.event, InvocationId::of(speaker.setup, message.key), origin,
                                formats_[origin].text(message.values)});
  }
  return raw.size();
}

void MessageBook::close() {
  std::ranges::stable_sort(result_.messages, {}, &Message::event);
  if (result_.dropped == 0) return;
  result_.about.warnings.push_back(fmt::format(
      "{} messages were dropped; select less, or raise --limit or --max-bytes", result_.dropped));
}

}  // namespace shaderprobe
