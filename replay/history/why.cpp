#include "replay/history/why.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "instrument/passes/operation_names.h"
#include "instrument/source/disassemble.h"
#include "instrument/spirv/operands.h"
#include "replay/history/colour_origin.h"
#include "replay/history/why_sources.h"

namespace shaderprobe {
namespace {

constexpr size_t kLongestChain = 64;

/// A pass over the screen passes a picture on, where a surface has a colour of its own.
bool is_screen_pass(const ShaderEvent& work) {
  constexpr uint32_t kQuadVertices = 6;
  return !work.event.is_draw() ||
         (work.event.vertices <= kQuadVertices && work.event.instances <= 1 && !work.event.is_mesh);
}

class Explainer {
 public:
  explicit Explainer(Session& session) : frame_(session) {}

  Why run(const WhyRequest& request) {
    const ImageChoice& choice = request.image;
    const uint32_t last = last_event(frame_.session, choice);
    if (!request.variable.empty()) {
      explain_variable(last, request);
    } else {
      why_.texel = choose_texel(frame_.session, choice, request.selection.pixels->x,
                                request.selection.pixels->y);
      why_.value = frame_.value_after(last, *why_.texel);
      explain(*why_.texel, last);
    }
    if (!why_.chain.empty()) add_vertices(frame_, why_.chain.back());
    why_.info = std::move(frame_.info);
    why_.info.event = choice.event;
    return std::move(why_);
  }

 private:
  void explain_variable(uint32_t event, const WhyRequest& request) {
    Trace trace = frame_.trace(event, request.selection, Detail::Everything);
    if (trace.invocations.empty()) throw InputError(explain_no_match(event, request.selection));
    const auto followed =
        frame_.follow(event, std::move(trace.invocations[visible_invocation(trace)]));
    const auto found = followed->flow.variables.find(request.variable);
    if (found == followed->flow.variables.end())
      throw InputError("the invocation writes no variable called " + request.variable +
                       "; its trace shows their names");
    for (const uint32_t node : found->second)
      why_.value.push_back(followed->flow.nodes[node].value.value_or(NAN));
    explain({.event = event, .kind = followed->work->event.kind, .value = why_.value},
            {followed, found->second});
  }

  /// A resolve mixes samples. The one that is nearest to the result stands for them.
  Texel nearest_sample(Texel texel, uint32_t event, const TexelValue& result) {
    std::pair<double, uint32_t> best = {INFINITY, 0};
    for (uint32_t count = frame_.resource(texel.image.resource).samples;
         texel.image.sample < count && best.first > 0; ++texel.image.sample) {
      const TexelValue value = frame_.value_after(event, texel);
      double distance = 0;
      for (size_t i = 0; i < std::min(value.size(), result.size()); ++i)
        distance +=
            std::isnan(result[i]) ? std::isnan(value[i]) ? 0 : 1 : std::abs(value[i] - result[i]);
      best = std::min(best, {distance, texel.image.sample});
    }
    texel.image.sample = best.second;
    return texel;
  }

  /// Adds the links behind a texel as it is after `last`, and returns the event of the first.
  std::optional<uint32_t> explain(const Texel& texel, uint32_t last) {
    if (why_.chain.size() >= kLongestChain) return std::nullopt;
    auto [write, blended] = find_colour_origin(frame_, texel, last, Detail::Everything);
    if (!write) return std::nullopt;
    WhyLink link{write->event, write->kind, texel, write->after, std::move(blended)};
    if (const TexelWrite::Fragment* fragment = write->shown()) {
      const auto followed = frame_.follow(write->event, fragment->invocation);
      const auto output = followed->flow.outputs.find(write->location.value_or(kNone));
      write->store = {followed,
                      output != followed->flow.outputs.end() ? output->second : FlowNodes()};
    }
    if (write->store) {
      FlowNodes& nodes = write->store->nodes;
      nodes.resize(std::min(nodes.size(), write->after.size()));
      explain(std::move(link), *write->store);
      return write->event;
    }
    const size_t index = why_.chain.size();
    why_.chain.push_back(std::move(link));
    if (!write->source) return write->event;
    const Texel source = write->kind == "resolve"
                             ? nearest_sample(*write->source, write->event - 1, write->after)
                             : *write->source;
    why_.chain[index].sources = {copied_source(frame_, source, write->event)};
    // Mips are made from each other within one event.
    const bool is_own =
        source.image.resource == texel.image.resource && source.image.mip < texel.image.mip;
    mark_followed(index, 0, explain(source, is_own ? write->event : write->event - 1));
    return write->event;
  }

  void mark_followed(size_t link, size_t source, std::optional<uint32_t> writer) {
    why_.chain[link].sources[source].written_by = writer;
    why_.chain[link].sources[source].is_followed = writer.has_value();
  }

  void explain(WhyLink link, ShaderStore store) {
    const FollowedInvocation& followed = *(link.invocation = store.invocation);
    Shader& shader = frame_.session.shader(*followed.work, followed.invocation.stage);
    // Alpha is no part of a colour.
    if (store.nodes.size() == 4) store.nodes.pop_back();
    link.shader = shader.name();
    link.nodes = store.nodes;
    link.slice = slice_of(followed.flow, shader.source(), store.nodes);
    link.sources = sources_of(frame_, followed, shader.source(), link.slice);
    if (const auto origin = link.slice.nan_origin;
        origin && *origin != kNone &&
        std::ranges::none_of(link.slice.reads, &Slice::Read::has_nan)) {
      const spirv::Instruction& in = shader.module()[*origin];
      link.nan_operation = built_in_function(shader.module(), in);
      if (link.nan_operation.empty()) link.nan_operation = opcode_name(in.op());
      link.nan_location = shader.source().places[*origin].location;
    }
    const size_t index = why_.chain.size();
    why_.chain.push_back(std::move(link));
    if (!why_.chain[index].nan_operation.empty()) return;
    for (size_t source = 0; source < why_.chain[index].sources.size(); ++source) {
      if (!is_worth_following(why_.chain[index], source)) continue;
      mark_followed(index, source, follow(why_.chain[index], source));
      if (why_.chain.size() > index + 1) return;
    }
  }

  bool is_worth_following(const WhyLink& link, size_t index) const {
    constexpr double kFaint = 0.05, kDominant = 0.5;
    const WhySource& source = link.sources[index];
    const Slice::Read& read = link.slice.reads[index];
    if (!source.written_by || !source.resource) return false;
    if (link.slice.reads[0].has_nan) return read.has_nan;
    const Resource& resource = frame_.resource(*source.resource);
    // A shadow or an exposure only scales a colour that comes from elsewhere.
    const bool gives_hue = read.hue >= link.slice.reads[0].hue / 2;
    if (is_screen_pass(*link.invocation->work)) return read.weight >= kFaint && gives_hue;
    // A surface shows another picture if it is a screen or a pane of glass, not if it reflects the
    // sky.
    return read.hue >= kDominant && resource.layers <= 1 && resource.depth <= 1;
  }

  /// A filtered read is a NaN if any of the texels around it is.
  Texel nan_near(const Texel& texel, uint32_t event) {
    const std::optional<Image> image = frame_.session.image(event, texel.image);
    for (const int dy : {0, -1, 1}) {
      for (const int dx : {0, -1, 1}) {
        const Texel near{texel.image, texel.x + dx, texel.y + dy};
        if (image && near.x < image->width && near.y < image->height &&
            std::ranges::any_of(image->at(near.x, near.y),
                                [](float each) { return std::isnan(each); }))
          return near;
      }
    }
    return texel;
  }

  /// The link may move once the chain grows.
  std::optional<uint32_t> follow(const WhyLink& link, size_t index) {
    const WhySource source = link.sources[index];
    const uint32_t event = link.event;
    if (source.texel)
      return explain(
          link.slice.reads[index].has_nan ? nan_near(*source.texel, event - 1) : *source.texel,
          event - 1);
    const FlowAccess& access = link.invocation->flow.accesses[link.slice.reads[index].access];
    if (!source.offset || access.step == kNone) return std::nullopt;
    const uint32_t word = link.invocation->invocation.steps[access.step].value().words.at(0);
    const std::vector<Resource::Use>& uses = frame_.resource(*source.resource).uses;
    for (auto use = uses.rbegin(); use != uses.rend() && why_.chain.size() < kLongestChain; ++use) {
      if (use->event >= event || !use->usage.ends_with("RWResource")) continue;
      std::optional<ShaderStore> store =
          find_store(frame_, use->event, *source.resource, *source.offset, word);
      if (!store) continue;
      store->nodes.resize(std::min(store->nodes.size(), access.nodes.size()));
      WhyLink next{use->event, store->invocation->work->event.kind};
      for (const uint32_t node : store->nodes)
        next.value.push_back(store->invocation->flow.nodes[node].value.value_or(NAN));
      explain(std::move(next), *store);
      return use->event;
    }
    return std::nullopt;
  }

  FrameReader frame_;
  Why why_;
};

}  // namespace

Why run(Session& session, const WhyRequest& request) {
  return Explainer(session).run(request);
}

}  // namespace shaderprobe
