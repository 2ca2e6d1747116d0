#include "replay/session/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "capture/opengl/control.h"
#include "replay/session/marked_replay.h"
#include "replay/session/matching.h"
#include "replay/session/open_capture.h"
#include "replay/session/read_only.h"
#include "replay/session/replies.h"

namespace shaderprobe {
namespace {

/// Plain replays that must all agree before a difference is put down to the probes.
constexpr int kDeterminismReplays = 4;

/// RenderDoc 1.24 forgets to begin dynamic rendering for a draw of a secondary command buffer that
/// it replays alone. The layer leaves such a draw out.
bool is_outside_a_pass(const Work& work) {
  return work.event.is_draw() && work.command.target.width == 0;
}

/// The data behind the slots, which are the plan's first upload.
std::optional<layer::Words> salvage(Worker& worker, const layer::Plan& plan) {
  const auto slots = static_cast<uint32_t>(plan.uploads.at(0).words.size());
  try {
    return worker.call_layer<layer::Words>(
        layer::Call::Read, std::vector<layer::Range>{{slots, plan.buffer_words - slots}});
  } catch (const ReplayError&) {
    return std::nullopt;
  }
}

bool same_commands(const ProbeRequest& request, const layer::Report& report) {
  std::unordered_map<uint32_t, std::vector<const layer::Command*>> seen;
  for (const layer::Command& command : report.commands) seen[command.recorded].push_back(&command);
  return std::ranges::all_of(request.events, [&](const EventProbe& event) {
    const layer::Command& expected = event.work->command;
    const auto& runs = seen[expected.recorded];
    return runs.size() == 1 && runs[0]->counts == expected.counts &&
           runs[0]->draws == expected.draws;
  });
}

/// OpenGL has no way to choose a device. Its renderer's name holds that of the Vulkan device, which
/// starts the identity.
void check_opengl_device(const std::string& identity, const std::string& renderer) {
  const std::string name = identity.substr(0, identity.find_first_of("(."));
  if (renderer.find(name.substr(0, name.find_last_not_of(' ') + 1)) != std::string::npos) return;
  throw InputError(fmt::format(
      "--device cannot choose for an OpenGL capture, which replays on {}; the display, DRI_PRIME "
      "or __EGL_VENDOR_LIBRARY_FILENAMES chooses",
      renderer));
}

void replace_in(Worker& worker, const std::vector<Replacement>& replacements) {
  Json list = Json::array();
  spirv::Words all;
  for (const Replacement& shader : replacements) {
    const spirv::Words& words = shader.unprobed.empty() ? shader.words : shader.unprobed;
    list.push_back({{"stage", name_of(shader.stage)},
                    {"events", shader.events},
                    {"offset", all.size() * 4},
                    {"size", words.size() * 4}});
    spirv::extend(all, words);
  }
  worker.write_bulk(std::as_bytes(std::span(all)));
  worker.call("replace", {{"shaders", list}}, "replacing shaders");
}

}  // namespace

Session::Session(std::filesystem::path capture, SessionOptions options)
    : ProbeHost(options.source_directories, options.worker),
      capture_(std::move(capture)),
      options_(std::move(options)) {
  check_capture_file(capture_);
  open();
}

void Session::open() {
  if (options_.progress) options_.progress("opening " + capture_.filename().string());
  event_baseline_ = frame_baseline_ = {};
  try {
    worker_.emplace(options_.worker);
    std::vector<Event> events = open_capture(*worker_, capture_, &api_);
    // After a crash, callers may still hold the old list, which is the same.
    if (events_.empty()) events_ = std::move(events);
    device_ = worker_->call_layer<layer::DeviceReport>(layer::Call::Describe);
    if (api_ != kVulkan) check_opengl_device(options_.worker.device, device_.name);
    const auto driver_compiles = [this](Stage stage, const std::string& text) {
      return worker().call_layer<bool>(layer::Call::Compiles,
                                       layer::Swap{stage, opengl::pack({{text}})});
    };
    if (!dialect_) dialect_ = Dialect::of(device_, compiler_, driver_compiles);
    if (has_replaced_) send_replacements();
  } catch (const ReplayError& error) {
    worker_.reset();
    if (!is_hang_or_loss(error) || api_ != kVulkan) throw;
    throw ReplayError(error.what() + find_in_flight(capture_, options_, events_), error.code);
  } catch (...) {
    worker_.reset();
    throw;
  }
  if (options_.restrict_device) options_.restrict_device(device_.can);
}

Worker& Session::worker() {
  if (!worker_ || !worker_->alive()) open();
  return *worker_;
}

void Session::send_replacements() {
  works_.clear();
  frame_.reset();
  event_baseline_ = frame_baseline_ = {};
  replace_in(*worker_, replacements_);
}

void Session::replace(std::vector<Replacement> replacements) {
  if (replacements.empty() && replacements_.empty()) return;
  for (const uint64_t module : std::exchange(edited_modules_, {})) {
    forget_shaders(module);
    dialect_->forget(module);
  }
  replacements_.clear();
  worker();
  replacements_ = std::move(replacements);
  has_replaced_ = true;
  try {
    send_replacements();
    for (const Replacement& shader : replacements_) {
      dialect_->check_replaced(shader.name, shader.words, [&] {
        const uint64_t module = work(shader.events.at(0)).use_of(shader.stage)->module;
        return worker().call_layer<layer::Words>(layer::Call::Module, module);
      });
    }
  } catch (...) {
    replacements_.clear();
    worker_.reset();
    throw;
  }
}

const Event& Session::event(uint32_t id) const {
  return find_event(events_, id, "the capture");
}

layer::Report Session::replay(uint32_t id, layer::Plan plan, const std::string& purpose) {
  const bool whole = id == kWholeFrame;
  const std::string activity =
      fmt::format("replaying {} {}", whole ? "the frame" : fmt::format("event {}", id), purpose);
  Worker& host = worker();
  if (options_.progress) options_.progress(activity);
  plan.phase = whole ? layer::Phase::BeforeEvent : layer::Phase::Event;
  layer::Report report;
  bool armed = false;
  // The last event is always the end of the capture, so all draws come before it.
  const uint32_t last = whole ? events_.back().id : id;
  const auto again = [&](Worker& fresh, std::optional<uint32_t>& replayed) {
    if (has_replaced_) replace_in(fresh, replacements_);
    fresh.call_layer(layer::Call::Arm, plan);
    replayed = last;
    fresh.call("replay", {{"event", last}}, activity);
    fresh.call_layer<layer::Report>(layer::Call::Collect);
  };
  try {
    host.call_layer(layer::Call::Arm, plan);
    armed = true;
    host.call("replay", {{"event", last}}, activity);
    report = host.call_layer<layer::Report>(layer::Call::Collect);
  } catch (const ReplayError& error) {
    if (!host.alive() && !is_hang_or_loss(error)) throw;
    std::string message = error.what();
    if (host.alive()) message = fmt::format("{} failed: {}", activity, message);
    std::optional<layer::Words> saved =
        plan.survives_loss && armed ? salvage(host, plan) : std::nullopt;
    // The device may be lost, or the layer still armed.
    worker_.reset();
    if (is_hang_or_loss(error) && api_ == kVulkan)
      message += find_in_flight(capture_, options_, events_, again);
    if (saved) throw ReplayLost(message, std::move(*saved));
    throw ReplayError(message, is_hang_or_loss(error) && error.code != ErrorCode::TimedOut
                                   ? ErrorCode::DeviceLost
                                   : error.code);
  }
  ++statistics_.replays;
  statistics_.pipelines_built += report.variants_built;
  if (report.phases_seen != 1) {
    throw ReplayError(fmt::format(
        "RenderDoc {} announced the replay {} times, not once, so the layer cannot tell which "
        "commands belong to it; this version is not supported",
        host.host().version, report.phases_seen));
  }
  return report;
}

bool Session::writes_by_address(const layer::Report& report) {
  if (!device_.can.addresses) return false;
  for (const layer::PipelineReport& pipeline : report.pipelines) {
    for (const layer::ShaderUse& use : pipeline.shaders) {
      try {
        if (shader(use).behaviour().writes_by_address) return true;
      } catch (const UnreadableShader&) {
        // It gets no probes either.
      }
    }
  }
  return false;
}

const Outputs& Session::outputs(uint32_t id, bool by_address) {
  // RenderDoc does not say what is bound for rays, so they may write to anything.
  const Json dispatch =
      id == kWholeFrame || event(id).traces_rays() ? Json() : Json(event(id).is_dispatch());
  Outputs& found = outputs_;
  const Json listed = worker().call("outputs", {{"dispatch", dispatch}, {"by_address", by_address}},
                                    "reading the outputs");
  found.resources = outputs_in(listed, worker_->bulk_size());
  size_t total = 0;
  for (const Output& resource : found.resources) total += resource.size;
  worker_->read_bulk(found.bytes, total);
  return found;
}

layer::Report Session::take_baseline(uint32_t id) {
  layer::Report report = replay(id, {}, "without probes");
  const bool by_address = writes_by_address(report);
  baseline_for(id) = {id, by_address, outputs(id, by_address)};
  return report;
}

Json Session::state(uint32_t id) {
  if (event(id).traces_rays())
    throw InputError(
        fmt::format("event {} traces rays, whose state RenderDoc does not report", id));
  const bool dispatch = event(id).is_dispatch();
  const layer::Report report = replay(id, {}, "for its state");
  Json state = worker().call("state", {{"dispatch", dispatch}}, "reading the state");
  if (report.pipelines.size() != 1) return state;
  for (const layer::ShaderUse& use : report.pipelines[0].shaders) {
    for (Json& listed : state.at("shaders")) {
      const auto is_writable = [](const Json& resource) { return resource.at("writable") == true; };
      Json& resources = listed.at("resources");
      if (listed.at("stage") != std::string(name_of(use.stage)) ||
          std::none_of(resources.begin(), resources.end(), is_writable)) {
        continue;
      }
      try {
        mark_read_only(resources, shader(use).module(), api_ != kVulkan);
      } catch (const UnreadableShader&) {
        // Its resources may be written, for all that we know.
      }
    }
  }
  return state;
}

std::optional<Image> Session::target(uint32_t id, std::optional<uint32_t> location,
                                     uint32_t layer) {
  if (!event(id).is_draw()) return std::nullopt;
  if (is_outside_a_pass(match_event(event(id), replay(id, {}, "for its picture")))) {
    replay(id + 1, {}, "for the picture before it");
  }
  const Json json =
      worker().call("target", {{"location", location ? Json(*location) : Json()}, {"layer", layer}},
                    "reading the target");
  if (json.is_null()) return std::nullopt;
  std::vector<std::byte> bytes;
  worker_->read_bulk(bytes, json.at("bytes"));
  return image_in(json, bytes);
}

Work Session::work(uint32_t id) {
  const Event& wanted = event(id);
  worker();
  if (!works_.contains(id)) works_.emplace(id, match_event(wanted, take_baseline(id)));
  const Work& alone = works_.at(id);
  if (!is_outside_a_pass(alone)) return alone;
  if (!frame_) frame_ = match_frame(events_, take_baseline(kWholeFrame));
  for (size_t i = 0; frame_ && i < frame_->size(); ++i) {
    const Work& work = (*frame_)[i];
    if (work.event.id == id && work.in_frame && work.command.draws <= 1) return work;
  }
  throw ReplayError(fmt::format(
      "RenderDoc {} cannot replay event {} alone, and it cannot be singled out in the frame",
      worker().host().version, id));
}

const std::vector<Work>& Session::frame() {
  worker();
  if (frame_) return *frame_;
  frame_ = match_frame(events_, take_baseline(kWholeFrame));
  if (frame_) return *frame_;
  // Slow, but it needs no match.
  std::vector<Work> works;
  for (const Event& each : events_) {
    if (each.runs_shaders()) works.push_back(work(each.id));
  }
  return *(frame_ = std::move(works));
}

const Outputs& Session::frame_outputs() {
  return outputs(kWholeFrame, writes_by_address(replay(kWholeFrame, {}, "for its outputs")));
}

std::map<uint64_t, ResourceUse> Session::output_uses() {
  return uses_in(worker().call("uses", {}, "listing the outputs"));
}

spirv::Words Session::code_of(const layer::ShaderUse& use) {
  auto words = worker().call_layer<layer::Words>(layer::Call::Module, use.module);
  if (std::ranges::count(replacements_, use.stage, &Replacement::stage) != 0)
    edited_modules_.insert(use.module);
  const auto own = std::ranges::find(replacements_, words, &Replacement::unprobed);
  return own != replacements_.end() ? own->words : dialect_->to_spirv(use, std::move(words));
}

std::vector<std::vector<const Work*>> Session::batches(const std::vector<const Work*>& works) {
  std::unordered_map<uint32_t, uint32_t> draws_wanted;
  for (const Work* work : works) ++draws_wanted[work->command.recorded];
  // A multi-draw is split to give each draw its slot, which would make gl_DrawID always 0.
  const auto can_split = [&](const Work& work) {
    return draws_wanted[work.command.recorded] == work.command.draws &&
           std::ranges::none_of(work.pipeline.shaders, [&](const layer::ShaderUse& use) {
             return shader(work, use.stage).behaviour().built_ins.contains(spv::BuiltIn::DrawIndex);
           });
  };
  std::vector<std::vector<const Work*>> groups(1);
  for (const Work* work : works) {
    const bool shares = work->in_frame && work->pipeline.free_set != layer::kNoSet &&
                        (work->command.draws <= 1 || can_split(*work));
    (shares ? groups[0] : groups.emplace_back()).push_back(work);
  }
  if (groups[0].empty()) groups.erase(groups.begin());
  return groups;
}

ProbeResult Session::probe(const ProbeRequest& request) {
  if (request.total_words() > buffer_limit()) {
    throw ReplayError(fmt::format("the records need {} MiB, and this device's buffers hold {} MiB",
                                  request.total_words() >> 18, buffer_limit() >> 18));
  }
  const Work& first = *request.events.at(0).work;
  const uint32_t id = request.is_whole_frame() ? kWholeFrame : first.event.id;
  worker();
  if (baseline_for(id).event != id) take_baseline(id);
  layer::Plan plan = plan_for(request);
  dialect_->translate(plan, request, *this);
  const layer::Report report = replay(id, std::move(plan), "with probes");
  if (!report.refusal.empty()) throw ShaderRefused(report.refusal);
  if (id != kWholeFrame) match_event(first.event, report);
  if (id == kWholeFrame && !same_commands(request, report)) {
    throw ReplayError(
        "two replays of the frame ran different commands, so records cannot be matched to events");
  }
  last_probed_ = id;
  last_data_start_ = request.data_start();
  const std::vector<layer::Range> slots = {{0, last_data_start_}};
  ProbeResult result =
      result_of(request, report,
                as_asked(worker().call_layer<layer::Words>(layer::Call::Read, slots), slots));
  last_fidelity_ = {.uncaptured = report.uncaptured};
  for (size_t i = 0; i < request.events.size(); ++i) {
    const Work& work = *request.events[i].work;
    if (has_cut_loops(result.headers[i])) last_fidelity_.cut_events.push_back(work.event.id);
  }
  std::ranges::sort(last_fidelity_.cut_events);
  return result;
}

layer::Words Session::read(std::vector<layer::Range> ranges) {
  for (layer::Range& range : ranges) range.offset += last_data_start_;
  return as_asked(worker().call_layer<layer::Words>(layer::Call::Read, ranges), ranges);
}

Fidelity Session::check_fidelity(bool explain) {
  Baseline& baseline = baseline_for(last_probed_);
  Fidelity fidelity = compare(baseline.outputs, outputs(last_probed_, baseline.by_address));
  fidelity.merge(last_fidelity_);
  if (explain) explain_difference(fidelity);
  return fidelity;
}

void Session::explain_difference(Fidelity& fidelity) {
  if (fidelity.identical) return;
  Baseline& baseline = baseline_for(last_probed_);
  for (int i = 0; i < kDeterminismReplays && !baseline.deterministic; ++i) {
    replay(last_probed_, {}, "to see whether it differs from itself");
    if (!compare(baseline.outputs, outputs(last_probed_, baseline.by_address)).identical)
      baseline.deterministic = false;
  }
  fidelity.deterministic = baseline.deterministic = baseline.deterministic.value_or(true);
}

std::vector<std::optional<double>> Session::time_plain(const std::vector<const Work*>& batch) {
  const bool whole = batch.at(0)->in_frame;
  layer::Plan plan;
  for (const Work* work : batch) plan.timed.push_back(whole ? work->command.recorded : 0);
  std::ranges::sort(plan.timed);
  plan.timed.erase(std::unique(plan.timed.begin(), plan.timed.end()), plan.timed.end());
  std::unordered_map<uint32_t, double> times;
  for (const layer::Command& command :
       replay(whole ? kWholeFrame : batch.at(0)->event.id, plan, "to time it").commands) {
    const uint32_t shares = whole ? std::max(command.draws, 1U) : 1;
    if (command.nanoseconds >= 0) times[command.recorded] = command.nanoseconds / shares;
  }
  std::vector<std::optional<double>> result;
  for (const Work* work : batch) {
    const auto found = times.find(whole ? work->command.recorded : 0);
    result.push_back(found == times.end() ? std::nullopt : std::optional(found->second));
  }
  return result;
}

std::optional<ClockCalibration> Session::calibration(Clock clock) {
  if (!has_clock(clock)) return {};
  if (!calibrations_.contains(clock)) {
    const layer::Job job{dialect_->translate_job(calibration_shader(clock)), kCalibrationWords};
    calibrations_[clock] = calibrate(worker().call_layer<layer::Words>(layer::Call::Dispatch, job));
  }
  return calibrations_[clock];
}

}  // namespace shaderprobe
