#version 450
// Turns radiance into display colours.

layout(binding = 0) uniform Grading {
  float exposure;
  float vignette;
} grading;
layout(binding = 1) uniform sampler2D radianceImage;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 color;

vec3 filmCurve(vec3 radiance) {
  vec3 response = 1.0 - exp(-radiance);
  return mix(response, smoothstep(0.0, 1.0, response), 0.5);
}

vec3 encodeGamma(vec3 linear) {
  return pow(linear, vec3(1.0 / 2.2));
}

void main() {
  vec3 radiance = texelFetch(radianceImage, ivec2(gl_FragCoord.xy), 0).rgb;
  float falloff = 1.0 - grading.vignette * dot(screen, screen);
  vec3 graded = filmCurve(radiance * grading.exposure * falloff);
  color = vec4(encodeGamma(graded), 1.0);
}
