// How time and memory grow with the size of the input.

#include <fmt/format.h>

#include "instrument/passes/profile_pass.h"
#include "instrument/passes/trace_pass.h"
#include "instrument/spirv/validate.h"
#include "replay/analysis/heatmap.h"
#include "replay/session/session.h"
#include "replay/text/text.h"
#include "tests/bench/bench.h"

namespace shaderprobe::bench {
namespace {

using Bound = Context::Bound;

test::Capture capture_loop(Context& context, uint32_t iterations) {
  return test::capture_fragments(context.device,
                                 test::compile_glsl("a.frag", fmt::format(R"(#version 450
    layout(location = 0) out vec4 color;
    void main() {{
      vec4 sum = gl_FragCoord;
      for (int i = 0; i < {}; i++) {{
        vec4 wave = sin(sum);
        sum = sum * 0.5 + wave;
      }}
      color = sum;
    }})",
                                                                          iterations)));
}

std::array<double, 2> resources_of(test::Arguments arguments) {
  arguments.insert(arguments.begin(), {"resources", test::sibling_program("shaderprobe")});
  return run_script("baselines.py", arguments);
}

void report_growth(Context& context, const std::string& what, const test::Arguments& small,
                   const test::Arguments& large) {
  const std::array<double, 2> before = resources_of(small);
  const std::array<double, 2> after = resources_of(large);
  context.report(what + ": time", after[0] / before[0], "x", Bound::AtMost, 10,
                 fmt::format("{:.2f} s and {:.2f} s", before[0], after[0]));
  context.report(what + ": peak memory", after[1] / before[1], "x", Bound::AtMost, 10,
                 fmt::format("{:.0f} MiB and {:.0f} MiB", before[1] / 1024, after[1] / 1024));
}

/// A shader of about 62 instructions for each function.
test::Words large_shader(uint32_t functions) {
  std::string source = "#version 450\nlayout(location = 0) out vec4 color;\n";
  std::string calls;
  for (uint32_t i = 0; i < functions; ++i) {
    source += fmt::format(R"(vec4 f{0}(vec4 v) {{
  vec4 w = sin(v) * {0}.5;
  for (int i = 0; i < 3; i++) {{
    if (w.x > v.y) w += v.zwxy;
  }}
  return mix(v, w, 0.25);
}}
)",
                          i);
    calls += fmt::format("  v = f{}(v);\n", i);
  }
  return test::compile_glsl(
      "a.frag", source + "void main() {\n  vec4 v = gl_FragCoord;\n" + calls + "  color = v;\n}\n");
}

std::string nested_shader(int depth) {
  std::string source =
      "#version 450\nlayout(location = 0) out vec4 color;\nstruct S0 { vec4 m; };\n";
  std::string path = "deep.m";
  for (int i = 1; i < depth; ++i, path += ".m")
    source += fmt::format("struct S{} {{ S{} m; }};\n", i, i - 1);
  return source + fmt::format("void main() {{ S{0} deep; {1} = gl_FragCoord; color = {1}; }}\n",
                              depth - 1, path);
}

void measure_module_sizes(Context& context) {
  const test::TempFolder folder;
  const auto instrumenting = [&](const std::string& name, const test::Words& words) {
    const std::string file =
        folder.write(name, {reinterpret_cast<const char*>(words.data()), words.size() * 4});
    return test::Arguments{"instrument", file, "--mode", "trace", "-o", folder / "out.spv"};
  };
  const test::Words usual = large_shader(300);
  const test::Words large = large_shader(3000);
  report_growth(context,
                fmt::format("modules of {} and {} KiB", usual.size() / 256, large.size() / 256),
                instrumenting("a.spv", usual), instrumenting("b.spv", large));
  auto bounded = [words = large_shader(10)](uint32_t bound) mutable {
    words[3] = bound;
    return words;
  };
  report_growth(context, "id bounds of 100,000 and 1,000,000",
                instrumenting("a.spv", bounded(100'000)),
                instrumenting("b.spv", bounded(1'000'000)));
  report_growth(context, "types nested 5 and 50 deep",
                instrumenting("a.spv", test::compile_glsl("a.frag", nested_shader(5))),
                instrumenting("b.spv", test::compile_glsl("a.frag", nested_shader(50))));
}

void measure_event_sizes(Context& context) {
  const test::Words shader = test::compile_glsl("a.frag", R"(#version 450
    layout(location = 0) out vec4 color;
    void main() {
      float root = sqrt(gl_FragCoord.x);
      color = vec4(root);
    })");
  const test::Capture usual = test::capture_fragments(context.device, shader, 1920, 1080);
  const test::Capture large = test::capture_fragments(context.device, shader, 6072, 3416);
  const std::string output = context.device.folder() / "out.png";
  for (const test::Arguments& command : {test::Arguments{"heatmap", "-o", output},
                                         {"watch", "--var", "root", "-o", output},
                                         {"profile"},
                                         {"check"}}) {
    const test::Arguments more(command.begin() + 1, command.end());
    report_growth(context, command[0] + " of 2 and 21 million pixels",
                  usual.on(command[0], 0, more), large.on(command[0], 0, more));
  }
  const auto tracing = [&](const char* rectangle) {
    return usual.on("trace", 0, {"--rect", rectangle, "--limit", "20000", "--json"});
  };
  report_growth(context, "trace of 1,024 and 10,240 invocations", tracing("0,0,32,32"),
                tracing("0,0,320,32"));
}

double best_of_five(const std::function<void()>& work) {
  double best = seconds_of(work);
  for (int i = 1; i < 5; ++i) best = std::min(best, seconds_of(work));
  return best;
}

void measure_module(Context& context, const test::Words& words) {
  const test::TempFolder folder;
  const std::string file =
      folder.write("in.spv", {reinterpret_cast<const char*>(words.data()), words.size() * 4});
  const std::string size = grouped(spirv::Module(words).size());
  const double validator = best_of_five([&] { os::run({{"spirv-val", file}}); });
  const double in_process = best_of_five([&] { spirv::validate(words); });
  for (const std::string mode : {"trace", "profile", "heatmap"}) {
    const double pass = best_of_five([&] {
      const spirv::Module module(words);
      const SourceMap source = map_source(module);
      if (mode == "trace") instrument_trace(module, source, {});
      if (mode == "profile") instrument_counts(module, source, {});
      if (mode == "heatmap") instrument_heatmap(module, source, {}, {Metric::Instructions});
    });
    const double command = best_of_five([&] {
      test::shaderprobe({"instrument", file, "--mode", mode, "-o", folder / "out.spv"});
    });
    context.report(fmt::format("{} instructions, {}: over validating", size, mode),
                   pass / in_process, "x", Bound::AtMost, 1,
                   fmt::format("{} and {}; as programs, with the files, {} and {}",
                               duration(pass * 1e9), duration(in_process * 1e9),
                               duration(command * 1e9), duration(validator * 1e9)));
  }
}

}  // namespace

void measure_scaling(Context& context) {
  const test::Capture few = capture_many_draws(context, 200);
  const test::Capture many = capture_many_draws(context, 2000);
  const auto replays = [](const test::Capture& capture) {
    Session session(capture.path);
    run(session, HeatmapRequest{.metric = Metric::Instructions});
    return static_cast<double>(session.statistics().replays);
  };
  context.report("replays for a heatmap of 2,000 draws", replays(many), "", Bound::AtMost,
                 replays(few), "the target is that of 200");
  const std::string output = context.device.folder() / "map.npy";
  report_growth(context, "heatmap of 200 and 2,000 draws", {"heatmap", few.path, "-o", output},
                {"heatmap", many.path, "-o", output});
  const test::Arguments pixel = {"--pixel", "1,1", "--json"};
  report_growth(context, "trace of 6,000 and 60,000 iterations",
                capture_loop(context, 6000).on("trace", 0, pixel),
                capture_loop(context, 60000).on("trace", 0, pixel));
  measure_module_sizes(context);
  measure_event_sizes(context);
}

void measure_instrumenting(Context& context) {
  measure_module(context, compile("terrain.frag", "terrain.frag", 1920, 1080));
  measure_module(context, large_shader(1450));
}

}  // namespace shaderprobe::bench
