#include "replay/compare/pixel_diff.h"

#include <algorithm>
#include <cmath>

#include "replay/compare/pairing.h"
#include "replay/compare/parted_values.h"
#include "replay/compare/pictures.h"
#include "replay/compare/pipeline_changes.h"
#include "replay/history/texel_write.h"

namespace shaderprobe {
namespace {

class PixelDiffer {
 public:
  PixelDiffer(Session& old, Session& now) : pair_(old, now) {}

  PixelDiff run(const PixelDiffRequest& request) {
    const Both<Texel> texels = pair_.both([&](FrameReader& frame, size_t) {
      return choose_texel(frame.session, {}, request.x, request.y);
    });
    const Both<uint32_t> last = {pair_.frames[0].session.events().back().id,
                                 pair_.frames[1].session.events().back().id};
    const auto& [one, other] = result_.values = values_after(last, texels);
    result_.is_same = std::ranges::equal(one, other, [&](double a, double b) {
      return is_same({a}, {b}) || std::abs(a - b) <= request.tolerance * std::max(std::abs(a), 1.0);
    });
    if (one.empty() || other.empty())
      throw InputError("the final image has a format that cannot be read");
    if (!result_.is_same) {
      pair_draws();
      follow(texels, last);
    }
    result_.info = {std::move(pair_.frames[0].info), std::move(pair_.frames[1].info)};
    return std::move(result_);
  }

 private:
  Both<TexelValue> values_after(const Both<uint32_t>& events, const Both<Texel>& texels) {
    return pair_.both([&](FrameReader& frame, size_t side) {
      return frame.value_after(events[side], texels[side]);
    });
  }

  void pair_draws() {
    Both<std::vector<uint32_t>> ids;
    const auto traits = pair_.both([&](FrameReader& frame, size_t side) {
      std::map<uint32_t, EventTraits> all = traits_of(frame.session.events());
      std::vector<EventTraits> listed;
      for (const ShaderEvent* work : frame.session.known_works({})) {
        ids[side].push_back(work->event.id);
        EventTraits& own = listed.emplace_back(std::move(all.at(work->event.id)));
        for (const layer::ShaderUse& use : work->pipeline.shaders)
          own.shaders.push_back({use.stage, frame.session.shader(use).name()});
      }
      return listed;
    });
    const Matches matches = pair_events(traits[0], traits[1], true);
    for (size_t i = 0; i < matches.size(); ++i) {
      if (!matches[i]) continue;
      counterparts_[1][ids[1][i]] = ids[0][*matches[i]];
      counterparts_[0][ids[0][*matches[i]]] = ids[1][i];
    }
  }

  std::optional<uint32_t> counterpart(size_t side, uint32_t event) const {
    return counterparts_[side].contains(event) ? std::optional(counterparts_[side].at(event))
                                               : std::nullopt;
  }

  bool are_comparable(const WhyLink& old, const WhyLink& now) const {
    return old.kind == now.kind && (!old.invocation || counterpart(0, old.event) == now.event);
  }

  /// The texels differ as they are after `last`.
  void follow(const Both<Texel>& texels, const Both<uint32_t>& last) {
    const Both<Why> whys = pair_.both([&](FrameReader& frame, size_t side) {
      const auto& [image, x, y] = texels[side];
      const auto after =
          std::ranges::find_if(frame.session.events().rbegin(), frame.session.events().rend(),
                               [&](const Event& event) { return event.id <= last[side]; });
      if (after == frame.session.events().rend()) return Why();
      Why why =
          shaderprobe::run(frame.session, WhyRequest{{std::to_string(image.resource), after->id,
                                                      image.mip, image.layer, image.sample},
                                                     {.pixels = PixelBox{x, y}}});
      frame.info.merge(why.info);
      return why;
    });
    for (size_t depth = 0;; ++depth) {
      const Both<const WhyLink*> links = {
          depth < whys[0].chain.size() ? &whys[0].chain[depth] : nullptr,
          depth < whys[1].chain.size() ? &whys[1].chain[depth] : nullptr};
      if (links[0] == nullptr || links[1] == nullptr || !are_comparable(*links[0], *links[1]))
        return note_other_writer(links);
      if (!goes_on(links)) return;
    }
  }

  void note_other_writer(const Both<const WhyLink*>& links) {
    if (links[0] == nullptr && links[1] == nullptr) return;
    PixelDiff::Link& link = result_.chain.emplace_back();
    Alteration& writer = link.alterations.emplace_back(
        Alteration{Alteration::Kind::Draw, "the event that gives it its colour"});
    for (const size_t side : {0, 1}) {
      if (links[side] == nullptr) continue;
      std::tie(link.events[side], link.kind, link.values[side]) =
          std::tie(links[side]->event, links[side]->kind, links[side]->value);
      writer.values[side] = dump(links[side]->event);
    }
  }

  /// Adds the link. Returns whether the difference comes through the next links of both chains.
  bool goes_on(const Both<const WhyLink*>& links) {
    const auto& [old, now] = links;
    const Both<uint32_t> events = {old->event, now->event};
    PixelDiff::Link link{{old->event, now->event}, now->kind, {old->value, now->value}};
    std::vector<PartedValue> values;
    if (old->invocation && now->invocation) {
      link.alterations = compare_shaders(pair_, events);
      values =
          find_parted_values(pair_, {old->invocation, now->invocation}, {old->nodes, now->nodes});
      if (values.empty())
        std::ranges::move(compare_states(pair_, events), std::back_inserter(link.alterations));
      if (values.empty() && link.alterations.empty() && look_at_layers(links)) return false;
    }
    const PartedValue* drawn = nullptr;
    for (const PartedValue& value : values) {
      const bool is_drawn = value.sources[0].written_by && value.sources[1].written_by &&
                            is_computed(value.sources[1]);
      if (is_drawn && drawn == nullptr) drawn = &value;
      if (!is_drawn &&
          std::ranges::count(link.alterations, value.alteration.name, &Alteration::name) == 0)
        link.alterations.push_back(value.alteration);
    }
    result_.chain.push_back(std::move(link));
    if (!now->invocation) return !now->sources.empty();
    if (drawn == nullptr) return false;
    const auto is_followed = [&](size_t side) {
      const WhySource& wanted = drawn->sources[side];
      return std::ranges::any_of(links[side]->sources, [&](const WhySource& each) {
        return each.is_followed && each.resource == wanted.resource &&
               each.offset == wanted.offset && !wanted.texel;
      });
    };
    if (is_followed(0) && is_followed(1)) return true;
    const std::optional<Both<Texel>> texels = differing_near(*drawn, events);
    if (texels) follow(*texels, {events[0] - 1, events[1] - 1});
    if (!texels) result_.chain.back().alterations.push_back(drawn->alteration);
    return false;
  }

  /// If not, the program has uploaded it.
  bool is_computed(const WhySource& source) const {
    return source.texel ||
           std::ranges::any_of(
               pair_.frames[1].resource(*source.resource).uses, [&](const Resource::Use& use) {
                 return use.event == source.written_by && use.usage.ends_with("RWResource");
               });
  }

  /// A filtered read differs if any of the texels around it does.
  std::optional<Both<Texel>> differing_near(const PartedValue& read, const Both<uint32_t>& events) {
    if (!read.sources[0].texel || !read.sources[1].texel) return std::nullopt;
    Both<Texel> texels = {*read.sources[0].texel, *read.sources[1].texel};
    const auto images = pair_.both([&](FrameReader& frame, size_t side) {
      return frame.session.image(events[side] - 1, texels[side].image);
    });
    for (const int dy : {0, -1, 1}) {
      for (const int dx : {0, -1, 1}) {
        const uint32_t x = texels[1].x + dx, y = texels[1].y + dy;
        if (!have_one_size(images[0], images[1]) || x >= images[1]->width ||
            y >= images[1]->height ||
            texel_distance(*images[0], *images[1], size_t{y} * images[1]->width + x) == 0)
          continue;
        return Both<Texel>{Texel{texels[0].image, x, y}, Texel{texels[1].image, x, y}};
      }
    }
    return std::nullopt;
  }

  /// The draw that weighs most gives the same, so one that is blended with it differs, or what was
  /// beneath. Returns whether it has found which.
  bool look_at_layers(const Both<const WhyLink*>& links) {
    if (!links[0]->texel || !links[1]->texel) return false;
    const Both<Texel> texels = {*links[0]->texel, *links[1]->texel};
    if (!is_same(links[0]->value, links[1]->value)) {
      result_.chain.push_back(
          {{links[0]->event, links[1]->event}, links[1]->kind, {links[0]->value, links[1]->value}});
      const Both<uint32_t> before = {links[0]->event - 1, links[1]->event - 1};
      if (const Both<TexelValue> values = values_after(before, texels);
          !is_same(values[0], values[1]))
        follow(texels, before);
      return true;
    }
    for (const size_t side : {1, 0}) {
      for (auto layer = links[side]->blended.rbegin(); layer != links[side]->blended.rend();
           ++layer) {
        if (layer->first > links[side]->event && look_at_layer(side, layer->first, texels))
          return true;
      }
    }
    return false;
  }

  bool look_at_layer(size_t own_side, uint32_t event, const Both<Texel>& texels) {
    const std::optional<uint32_t> other = counterpart(own_side, event);
    Both<std::optional<WhyLink>> layers;
    for (const size_t side : {0, 1}) {
      FrameReader& frame = pair_.frames[side];
      const std::optional<uint32_t> id = side == own_side ? event : other;
      const std::optional<TexelWrite> write =
          id ? examine(frame, *id, texels[side], Detail::Everything) : std::nullopt;
      if (!write || write->shown() == nullptr || !write->rejected().empty()) continue;
      WhyLink& layer = layers[side].emplace(
          WhyLink{.event = *id,
                  .kind = write->kind,
                  .value = write->after,
                  .invocation = frame.follow(*id, write->shown()->invocation)});
      const auto& outputs = layer.invocation->flow.outputs;
      if (outputs.contains(write->location.value_or(kNone)))
        layer.nodes = outputs.at(write->location.value_or(kNone));
    }
    const Both<const WhyLink*> links = {layers[0] ? &*layers[0] : nullptr,
                                        layers[1] ? &*layers[1] : nullptr};
    if (layers[0] && layers[1] && is_same(layers[0]->value, layers[1]->value)) return false;
    layers[0] && layers[1] ? void(goes_on(links)) : note_other_writer(links);
    return true;
  }

  FramePair pair_;
  /// By side, and then by event.
  Both<std::map<uint32_t, uint32_t>> counterparts_;
  PixelDiff result_;
};

}  // namespace

PixelDiff run(Session& old, Session& now, const PixelDiffRequest& request) {
  return PixelDiffer(old, now).run(request);
}

}  // namespace shaderprobe
