// A tile in shared memory, with a barrier between filling it and reading it.
shared float tile[32][32];
void fill() {
  uvec2 corner = gl_WorkGroupID.xy * 16u;
  for (uint i = 0u; i < 4u; i++) {
    uvec2 at = gl_LocalInvocationID.xy + 16u * uvec2(i & 1u, i >> 1);
    tile[at.y][at.x] = inputs[(corner.y + at.y) * W + corner.x + at.x];
  }
}
float convolve(uvec2 at) {
  float sum = tile[at.y][at.x];
#if SKIP != 1
  for (uint y = 0u; y < 13u; y++) {
    for (uint x = 0u; x < 13u; x++) sum += tile[at.y + y][at.x + x] * float(x + y);
  }
#endif
  return sum;
}
float compress(float x) {
#if SKIP != 2
  for (int i = 0; i < 40; i++) x = log(x * x + 1.5);
#endif
  return x;
}
void main() {
  fill();
  barrier();
  EMIT(compress(convolve(gl_LocalInvocationID.xy)));
}
