#include "replay/report/printf_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "instrument/source/files.h"
#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"
#include "replay/report/common.h"
#include "replay/report/text.h"

namespace shaderprobe {

void write_messages_text(std::ostream& out, const PrintfResult& result) {
  for (const Message& message : result.messages) {
    const MessageOrigin& origin = result.origins[message.origin];
    const std::string start =
        printable(fmt::format("event {}, {}, {}:{}: ", message.event,
                              describe(message.id.invocation()), origin.file, origin.line));
    std::vector<std::string> lines = split_lines(message.text);
    if (lines.empty()) lines.emplace_back();
    for (const std::string& line : lines) out << start << printable(line) << '\n';
  }
}

void write_messages_json(std::ostream& out, const PrintfResult& result) {
  Json head = provenance_to_json(result.about, "printf");
  head["dropped"] = result.dropped;
  if (!result.failure.empty()) {
    head["failure"] = result.failure;
    head["dropped"] = nullptr;
  }
  head["mismatches"] = Json::array();
  for (const MessageOrigin& origin : result.origins) {
    for (const std::string& problem : origin.mismatches) {
      head["mismatches"].push_back({{"file", origin.file},
                                    {"line", origin.line},
                                    {"format", *origin.format},
                                    {"problem", problem}});
    }
  }
  write_list(out << opened(head), "messages", result.messages, [&](const Message& message) {
    const MessageOrigin& origin = result.origins[message.origin];
    Json json = {{"event", message.event},
                 {"text", message.text},
                 {"file", origin.file},
                 {"line", origin.line}};
    json.update(invocation_id_to_json(message.id.invocation()));
    if (!origin.mismatches.empty()) json["mismatch"] = true;
    return dump(json);
  });
  out << "}\n";
}

PrintfResult messages_from_json(const Json& json) {
  PrintfResult result{.about = provenance_from_json(json), .failure = json.value("failure", "")};
  if (result.failure.empty()) result.dropped = json.at("dropped");
  std::map<std::pair<std::string, uint32_t>, uint32_t> origins;
  for (const Json& message : json.at("messages")) {
    const auto [origin, is_new] =
        origins.try_emplace({message.at("file"), message.at("line")}, result.origins.size());
    if (is_new) result.origins.push_back({origin->first.first, origin->first.second});
    result.messages.push_back({message.at("event"),
                               InvocationId::of(invocation_id_from_json(message)), origin->second,
                               message.at("text")});
  }
  return result;
}

}  // namespace shaderprobe
