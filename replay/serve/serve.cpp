#include "replay/serve/json_rpc.h"
#include "replay/serve/servers.h"

namespace shaderprobe::serve {
namespace {

/// That of the first ErrorCode. JSON-RPC keeps negative ones for itself.
constexpr int kFirstErrorCode = 1000;

/// JSON has a line's end only between tokens.
std::string on_one_line(std::string_view json) {
  std::string line;
  line.reserve(json.size());
  bool is_indent = false;
  for (const char letter : json) {
    is_indent = letter == '\n' || (is_indent && letter == ' ');
    if (!is_indent) line += letter;
  }
  return line;
}

RpcError error_of(const Outcome& outcome, ErrorCode code) {
  const auto index = static_cast<size_t>(code);
  Json data = {{"name", kErrorNames.at(index)}, {"status", outcome.status}};
  for (const auto& [file, line, text] : outcome.diagnostics)
    data["diagnostics"].push_back({{"file", file}, {"line", line}, {"text", text}});
  // As printf's messages from before the device was lost.
  if (Json partial = parse_json(outcome.output); partial.is_object())
    data["result"] = std::move(partial);
  return {outcome.is_usage ? RpcError::kInvalidParams : kFirstErrorCode + static_cast<int>(index),
          outcome.message, data};
}

std::string answer(const RpcServer& server, Calls& calls, const RpcRequest& request) {
  if (request.method == "close") {
    const Json capture = request.params.value("capture", Json());
    if (!capture.is_string()) throw RpcError(RpcError::kInvalidParams, "close needs a capture");
    return dump({{"closed", calls.close(capture.get<std::string>())}});
  }
  const cli::CommandType* type = calls.find(request.method);
  if (type == nullptr)
    throw RpcError(RpcError::kMethodNotFound, "there is no method called " + request.method);

  Json params = request.params;
  const bool notifies = params.value("progress", Json()) == true && request.id;
  params.erase("progress");
  const Json id = request.id.value_or(Json());
  const auto progress = [&](const std::string& message) {
    if (notifies) server.notify("progress", {{"id", id}, {"message", message}});
  };
  const Outcome outcome = calls.run(*type, std::move(params), true, progress);
  if (outcome.error) throw error_of(outcome, *outcome.error);
  if (notifies)
    server.notify("finished", {{"id", id}, {"status", outcome.status}, {"notes", outcome.notes}});
  return on_one_line(outcome.output);
}

}  // namespace

void serve_json_rpc(cli::CommandTypes types, const ServerOptions& options) {
  RpcServer server({.cancel_method = "cancel", .cancel_id = "id"});
  Calls calls(types, options, server.cancelled());
  server.run([&](const RpcRequest& request) { return answer(server, calls, request); });
}

}  // namespace shaderprobe::serve
