#pragma once

#include <nlohmann/json.hpp>
#include "instrument/slice/data_flow.h"
#include "replay/history/texel.h"

namespace shaderprobe {

/// The images and buffers behind one shader's variables in one event.
class BoundResources {
 public:
  struct View {
    /// Its first mip and layer.
    Subimage image;
    /// Of a buffer, in bytes.
    uint64_t offset = 0;
  };

  /// `state` is the event's.
  BoundResources(Session& session, const ShaderEvent& work, Stage stage, const Json& state);

  std::optional<View> view_of(const FlowAccess& access) const;
  /// The texel nearest to where an access falls. Nothing beyond the image's edge, unless the image
  /// is taken to be clamped: samplers are not known. `invocation` has made the access.
  std::optional<Texel> texel_of(const FlowAccess& access, const Invocation& invocation,
                                bool clamps) const;
  /// False if the GPU has chosen among several.
  bool knows_mip(const FlowAccess& access) const;
  /// The variables through which the shader may write to a resource, each with its view.
  std::multimap<spirv::Id, View> writers_of(uint64_t resource) const;

 private:
  Session& session_;
  const spirv::Module& module_;
  /// By variable, and then by element.
  std::map<spirv::Id, std::vector<std::optional<View>>> views_;
  std::set<spirv::Id> writable_;
};

}  // namespace shaderprobe
