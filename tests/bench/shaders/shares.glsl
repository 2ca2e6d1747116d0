#version 450
// Three functions that do 1, 2 and 4 units of work. The kind of work is that of one of the other
// workloads: -DARITHMETIC, -DTEXTURE or -DSHARED. -DSTRAIGHT is arithmetic with no loop to hold
// the work in place.
#ifdef SHARED
layout(local_size_x = 16, local_size_y = 16) in;
layout(set = 0, binding = 0) buffer Results { float results[]; };
shared float cells[256];
#define STEP cells[gl_LocalInvocationIndex] = x; barrier(); \
  x = 0.5 * (x + cells[(gl_LocalInvocationIndex + 17) % 256]); barrier();
#else
layout(set = 0, binding = 1) uniform sampler2D tex;
layout(location = 0) out vec4 color;
#ifdef TEXTURE
#define STEP x = textureLod(tex, fract(gl_FragCoord.xy / vec2(W, H) + x * 0.01), 0.0).r;
#else
#define STEP x = fract(sin(x * 41.3 + 17.7) * 913.1);
#endif
#endif

#ifdef STRAIGHT
#define FOUR_STEPS STEP STEP STEP STEP
#define UNIT FOUR_STEPS FOUR_STEPS FOUR_STEPS FOUR_STEPS
#else
#define UNIT for (int i = 0; i < 32; i++) { STEP }
#endif

float one(float x) {
  UNIT
  return x;
}

float two(float x) {
  UNIT UNIT
  return x;
}

float four(float x) {
  UNIT UNIT UNIT UNIT
  return x;
}

void main() {
#ifdef SHARED
  uint index = gl_GlobalInvocationID.y * W + gl_GlobalInvocationID.x;
  results[index] = four(two(one(results[index])));
#else
  color = vec4(four(two(one(gl_FragCoord.x / W + gl_FragCoord.y))));
#endif
}
