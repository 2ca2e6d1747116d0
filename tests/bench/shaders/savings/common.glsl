#version 450
// Stands in front of each shader here. With SKIP set to N, a shader's Nth part is removed by hand.
#ifdef COMPUTE
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer Cells { float results[W * H]; float inputs[2u * W * H]; };
#define PLACE gl_GlobalInvocationID.xy
#define EMIT(value) results[PLACE.y * W + PLACE.x] = (value)
#else
layout(binding = 1) uniform sampler2D noise;
layout(location = 0) out vec4 color;
#define PLACE uvec2(gl_FragCoord.xy)
#define EMIT(value) color = vec4(fract(value))
#endif
#define UV (vec2(PLACE) / vec2(W, H))
#define HASH(n) ((((n) * 747796405u + 2891336453u) >> 9) * 277803737u >> 8)
