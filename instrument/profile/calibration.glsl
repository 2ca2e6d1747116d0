// Reads a clock in pairs, with pauses of varying length between the pairs. They span more than
// 2^20 cycles, so that the narrowest clock known, AMD's, wraps. In all there are fewer than the
// 65,535 iterations after which lavapipe ends a shader's loops.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Readings {
  uvec4 pairs[2048];
};

void main() {
  float work = 0.5;
  for (int pair = 0; pair < 2048; pair++) {
    uvec2 first = READ_CLOCK();
    uvec2 second = READ_CLOCK();
    pairs[pair] = uvec4(first, second);
    for (int i = 0; i < 16 + pair % 23; i++) work = sin(work * 3.0 + 1.0);
    // This keeps the compiler from dropping the pause.
    if (work == 0.123) pairs[pair].x = second.x;
  }
}
