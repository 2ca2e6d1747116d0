#version 450
// Benchmark workload, bound by texture reads: a blur along a flow field, with scattered taps.
layout(set = 0, binding = 1) uniform sampler2D tex;
layout(location = 0) out vec4 color;

vec4 tap(vec2 uv) {
  return textureLod(tex, fract(uv), 0.0);
}

vec2 flow(vec2 uv) {
  return (tap(uv * 0.25).xy - 0.5) * 0.02;
}

vec4 blur(vec2 uv, vec2 along) {
  vec4 sum = vec4(0.0);
  for (int i = -4; i <= 4; i++) sum += tap(uv + along * float(i));
  return sum / 9.0;
}

void main() {
  vec2 uv = gl_FragCoord.xy / vec2(W, H);
  color = vec4(0.0);
  for (int hop = 0; hop < 6; hop++) {
    vec2 along = flow(uv);
    color += blur(uv, along) / 6.0;
    uv += along;
  }
}
