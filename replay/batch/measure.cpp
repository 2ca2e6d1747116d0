#include "replay/batch/measure.h"

#include <cmath>
#include <mutex>

#include "instrument/source/source_json.h"
#include "replay/analysis/profile.h"
#include "replay/batch/costliest.h"
#include "replay/batch/hash.h"
#include "replay/batch/thumbnails.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"

namespace shaderprobe::batch {
namespace {

using Batch = std::vector<const Work*>;

constexpr uint32_t kTimingRepeats = 5;

Json node_to_json(const ShaderProfile& shader, const ProfileNode& node) {
  Json json = {{"name", node.is_function() ? node.name : node.function}};
  add_location(json, shader.source, node.location);
  json.update({{"calls", node.calls},
               {"total_instructions", node.total.instructions},
               {"self_instructions", node.self.instructions}});
  if (!node.is_function()) json["iterations"] = node.iterations;
  return json;
}

Json shader_to_json(const std::string& name, ShaderProfile profile) {
  Json json = {{"stage", shaderprobe::name_of(profile.stage)},
               {"name", name},
               {"invocations", profile.invocations},
               {"instructions", profile.tree.empty() ? 0 : profile.tree[0].total.instructions},
               {"functions", Json::array()},
               {"loops", Json::array()}};
  for (const ProfileNode& node : profile.functions)
    json["functions"].push_back(node_to_json(profile, node));
  std::ranges::stable_sort(profile.regions, {}, &ProfileNode::location);
  for (const ProfileNode& node : profile.regions) {
    if (node.kind == Region::Kind::Loop) json["loops"].push_back(node_to_json(profile, node));
  }
  return json;
}

class Measurer {
 public:
  Measurer(const std::filesystem::path& capture, const MeasureOptions& options)
      : options_(options),
        session_(capture, options.session),
        about_(Provenance::of(session_, {})) {
    for (const Work& work : session_.frame()) works_.push_back(&work);
  }

  void count() {
    list_events();
    for_each_batch(session_, works_, [&](const Batch& batch) { count(batch); });
    hash_outputs();
    const CheckResult checked = check(session_, {.loop_limit = options_.loop_limit});
    about_.fidelity.merge(checked.about.fidelity);
    add_warnings(about_.warnings, checked.about.warnings);
    findings_ = check_to_json(checked)["findings"];
  }

  /// The last target as the picture, and a heatmap of the costliest, or else of the threads.
  void draw(const Folder& folder, const std::string& id) {
    if (works_.empty()) return;
    std::map<std::string, uint64_t> costs;
    uint64_t most = 0;
    std::optional<uint32_t> last_draw, last_of_costliest;
    for (const Work* work : works_) {
      const Event& event = work->event;
      if (!event.is_draw()) continue;
      last_draw = event.id;
      const uint64_t cost = costs[event.target] +=
          events_.at(event.id).at("instructions").get<uint64_t>();
      if (cost < most) continue;
      most = cost;
      last_of_costliest = event.id;
    }
    try {
      if (const std::optional<Image> image = last_draw ? session_.target(*last_draw) : std::nullopt)
        save_thumbnail(folder.image(id, "picture"), *image);
      const Heatmap map = heatmap(
          session_, {.last = last_of_costliest.value_or(~0U), .metric = Metric::Instructions});
      save_thumbnail(folder.image(id, "heatmap"), map);
    } catch (const InputError& error) {
      add_warnings(about_.warnings, {std::string("there is no heatmap: ") + error.what()});
    }
  }

  void time() {
    for_each_batch(session_, works_, [&](const Batch& batch) { time(batch); });
    std::vector<Json*> ranked;
    ranked.reserve(events_.size());
    for (auto& [id, event] : events_) ranked.push_back(&event);
    std::ranges::stable_sort(ranked, std::greater(), [](const Json* event) {
      return event->at("instructions").get<uint64_t>();
    });
    ranked.resize(std::min<size_t>(ranked.size(), options_.timed_events));
    for (Json* event : ranked) time_functions(*event);
  }

  Json finish() {
    Json json = provenance_to_json(about_);
    json.erase("capture");
    uint64_t total = 0;
    Json events = Json::array();
    for (auto& [id, event] : events_) {
      total += event["instructions"].get<uint64_t>();
      events.push_back(std::move(event));
    }
    json.update({{"driver", session_.device().driver},
                 {"instructions", total},
                 {"outputs", outputs_},
                 {"findings", findings_}});
    json["events"] = std::move(events);
    return json;
  }

 private:
  void list_events() {
    std::map<uint32_t, std::string> markers;
    for (const Event& event : session_.events()) {
      const std::string around = markers[event.parent];
      // A multi-draw is a marker too, but its name holds its count.
      if (event.kind == "marker")
        markers[event.id] = event.name.starts_with("vkCmd")
                                ? around
                                : (around.empty() ? "" : around + "/") + event.name;
      if (!event.runs_shaders()) continue;
      const Json size = event.is_draw() ? Json{event.vertices, event.instances, event.first_vertex,
                                               event.first_instance}
                                        : Json(event.groups);
      events_[event.id] = {{"id", event.id},          {"kind", event.kind}, {"marker", around},
                           {"target", event.target},  {"size", size},       {"instructions", 0U},
                           {"shaders", Json::array()}};
    }
  }

  void count(const Batch& batch) {
    struct Counted {
      uint32_t event;
      StageSetup setup;
      std::string name;
      std::shared_ptr<const ProfileModule> module;
    };
    std::vector<Counted> all;
    ProbeRequest probes;
    for (const Work* work : batch) {
      EventProbe& event = probes.events.emplace_back(EventProbe{work});
      for (const layer::ShaderUse& use : work->pipeline.shaders) {
        StageSetup setup = set_up(session_, *work, use.stage, {});
        add_warnings(about_.warnings, {keep_early_tests(setup, *work).value_or("")});
        auto module = setup.shader->counted(setup.options);
        setup.header.data = probes.allocate(uint64_t{2} * module->sums);
        event.stages.push_back({use.stage, &module->words, setup.header});
        all.push_back({work->event.id, setup, name_of(*setup.shader), std::move(module)});
      }
    }
    session_.probe(probes);
    about_.fidelity.merge(session_.check_fidelity());
    const layer::Words words = session_.read({{0, static_cast<uint32_t>(probes.data_words)}});
    for (const auto& [id, setup, name, module] : all) {
      const auto own = std::span(words).subspan(setup.header.data, size_t{2} * module->sums);
      Json shader = shader_to_json(
          name, ProfileBuilder(setup.stage, module->table, sum_shards(own, module->sums)).finish());
      Json& event = events_.at(id);
      event["instructions"] =
          event["instructions"].get<uint64_t>() + shader["instructions"].get<uint64_t>();
      event["shaders"].push_back(std::move(shader));
    }
  }

  const std::string& name_of(Shader& shader) {
    std::string& name = names_[&shader];
    if (name.empty()) name = shader.file_name();
    const spirv::Words& words = shader.module().words();
    if (name.empty())
      name = Hash().add({reinterpret_cast<const char*>(words.data()), words.size() * 4}).text();
    return name;
  }

  /// Twice, to know the outputs that differ from themselves.
  void hash_outputs() {
    for (int replay = 0; replay < 2; ++replay) {
      const Outputs& outputs = session_.frame_outputs();
      const char* bytes = reinterpret_cast<const char*>(outputs.bytes.data());
      for (size_t i = 0; i < outputs.resources.size(); ++i) {
        const auto& [name, size] = outputs.resources[i];
        const std::string hash = Hash().add({std::exchange(bytes, bytes + size), size}).text();
        if (replay == 0) outputs_.push_back({{"name", name}, {"bytes", size}, {"hash", hash}});
        if (replay == 1) outputs_.at(i)["stable"] = outputs_[i]["hash"] == hash;
      }
    }
  }

  void time(const Batch& batch) {
    std::vector<std::vector<double>> samples(batch.size());
    for (uint32_t repeat = 0; repeat < kTimingRepeats; ++repeat) {
      const std::vector<std::optional<double>> times = session_.time_plain(batch);
      for (size_t i = 0; i < batch.size(); ++i) {
        if (times[i]) samples[i].push_back(*times[i]);
      }
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      if (samples[i].empty()) continue;
      const auto [least, most] = std::ranges::minmax(samples[i]);
      events_.at(batch[i]->event.id)
          .update({{"gpu_ms", milliseconds(median(samples[i]))},
                   {"spread_ms", milliseconds(most - least)}});
    }
  }

  /// Of the event's costliest stage.
  void time_functions(Json& event) {
    Json* shader = costliest(event["shaders"], "instructions");
    if (shader == nullptr || (*shader)["instructions"] == 0) return;
    const Clock clock = session_.device().can.subgroup_clock ? Clock::Subgroup : Clock::Device;
    const ProfileResult result = profile(
        session_,
        {event["id"], {.stages = {enum_at<Stage>(*shader, "stage", kStageNames)}}, {clock}});
    if (result.timings.empty()) return;
    for (Json& function : (*shader)["functions"]) {
      const std::vector<ProfileNode>& timed = result.shaders.at(0).functions;
      const auto node = std::ranges::find_if(timed, [&](const ProfileNode& each) {
        return function["name"] == each.name && function.value("line", 0U) == each.location.line;
      });
      if (node == timed.end() || result.below_resolution(*node)) continue;
      function.update({{"total_ticks", std::llround(node->total.on(clock).mean())},
                       {"self_ticks", std::llround(node->self.on(clock).mean())}});
    }
  }

  const MeasureOptions& options_;
  Session session_;
  Provenance about_;
  Batch works_;
  std::map<uint32_t, Json> events_;
  std::map<const Shader*, std::string> names_;
  Json outputs_ = Json::array();
  Json findings_;
};

}  // namespace

Json measure(const std::filesystem::path& capture, const MeasureOptions& options,
             std::shared_mutex& device, const Folder& folder, const std::string& id) {
  std::shared_lock counting(device);
  Measurer measurer(capture, options);
  measurer.count();
  measurer.draw(folder, id);
  counting.unlock();
  if (options.timed) {
    const std::unique_lock timing(device);
    measurer.time();
  }
  return measurer.finish();
}

}  // namespace shaderprobe::batch
