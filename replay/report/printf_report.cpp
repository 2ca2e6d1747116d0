#include "replay/report/printf_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "instrument/source/files.h"
#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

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
  Json head = provenance_to_json(result.info, "printf");
  head["dropped"] = result.dropped;
  head["matched"] = result.matched;
  if (!result.failure.empty()) {
    head["failure"] = result.failure;
    head["dropped"] = nullptr;
  }
  head["mismatches"] = head["origins"] = Json::array();
  for (const MessageOrigin& origin : result.origins) {
    head["origins"].push_back({{"file", origin.file},
                               {"line", origin.line},
                               {"format", origin.format ? Json(*origin.format) : Json()},
                               {"problems", origin.mismatches}});
    for (const std::string& problem : origin.mismatches) {
      head["mismatches"].push_back({{"file", origin.file},
                                    {"line", origin.line},
                                    {"format", origin.format.value_or("")},
                                    {"problem", problem}});
    }
  }
  write_list(out << opened(head), "messages", result.messages, [&](const Message& message) {
    const MessageOrigin& origin = result.origins[message.origin];
    Json json = {{"event", message.event},
                 {"text", message.text},
                 {"file", origin.file},
                 {"line", origin.line},
                 {"origin", message.origin}};
    json.update(invocation_id_to_json(message.id.invocation()));
    if (!origin.mismatches.empty()) json["mismatch"] = true;
    return dump(json);
  });
  out << "}\n";
}

PrintfResult messages_from_json(const Json& json) {
  PrintfResult result{.info = provenance_from_json(json),
                      .matched = json.value("matched", true),
                      .failure = json.value("failure", "")};
  if (result.failure.empty()) result.dropped = json.at("dropped");
  for (const Json& origin : json.value("origins", Json::array())) {
    result.origins.push_back({.file = origin.at("file"),
                              .line = origin.at("line"),
                              .mismatches = origin.at("problems")});
    if (!origin.at("format").is_null())
      result.origins.back().format = origin["format"].get<std::string>();
  }
  // A file without that list has only each message's place.
  std::map<std::pair<std::string, uint32_t>, uint32_t> places;
  const auto origin_of = [&](const Json& message) -> uint32_t {
    if (const auto listed = message.value("origin", ~0U); listed < result.origins.size())
      return listed;
    const auto [place, is_new] =
        places.try_emplace({message.at("file"), message.at("line")}, result.origins.size());
    if (is_new) result.origins.push_back({place->first.first, place->first.second});
    return place->second;
  };
  for (const Json& message : json.at("messages"))
    result.messages.push_back({message.at("event"),
                               InvocationId::of(invocation_id_from_json(message)),
                               origin_of(message), message.at("text")});
  return result;
}

}  // namespace shaderprobe
