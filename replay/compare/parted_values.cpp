#include "replay/compare/parted_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "instrument/slice/parting.h"
#include "replay/history/primitives.h"
#include "replay/history/why_sources.h"

namespace shaderprobe {
namespace {

/// Of the fragments at one pixel.
constexpr size_t kMostPairedInvocations = 4;

using NodeChoice = std::function<FlowNodes(const FollowedInvocation&, const spirv::Module&)>;

FlowNodes all_results(const FollowedInvocation& followed, const spirv::Module&) {
  FlowNodes nodes;
  for (const auto& [location, output] : followed.flow.outputs) {
    // A vertex's other outputs matter only if a fragment shows that they do.
    if (followed.invocation.stage == Stage::Fragment || location == kNone)
      nodes.insert(nodes.end(), output.begin(), output.end());
  }
  for (const FlowAccess& access : followed.flow.accesses) {
    if (access.is_store) nodes.insert(nodes.end(), access.nodes.begin(), access.nodes.end());
  }
  return nodes;
}

FlowNodes all_branches(const FollowedInvocation& followed, const spirv::Module& module) {
  FlowNodes nodes;
  for (uint32_t node = 0; node < followed.flow.nodes.size(); ++node) {
    const uint32_t position = followed.flow.nodes[node].position;
    if (position != kNone && (module[position].op() == spirv::Op::OpBranchConditional ||
                              module[position].op() == spirv::Op::OpSwitch))
      nodes.push_back(node);
  }
  return nodes;
}

std::vector<PartedValue> parted_in(FramePair& pair, const Both<uint32_t>& events,
                                   const Both<Selection>& selections, const NodeChoice& choose) {
  const auto runs = pair.both([&](FrameReader& frame, size_t side) {
    std::vector<std::shared_ptr<const FollowedInvocation>> all;
    for (Invocation& each :
         frame.trace(events[side], selections[side], Detail::Everything).invocations) {
      if (each.rejected != true && !each.truncated && all.size() < kMostPairedInvocations)
        all.push_back(frame.follow(events[side], std::move(each)));
    }
    return all;
  });
  std::vector<PartedValue> found;
  for (size_t i = 0; i < std::min(runs[0].size(), runs[1].size()); ++i) {
    const FollowedPair followed = {runs[0][i], runs[1][i]};
    const spirv::Module& module =
        pair.frames[1].session.shader(*followed[1]->work, followed[1]->invocation.stage).module();
    const NodeChoice roots =
        followed[0]->invocation.discarded() != followed[1]->invocation.discarded() ? all_branches
                                                                                   : choose;
    std::ranges::move(
        find_parted_values(pair, followed,
                           {roots(*followed[0], module), roots(*followed[1], module)}),
        std::back_inserter(found));
  }
  return found;
}

/// Empty if the vertices cannot be found, or give the same.
std::vector<PartedValue> behind_input(FramePair& pair, const FollowedPair& followed,
                                      const FlowAccess& input) {
  const auto vertices = pair.both([&](FrameReader& frame, size_t side) {
    return vertices_under(frame, *followed[side]->work, followed[side]->invocation);
  });
  Session& session = pair.frames[1].session;
  const auto location = session.shader(*followed[1]->work, Stage::Fragment)
                            .module()
                            .decoration(input.variable, spv::Decoration::Location);
  const NodeChoice varying = [&](const FollowedInvocation& vertex, const spirv::Module&) {
    const DataFlow& flow = vertex.flow;
    if (session.device().caps.glsl_version != 0)
      return flow.variables.contains(input.name) ? flow.variables.at(input.name) : FlowNodes();
    return location && flow.outputs.contains(*location) ? flow.outputs.at(*location) : FlowNodes();
  };
  for (size_t corner = 0; corner < std::min(vertices[0].size(), vertices[1].size()); ++corner) {
    const auto selection = [&](size_t side) {
      return Selection{.vertex = vertices[side][corner][0], .instance = vertices[side][corner][1]};
    };
    std::vector<PartedValue> found =
        parted_in(pair, {followed[0]->work->event.id, followed[1]->work->event.id},
                  {selection(0), selection(1)}, varying);
    if (!found.empty()) return found;
  }
  return {};
}

Alteration alteration_of(const Both<WhySource>& sources, const Source& text, Stage stage) {
  const WhySource& now = sources[1];
  const Alteration::Kind kind = now.kind == FlowAccess::Kind::Constant ? Alteration::Kind::Constant
                                : now.kind == FlowAccess::Kind::Texel  ? Alteration::Kind::Texture
                                                                       : Alteration::Kind::Buffer;
  return {kind,
          now.name,
          {dump(sources[0].value), dump(now.value)},
          stage,
          std::string(text.file_name(now.location)),
          now.location.line};
}

}  // namespace

std::vector<PartedValue> find_parted_values(FramePair& pair, const FollowedPair& followed,
                                            const Both<FlowNodes>& nodes) {
  const Stage stage = followed[1]->invocation.stage;
  const auto shader = [&](size_t side) -> Shader& {
    return pair.frames[side].session.shader(*followed[side]->work, stage);
  };
  if (shader(0).module().words() != shader(1).module().words()) return {};
  std::vector<PartedRead> reads =
      find_parted_reads({&followed[0]->flow, &followed[1]->flow}, nodes);
  // A pixel's colour has few nodes, and only its reads need an order.
  std::map<uint32_t, double> ranks;
  for (const Slice::Read& read :
       nodes[1].size() <= 4 ? slice_of(followed[1]->flow, shader(1).source(), nodes[1]).reads
                            : std::vector<Slice::Read>())
    ranks[read.access] = read.rank();
  std::ranges::stable_sort(reads, std::greater(),
                           [&](const PartedRead& read) { return ranks[read.access[1]]; });

  std::vector<PartedValue> found;
  bool has_asked_vertices = false;
  for (const PartedRead& read : reads) {
    const auto source = [&](size_t side) {
      return sources_of(pair.frames[side], *followed[side], shader(side).source(),
                        {{{read.access[side]}}})
          .at(0);
    };
    const Both<WhySource> sources = {source(0), source(1)};
    const bool is_input = sources[1].kind == FlowAccess::Kind::Input;
    if (is_input && stage == Stage::Fragment) {
      // Where a draw has moved, all its inputs differ, and each would take several replays.
      if (std::exchange(has_asked_vertices, true)) continue;
      std::vector<PartedValue> behind =
          behind_input(pair, followed, followed[1]->flow.accesses[read.access[1]]);
      std::ranges::move(behind, std::back_inserter(found));
      if (!behind.empty()) continue;
    }
    // Where a mesh lies in a shared buffer is no change.
    if (is_input && sources[1].name.starts_with("gl_")) continue;
    found.push_back(
        {alteration_of(sources, shader(1).source().source, stage), sources, read.has_moved});
  }
  return found;
}

std::vector<PartedValue> find_parted_values(FramePair& pair, const Both<uint32_t>& events,
                                            const Both<Selection>& selections) {
  return parted_in(pair, events, selections, all_results);
}

}  // namespace shaderprobe
