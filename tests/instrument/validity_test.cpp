#include "tests/instrument/modules.h"

namespace shaderprobe::test {
namespace {

struct Case {
  std::string name;  ///< Ends in the stage's file extension.
  std::string declarations;
  std::string body;
};

void PrintTo(const Case& shader, std::ostream* out) {
  *out << shader.name;
}

const std::string kMesh =
    "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 4) in;\n"
    "taskPayloadSharedEXT uint shared_count;\n";
const std::string kRays = "#extension GL_EXT_ray_tracing : require\n";
const std::string kHit = kRays + "layout(location = 0) rayPayloadInEXT vec4 payload;\n";

const Case kCases[] = {
    {"stage.task", kMesh, "shared_count = uint(sum(2));\nEmitMeshTasksEXT(2, 1, 1);"},
    {"stage.mesh",
     kMesh + "layout(triangles, max_vertices = 4, max_primitives = 4) out;\n"
             "layout(location = 0) out float shade[];\n",
     "SetMeshOutputsEXT(4, 4);\nuint i = gl_LocalInvocationIndex;\nshade[i] = "
     "sum(int(shared_count));\n"
     "gl_MeshVerticesEXT[i].gl_Position = vec4(i);\ngl_PrimitiveTriangleIndicesEXT[i] = uvec3(i);"},
    {"stage.rgen",
     kRays + "layout(binding = 0) uniform accelerationStructureEXT scene;\n"
             "layout(location = 0) rayPayloadEXT vec4 payload;\n"
             "layout(location = 1) callableDataEXT float shade;\n",
     "traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0, vec3(1), sum(3), 0);\n"
     "shade = payload.x;\nexecuteCallableEXT(0, 1);"},
    {"stage.rmiss", kHit, "payload = vec4(sum(3));"},
    {"stage.rchit", kHit + "hitAttributeEXT vec2 where;\n",
     "payload.xy = where * sum(gl_PrimitiveID) * gl_ObjectToWorldEXT[0].x;"},
    {"stage.rahit", kHit,
     "if (sum(2) > gl_HitTEXT) ignoreIntersectionEXT;\nif (payload.x > 0) terminateRayEXT;"},
    {"stage.rint", kRays + "hitAttributeEXT vec2 where;\n",
     "where = vec2(sum(2));\nbool taken = reportIntersectionEXT(1.0, 0);"},
    {"stage.rcall", kRays + "layout(location = 0) callableDataInEXT float shade;\n",
     "shade += sum(4);"},
    {"buffer_reference.comp",
     "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer Node;\n"
     "layout(buffer_reference) buffer Node { Node next; int items[]; };\n"
     "layout(push_constant) uniform P { Node root; };\n"
     "Node follow(Node from) { return from.next; }\n",
     "Node node = follow(root);\nnode.items[1] = int(sum(node.next.items[0]));\n"
     "atomicAdd(node.items[2], 1);"},
    {"nonuniform.frag",
     "#extension GL_EXT_nonuniform_qualifier : require\n"
     "layout(binding = 0) uniform sampler2D images[];\n"
     "layout(location = 0) flat in int which;\nlayout(location = 0) out vec4 color;\n",
     "color = texture(images[nonuniformEXT(which)], vec2(sum(2)));"},
    {"narrow_storage_only.frag",
     "#extension GL_EXT_shader_16bit_storage : require\n"
     "#extension GL_EXT_shader_8bit_storage : require\n"
     "layout(binding = 0) buffer B { f16vec4 h; int8_t tiny; u16vec2 pair; };\n",
     "h = f16vec4(vec4(h) * sum(int(tiny)));\npair = u16vec2(uvec2(pair) + 1);"},
    {"ray_query.comp",
     "#extension GL_EXT_ray_query : require\n"
     "layout(binding = 0) uniform accelerationStructureEXT scene;\n",
     "rayQueryEXT query;\nrayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), "
     "sum(2));\n"
     "while (rayQueryProceedEXT(query)) {}"},
};

class Validity : public testing::TestWithParam<Case> {};

TEST_P(Validity, HoldsInAllModes) {
  const Case& shader = GetParam();
  const Words words = compile_glsl(shader.name, "#version 460\n" + shader.declarations + R"(
float sum(int count) {
  float total = 0;
  for (int i = 0; i < count; ++i) total += i;
  return total;
}
void main() {
)" + shader.body + "\n}\n",
                                   {"-g", "--target-env", "vulkan1.2"});
  expect_valid_in_all_modes(words, "vulkan1.2");
  expect_valid_in_all_modes(optimise(words, {"-O", "--strip-debug"}), "vulkan1.2");
}

INSTANTIATE_TEST_SUITE_P(Shaders, Validity, testing::ValuesIn(kCases), [](const auto& info) {
  std::string name = info.param.name;
  name[name.find('.')] = '_';
  return name;
});

}  // namespace
}  // namespace shaderprobe::test
