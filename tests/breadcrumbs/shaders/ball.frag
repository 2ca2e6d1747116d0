#version 450

layout(constant_id = 0) const uint kMaterial = 0;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 color;

void main() {
  vec3 albedo = texture(image, normal.xy * 0.1 + 0.5).rgb;
  vec3 bumped = normalize(normal + 0.2 * texture(image, normal.yx * 0.1 + 0.3).xyz);
  color = vec4(0.05 * albedo, 1);
  for (int i = 0; i < 4; ++i) {
    vec3 light = normalize(vec3(i - 1.5, 1, -1));
    float shine = pow(max(dot(bumped, normalize(light + vec3(0, 0, -1))), 0), 8 + kMaterial);
    color.rgb += 0.25 * (albedo * max(dot(bumped, light), 0) + shine);
  }
}
