#pragma once

#include <memory>

#include "replay/analysis/trace.h"
#include "replay/history/bound_resources.h"

namespace shaderprobe {

/// One invocation with all that it computed.
struct FollowedInvocation {
  const ShaderEvent* work = nullptr;
  Invocation invocation;
  DataFlow flow;
  BoundResources bound;
};

/// A session, with what one analysis has read of it so far.
class FrameReader {
 public:
  explicit FrameReader(Session& session) : session(session), info(session.provenance({})) {}

  const Resource& resource(uint64_t id) const { return session.resources().at(id); }
  /// Null for an event that is no action of RenderDoc's.
  const Event* event(uint32_t id) const;
  const Json& state(uint32_t id);
  /// Empty if its format cannot be read.
  TexelValue value_after(uint32_t id, const Texel& texel);
  Trace trace(uint32_t id, const Selection& selection, Detail detail);
  /// The invocation must be from a trace at Detail::Everything.
  std::shared_ptr<const FollowedInvocation> follow(uint32_t id, Invocation invocation);

  Session& session;
  /// Gathers the warnings and the fidelity of all its runs.
  Provenance info;

 private:
  std::map<uint32_t, Json> states_;
  std::map<std::pair<uint32_t, Texel>, TexelValue> values_;
};

}  // namespace shaderprobe
