#include "replay/os/files.h"
#include "tests/sweeps/checking.h"

namespace shaderprobe::test {
namespace {

using Undefined = Check;
using Findings = Check;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(Undefined, BuiltInsAndIntegersOutsideTheirDomains) {
  const Capture capture = shade(R"(color = vec4(pow(x, 0.0));
color.x += atan(x - 1.0, x - 1.0);
color.y += clamp(0.5, x, 4.0);
color.z += smoothstep(x, 5.5, 1.0);
int n = 1 << (i + 28);
n ^= bitfieldExtract(n, i + 23, 8);
n ^= (i - 5) % 3;
n ^= int(uint(x - 1.5));
n ^= int(exp2(x + 25.0) + 1000.0);
n ^= (i == 0 ? -2147483647 - 1 : 5) / (i == 0 ? -1 : 2);
color.w += float(n);)");
  // x = 0; x = 1; x > 4; x > 5; i >= 4; i >= 2; i < 5; x = 0; x >= 6; i = 0.
  EXPECT_THAT(findings({"check", capture.path, "--only", "undefined"}),
              ElementsAre("4 undefined 8", "5 undefined 8", "6 undefined 24", "7 undefined 16",
                          "8 undefined 32", "9 undefined 48", "10 undefined 40", "11 undefined 8",
                          "12 undefined 16", "13 undefined 8"));
}

TEST_F(Undefined, TheEdgesOfTheirDomainsAreNone) {
  EXPECT_THAT(
      all_findings(shade(
          R"(color = vec4(pow(x, 0.5), atan(x, 1.0), clamp(0.5, x, 7.0), smoothstep(x, 7.5, 1.0));
color.x += sqrt(-x * 0.0) + acos(x / 8.0 - 1.0) + float(uint(x - 0.5));
color.y += float((1 << (i + 24)) ^ bitfieldExtract(i, i + 17, 8) ^ i % 3);)")),
      IsEmpty());
}

TEST_F(Undefined, TexelsOutsideAnImage) {
  const gpu::Image texture(device, {.width = 8, .height = 8}),
      stored(device, {.width = 8, .height = 5});
  const auto accesses = [&](const std::string& shift) {
    return shade("ivec2 at = ivec2(gl_FragCoord.xy);\ncolor = texelFetch(tex, at + ivec2(" + shift +
                     ", 0), 0);\nimageStore(image, at % ivec2(8, 5 + " + shift + "), vec4(1.0));",
                 "layout(binding = 0) uniform sampler2D tex; layout(binding = 1, rgba8) uniform "
                 "writeonly image2D image;",
                 {gpu::sampled_image(texture), gpu::storage_image(stored)});
  };
  EXPECT_THAT(all_findings(accesses("1")), ElementsAre("5 out-of-bounds 8", "6 out-of-bounds 8"));
  EXPECT_EQ(find(at_line(6)["operands"], "name", "size")["value"], Json({8, 5}));
  EXPECT_THAT(all_findings(accesses("0")), IsEmpty());
  EXPECT_THAT(all_findings(shade("color = texelFetch(tex, ivec2(0), i / 7);",
                                 "layout(binding = 0) uniform sampler2D tex;",
                                 {gpu::sampled_image(texture)})),
              ElementsAre("4 out-of-bounds 8"));
}

TEST_F(Undefined, TheThreadsThatRoundADispatchUpAreMasked) {
  const gpu::Image from(device, {.width = 5}), to(device, {.width = 5});
  const Capture capture = capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0, rgba8) uniform image2D images[2];
void main() {
  vec4 texel = imageLoad(images[0], ivec2(gl_GlobalInvocationID.xy));
  imageStore(images[1], ivec2(gl_GlobalInvocationID.xy), texel);
})")},
                                                    {gpu::storage_images({from, to})}});
  EXPECT_THAT(all_findings(capture),
              ElementsAre("5 out-of-bounds 3 masked", "6 out-of-bounds 3 masked"));
}

TEST_F(Undefined, AUniformPastItsBoundRangeAndAnIndexPastItsDescriptors) {
  const gpu::Buffer five(device, {.size = 5 * 16});
  const auto read = [&](const std::string& index) {
    return shade("color = items[" + index + "];",
                 "layout(binding = 0) uniform U { vec4 items[8]; };", {gpu::uniform_buffer(five)});
  };
  EXPECT_THAT(all_findings(read("i")), ElementsAre("4 out-of-bounds 24"));
  EXPECT_THAT(all_findings(read("i % 5")), IsEmpty());

  // The index is only looked at: the driver never sees it, as its result is not used.
  const gpu::Image texture(device, {});
  const auto pick = [&](const std::string& count) {
    return shade("color = vec4(0.0);\nfor (int k = 0; k < " + count +
                     "; ++k) ivec2 unused = textureSize(all[k], 0);",
                 "\n#extension GL_EXT_nonuniform_qualifier : require\nlayout(binding = 0) uniform "
                 "sampler2D all[];",
                 {gpu::sampled_images({texture, texture})});
  };
  EXPECT_THAT(all_findings(pick("3")), ElementsAre("7 out-of-bounds 64"));
  EXPECT_THAT(all_findings(pick("2")), IsEmpty());
}

TEST_F(Undefined, ADerivativeThatAQuadDoesNotRunTogether) {
  const gpu::Image texture(device, {.width = 8, .height = 8});
  const auto loop = [&](const std::string& passes) {
    return shade("color = texture(tex, gl_FragCoord.xy);\nfor (int k = 0; k < " + passes +
                     "; k++) color += texture(tex, gl_FragCoord.xy / 8.0);\n"
                     "if (i == 1) color += textureLod(tex, vec2(x), 0.0);",
                 "layout(binding = 0) uniform sampler2D tex;", {gpu::sampled_image(texture)});
  };
  EXPECT_THAT(all_findings(loop("i % 4")), ElementsAre("5 divergent-derivative 48"));
  EXPECT_THAT(all_findings(loop("i / 2")), IsEmpty());
}

TEST_F(Undefined, AMediumpValueThatAHalfCannotHold) {
  const auto square = [&](const std::string& precision) {
    return shade(precision + " float d = 252.0 + x;\n" + precision +
                 " float s = d * d;\ncolor = vec4(s + 1.0);");
  };
  // 256 squared is the first. A driver that does use halves makes an infinity too.
  EXPECT_THAT(
      all_findings(square("mediump")),
      testing::AnyOf(ElementsAre("5 precision 32"), ElementsAre("5 precision 32", "6 inf 32")));
  EXPECT_THAT(all_findings(square("highp")), IsEmpty());
}

TEST_F(Undefined, AFiniteOutputThatItsTargetMakesInfinite) {
  const Words fragment =
      compile_glsl("a.frag",
                   "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = "
                   "vec4(0.0, 20000.0 * gl_FragCoord.x, 0.0, 1.0); }");
  const auto drawn_to = [&](VkFormat format) {
    const gpu::Pass pass(device, {{gpu::Image(device, {format, 4, 4})}});
    const gpu::Pipeline pipeline(pass,
                                 {.vertex = {fullscreen_vertex_shader()}, .fragment = {fragment}});
    return Capture(device.capture(
        [&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  };
  EXPECT_THAT(all_findings(drawn_to(VK_FORMAT_R16G16B16A16_SFLOAT)), ElementsAre("3 inf 4"));
  EXPECT_THAT(all_findings(drawn_to(VK_FORMAT_R16_SFLOAT)), IsEmpty());
  EXPECT_THAT(all_findings(drawn_to(VK_FORMAT_R32G32_SFLOAT)), IsEmpty());
}

TEST_F(Findings, OnlyThoseThatDecideSomethingAreListedByDefault) {
  const Capture capture = shade(R"(vec2 direction = normalize(vec2(x, 0.0));
float ratio = 1.0 / (x - 1.0);
float limited = min(1.0 / abs(x - 2.0), 4.0);
float clamped = max(sqrt(x - 1.0), 0.0);
float tested = log(x - 0.5);
float asked = sqrt(6.0 - x);
color = vec4(x > 0.0 ? direction.x : 0.0, mix(ratio, 0.0, x == 1.0), limited + clamped, isnan(tested) ? 0.0 : 1.0);
if (asked > 1.0) color.a = 0.5;)");
  EXPECT_THAT(all_findings(capture),
              ElementsAre("4 nan 8 masked", "5 inf 8 masked", "6 inf 8 masked", "7 nan 8 masked",
                          "8 nan 8 masked", "9 nan 8"));
  EXPECT_THAT(findings({"check", capture.path}), ElementsAre("9 nan 8"));
  EXPECT_EQ(json["masked"], 5);
  EXPECT_THAT(findings({"check", capture.path, "--only", "inf,race"}), IsEmpty());
  EXPECT_EQ(shaderprobe({"check", capture.path, "--only", "nans"}).status, 2);
}

TEST_F(Findings, AreGroupedByPlaceWithTheirEchoesBeneathAndGoToSarif) {
  const gpu::Image first(device, {VK_FORMAT_R32_SFLOAT, 4, 4});
  const gpu::Pass making(device, {{first}}),
      reading(device, {{gpu::Image(device, {VK_FORMAT_R32_SFLOAT, 4, 4})}});
  const std::string head = "#version 450\nlayout(location = 0) out float value;\n";
  const gpu::Pipeline make(
      making,
      {.vertex = {fullscreen_vertex_shader()},
       .fragment = {compile_glsl("my dir/a.frag",
                                 head + "void main() { value = sqrt(gl_FragCoord.x - 1.0); }")}});
  const gpu::Pipeline read(
      reading, {.vertex = {fullscreen_vertex_shader()},
                .fragment = {compile_glsl(
                    "b.frag", head + "layout(binding = 0) uniform sampler2D tex;\nvoid main() { "
                                     "value = texelFetch(tex, ivec2(gl_FragCoord.xy), 0).r; }")},
                .bindings = {gpu::sampled_image(first)}});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    making.run(cmd, [&] {
      for (int i = 0; i < 3; ++i) make.draw(cmd, 3);
    });
    reading.run(cmd, [&] { read.draw(cmd, 3); });
  }));
  const std::string sarif = device.folder() / "a.sarif";
  EXPECT_THAT(findings({"check", capture.path, "--sarif", sarif}),
              ElementsAre("3 nan 4", "3 nan 4", "3 nan 4", "4 nan 4"));
  ASSERT_EQ(json["causes"].size(), 1);
  EXPECT_EQ(Json({json["causes"][0]["findings"], json["causes"][0]["echoes"]}),
            "[[0, 1, 2], [3]]"_j);
  EXPECT_THAT(json["causes"][0]["text"].get<std::string>(), HasSubstr("12 times"));

  const Json results = Json::parse(os::read_file(sarif))["runs"][0]["results"];
  ASSERT_EQ(column(results, "ruleId"), Json({"nan"}));
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"],
            R"({"artifactLocation": {"uri": "my%20dir/a.frag"}, "region": {"startLine": 3}})"_j);
}

TEST_F(Findings, ABudgetAllowsAKindAndAnOlderBaselineDoesNotFailOnIt) {
  const TempFolder work;
  const auto batch = [&](const Capture& capture, Arguments more) {
    work.write("in/a.rdc", os::read_file(capture.path));
    more.insert(more.begin(), {"batch", work / "in", "--no-timing"});
    return shaderprobe(more).status;
  };
  ASSERT_EQ(batch(shade("color = vec4(float(1 << (i + 24)));"), {"-o", work / "base"}), 0);
  const Capture shifted = shade("color = vec4(float(1 << (i + 25)));");
  Arguments gated = {"-o", work / "out", "--baseline", work / "base"};
  EXPECT_EQ(batch(shifted, gated), 1);
  for (const auto& [kind, status] : {std::pair("undefined", 0), {"nan", 1}, {"none", 2}}) {
    work.write(
        "budget.toml",
        std::string("[[rule]]\nshader = 'a.frag'\nmax_findings = 0\nallow = ['") + kind + "']\n");
    EXPECT_EQ(batch(shifted, {"-o", work / "out", "--baseline", work / "base", "--budget",
                              work / "budget.toml"}),
              status)
        << kind;
  }
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(work / "base/captures")) {
    Json record = file.extension() == ".json" ? Json::parse(os::read_file(file)) : Json::object();
    if (record.erase("checked") != 0)
      work.write("base/captures/" + file.filename().string(), record.dump());
  }
  EXPECT_EQ(batch(shifted, gated), 0);
}

}  // namespace
}  // namespace shaderprobe::test
