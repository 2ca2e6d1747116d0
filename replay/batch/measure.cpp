#include "replay/batch/measure.h"

#include <cmath>
#include <mutex>

#include "replay/analysis/frame_counts.h"
#include "replay/analysis/profile.h"
#include "replay/batch/kept_outputs.h"
#include "replay/batch/thumbnails.h"
#include "replay/history/texel.h"
#include "replay/target/hash.h"

namespace shaderprobe::batch {
namespace {

constexpr uint32_t kTimingRepeats = 5;

CodeCost cost_of(const ShaderProfile& shader, const ProfileNode& node) {
  CodeCost cost{.name = node.is_function() ? node.name : node.function,
                .calls = node.calls,
                .total_instructions = node.total.instructions,
                .self_instructions = node.self.instructions};
  if (node.location.known())
    cost.place = {std::string(shader.source.file_name(node.location)), node.location.line};
  if (!node.is_function()) cost.iterations = node.iterations;
  return cost;
}

ShaderRecord record_of(const std::string& name, ShaderProfile profile) {
  ShaderRecord shader{
      .stage = profile.stage,
      .name = name,
      .invocations = profile.invocations,
      .instructions = profile.tree.empty() ? 0 : profile.tree[0].total.instructions};
  for (const ProfileNode& node : profile.functions)
    shader.functions.push_back(cost_of(profile, node));
  std::ranges::stable_sort(profile.regions, {}, &ProfileNode::location);
  for (const ProfileNode& node : profile.regions) {
    if (node.kind == Region::Kind::Loop) shader.loops.push_back(cost_of(profile, node));
  }
  return shader;
}

std::vector<std::string> hashes_of(const Outputs& outputs) {
  std::vector<std::string> hashes;
  const char* bytes = reinterpret_cast<const char*>(outputs.bytes.data());
  for (const Output& output : outputs.resources)
    hashes.push_back(Hash().add({std::exchange(bytes, bytes + output.size), output.size}).text());
  return hashes;
}

class Measurer {
 public:
  Measurer(const std::filesystem::path& capture, const MeasureOptions& options,
           const Folder& folder, const std::string& id)
      : options_(options),
        folder_(folder),
        id_(id),
        session_(capture, options.session),
        result_{.driver = session_.device().driver},
        works_(session_.known_works({})) {}

  void count() {
    Provenance& info = result_.info;
    list_events();
    FrameCounts counts = run(session_, FrameCountsRequest{});
    const FrameFingerprint fingerprint = take_fingerprint(session_, counts);
    // One that lacks an event would make it seem to be gone.
    if (fingerprint.info.skipped.empty()) folder_.write_fingerprint(id_, fingerprint);
    info = std::move(counts.info);
    for (const FrameCounts::Counted& counted : counts.shaders) {
      EventRecord& event = events_.at(counted.event);
      event.instructions +=
          event.shaders.emplace_back(record_of(counted.name, counted.profile())).instructions;
    }
    std::erase_if(works_, [&](const ShaderEvent* work) {
      return events_.at(work->event.id).shaders.empty();
    });
    hash_outputs();
    CheckResult checked =
        run(session_, CheckRequest{.loop_limit = options_.loop_limit, .lists_masked = true});
    info.merge(checked.info);
    result_.findings = std::move(checked.findings);
    for (const std::string_view name : kFaultNames) result_.checked.emplace(name);
    for (const std::string_view name : std::span(kFaultRuleNames).subspan(1)) {
      if (!checked.not_run.contains(std::string(name))) result_.checked.emplace(name);
    }
  }

  /// The final image as the picture, and a heatmap of the costliest, or else of the threads.
  void draw() {
    if (works_.empty()) return;
    std::map<std::string, uint64_t> costs;
    uint64_t most = 0;
    std::optional<uint32_t> last_of_costliest;
    for (const ShaderEvent* work : works_) {
      const Event& event = work->event;
      if (!event.is_draw()) continue;

      const uint64_t cost = costs[event.target] += events_.at(event.id).instructions;
      if (cost < most) continue;
      most = cost;
      last_of_costliest = event.id;
    }
    if (const std::optional<Image> image = final_picture(session_))
      save_thumbnail(folder_.file_of(id_, Attachment::Picture), *image);
    std::optional<Heatmap> map;
    try {
      map = run(session_, HeatmapRequest{.last = last_of_costliest.value_or(~0U),
                                         .metric = Metric::Instructions});
    } catch (const InputError& error) {
      add_warnings(result_.info.warnings, {std::string("there is no heatmap: ") + error.what()});
    }
    if (map) save_thumbnail(folder_.file_of(id_, Attachment::Heatmap), *map);
  }

  void time() {
    for (const ShaderEvents& batch : session_.batches(works_))
      time(batch.size() == 1 ? ShaderEvents{&session_.work(batch[0]->event.id)} : batch);
    std::vector<EventRecord*> ranked;
    for (auto& [id, event] : events_) ranked.push_back(&event);
    std::ranges::stable_sort(ranked, std::greater(), &EventRecord::instructions);
    ranked.resize(std::min<size_t>(ranked.size(), options_.timed_events));
    for (EventRecord* event : ranked) time_functions(*event);
  }

  Measurement finish() {
    for (auto& [id, event] : events_) {
      result_.instructions += event.instructions;
      result_.events.push_back(std::move(event));
    }
    return std::move(result_);
  }

 private:
  void list_events() {
    const std::map<uint32_t, EventTraits> traits = traits_of(session_.events());
    for (const Event& event : session_.events()) {
      const EventTraits& own = traits.at(event.id);
      if (event.runs_shaders())
        events_[event.id] = {event.id, own.kind, own.marker, own.target, own.size};
    }
  }

  /// Twice, to know the outputs that differ from themselves.
  void hash_outputs() {
    std::map<uint64_t, Resource> resources = session_.resources();
    const std::vector<std::string> first = hashes_of(session_.frame_outputs());
    const Outputs& outputs = session_.frame_outputs();
    const std::vector<std::string> second = hashes_of(outputs);
    for (size_t i = 0; i < second.size(); ++i) {
      const Output& output = outputs.resources[i];
      const Resource& resource = resources[output.resource];
      const ResourceUse use{.is_named = resource.is_named,
                            .first_event = resource.uses.empty() ? 0 : resource.uses[0].event};
      result_.outputs.push_back({output, second[i], first.at(i) == second[i], use});
    }
    keep_outputs(folder_.file_of(id_, Attachment::Outputs), result_.outputs, outputs);
  }

  void time(const ShaderEvents& batch) {
    const std::vector<std::vector<double>> samples = plain_times(session_, batch, kTimingRepeats);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (samples[i].empty()) continue;
      EventRecord& event = events_.at(batch[i]->event.id);
      event.gpu_ms = *median(samples[i]) / 1e6;
      event.spread_ms = (std::ranges::max(samples[i]) - std::ranges::min(samples[i])) / 1e6;
    }
  }

  /// Of the event's costliest stage.
  void time_functions(EventRecord& event) {
    if (event.instructions == 0) return;
    ShaderRecord& shader =
        *std::ranges::max_element(event.shaders, {}, &ShaderRecord::instructions);
    const Clock clock = session_.device().caps.subgroup_clock ? Clock::Subgroup : Clock::Device;
    const ProfileResult result =
        run(session_,
            ProfileRequest{
                .event = event.id, .selection = {.stages = {shader.stage}}, .clocks = {clock}});
    const ShaderProfile& profile = result.shaders.at(0);
    const auto add_times = [&](const std::vector<ProfileNode>& nodes,
                               std::vector<CodeCost>& costs) {
      for (const ProfileNode& node : nodes) {
        const auto cost = std::ranges::find_if(costs, [&](const CodeCost& each) {
          return node.kind != Region::Kind::Branch &&
                 each.name == (node.is_function() ? node.name : node.function) &&
                 each.place.value_or(SourceLine()).line == node.location.line;
        });
        if (cost == costs.end()) continue;
        if (const Saving* saving = profile.saving_of(node)) {
          cost->saving = saving->share;
          cost->saving_method = kSavingMethodNames[static_cast<size_t>(*saving->method)];
        }
        if (result.timings.empty() || result.below_resolution(node) || !node.is_function())
          continue;
        cost->total_ticks = std::llround(node.total.on(clock).mean());
        cost->self_ticks = std::llround(node.self.on(clock).mean());
      }
    };
    add_times(profile.functions, shader.functions);
    add_times(profile.regions, shader.loops);
  }

  const MeasureOptions& options_;
  const Folder& folder_;
  const std::string& id_;
  Session session_;
  Measurement result_;
  ShaderEvents works_;
  std::map<uint32_t, EventRecord> events_;
};

}  // namespace

Measurement measure(const std::filesystem::path& capture, const MeasureOptions& options,
                    std::shared_mutex& device, const Folder& folder, const std::string& id) {
  std::shared_lock counting(device);
  Measurer measurer(capture, options, folder, id);
  measurer.count();
  measurer.draw();
  counting.unlock();
  if (options.timed) {
    const std::unique_lock timing(device);
    measurer.time();
  }
  return measurer.finish();
}

}  // namespace shaderprobe::batch
