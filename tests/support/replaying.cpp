#include "tests/support/replaying.h"

#include <cstring>

#include "replay/os/files.h"

namespace shaderprobe::test {

NpyArray read_npy(const std::filesystem::path& path) {
  const std::string bytes = os::read_file(path);
  const size_t data =
      10 + static_cast<uint8_t>(bytes.at(8)) + 256 * static_cast<uint8_t>(bytes.at(9));
  const std::string header = bytes.substr(10, data - 10);
  if (!bytes.starts_with("\x93NUMPY\x01") || data % 64 != 0 ||
      !header.starts_with("{'descr': '<f8', 'fortran_order': False, 'shape': (")) {
    throw std::runtime_error("not an NPY file of float64: " + header);
  }
  const std::string shape = header.substr(header.find('(') + 1);
  NpyArray array{std::stoul(shape), std::stoul(shape.substr(shape.find(',') + 1))};
  const size_t second_comma = shape.find(',', shape.find(',') + 1);
  if (second_comma < shape.find(')')) array.components = std::stoul(shape.substr(second_comma + 1));
  array.values.resize(array.height * array.width * array.components);
  if (bytes.size() != data + array.values.size() * 8)
    throw std::runtime_error("the NPY file has the wrong size");
  std::memcpy(array.values.data(), &bytes[data], bytes.size() - data);
  return array;
}

Run shaderprobe(const Arguments& arguments, const Environment& environment) {
  os::Launch launch{
      {os::environment("SHADERPROBE_UNDER_TEST").value_or(sibling_program("shaderprobe"))},
      environment};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  os::Output output = os::run(launch);
  if (output.status.signal != 0)
    throw std::runtime_error("shaderprobe " + output.status.describe());
  return {output.status.code, std::move(output.out), std::move(output.err)};
}

Json shaderprobe_json(Arguments arguments) {
  arguments.emplace_back("--json");
  const Run run = shaderprobe(arguments);
  if (run.status != 0)
    throw std::runtime_error("exit status " + std::to_string(run.status) + ": " + run.err);
  return run.json();
}

Capture::Capture(std::filesystem::path file) : path(std::move(file)) {
  const Json listed = shaderprobe_json({"events", path});
  for (const Json& event : listed["events"]) {
    if (event["kind"] == "draw" || event["kind"] == "dispatch") events.push_back(event["id"]);
  }
}

Arguments Capture::on(const std::string& command, size_t index, const Arguments& more) const {
  Arguments arguments = {command, path, "--event", std::to_string(events.at(index))};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

HeatmapRun heatmap(const std::filesystem::path& capture, const Arguments& more) {
  const TempFolder folder;
  Arguments arguments = {"heatmap", capture, "-o", folder / "cells.npy"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  Json json = shaderprobe_json(arguments);
  return {std::move(json), read_npy(folder / "cells.npy")};
}

const Json& find(const Json& list, const std::string& key, const Json& value) {
  for (const Json& item : list) {
    if (item.contains(key) && item[key] == value) return item;
  }
  throw std::runtime_error("no " + key + " is " + value.dump() + " in " +
                           list.dump().substr(0, 2000));
}

Capture capture_fragments(CapturingDevice& device, const Words& fragment, uint32_t width,
                          uint32_t height, const std::vector<gpu::Binding>& bindings) {
  const gpu::Image target(device, {VK_FORMAT_R32G32B32A32_SFLOAT, width, height});
  const gpu::Pass pass(device, {.colors = {target}});
  const gpu::Pipeline pipeline(
      pass, {.vertex = {fullscreen_vertex_shader()}, .fragment = {fragment}, .bindings = bindings});
  return Capture(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
}

Capture capture_dispatch(CapturingDevice& device, const gpu::ComputeDescription& description,
                         uint32_t groups_x, uint32_t groups_y, uint32_t groups_z) {
  const gpu::Pipeline pipeline(device, description);
  return Capture(device.capture(
      [&](VkCommandBuffer cmd) { pipeline.dispatch(cmd, groups_x, groups_y, groups_z); }));
}

}  // namespace shaderprobe::test
