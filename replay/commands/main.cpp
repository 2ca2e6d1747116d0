#include <iostream>

#include <map>
#include "replay/commands/commands.h"

namespace shaderprobe::cli {

namespace {

std::multimap<int, CommandType>& registry() {
  static std::multimap<int, CommandType> by_place;
  return by_place;
}

}  // namespace

Registered::Registered(int place, CommandType type) {
  registry().emplace(place, std::move(type));
}

CommandTypes all_commands() {
  static const std::vector<const CommandType*> all = [] {
    std::vector<const CommandType*> types;
    for (const auto& [place, type] : registry()) types.push_back(&type);
    return types;
  }();
  return all;
}

}  // namespace shaderprobe::cli

int main(int count, char** arguments) {
  using namespace shaderprobe::cli;
  std::ios::sync_with_stdio(false);
  return run_command_line(all_commands(), {arguments + 1, arguments + count});
}
