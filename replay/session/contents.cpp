// How a Session reads a capture's images and buffers, and the arguments of its copies.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "replay/session/replies.h"
#include "replay/session/session.h"

namespace shaderprobe {

const std::map<uint64_t, Resource>& Session::resources() {
  if (!resources_)
    resources_ = resources_in(worker().call("resources", Json::object(), "listing the resources"));
  return *resources_;
}

const Ending& Session::ending() {
  if (ending_) return *ending_;
  // Only OpenGL's state has a say.
  if (device_.caps.glsl_version != 0) seek(events_.back().id);
  return ending_.emplace(
      ending_in(worker().call("ending", Json::object(), "finding the final image")));
}

std::optional<Image> Session::image(uint32_t id, const Subimage& which) {
  const bool flips = ending().is_bottom_up;
  seek(id);
  const Json json = worker().call("image",
                                  {{"resource", which.resource},
                                   {"mip", which.mip},
                                   {"layer", which.layer},
                                   {"sample", which.sample},
                                   {"flips", flips}},
                                  "reading an image");
  std::vector<std::byte> bytes;
  worker_->read_bulk(bytes, json.at("bytes"));
  return image_in(json, bytes);
}

std::vector<std::byte> Session::bytes_of(uint32_t id, uint64_t resource) {
  seek(id);
  const Json size = worker().call("contents", {{"resource", resource}}, "reading a resource");
  std::vector<std::byte> bytes;
  worker_->read_bulk(bytes, size);
  return bytes;
}

std::optional<std::vector<TransferRegion>> Session::regions(uint32_t id) {
  // OpenGL's blits go by the framebuffers that are bound.
  if (device_.caps.glsl_version != 0) seek(id);
  return regions_in(worker().call("regions", {{"event", id}}, "reading a copy's arguments"));
}

std::vector<uint32_t> Session::vertex_indices(uint32_t id) {
  const Event& draw = event(id);
  std::vector<uint32_t> indices(draw.indexed ? 0 : draw.vertices);
  std::iota(indices.begin(), indices.end(), draw.first_vertex);
  if (!draw.indexed || draw.vertices == 0) return indices;
  seek(id);
  const Json size = worker().call("indices", {{"event", id}}, "reading a draw's indices");
  std::vector<std::byte> bytes;
  worker_->read_bulk(bytes, size);
  indices.resize(bytes.size() / 4);
  std::copy_n(bytes.data(), indices.size() * 4, reinterpret_cast<std::byte*>(indices.data()));
  return indices;
}

}  // namespace shaderprobe
