// A chain of sines, reads that wait for each other, and multiplications that do not.
float chain(float x) {
#if SKIP != 1
  for (int i = 0; i < 60; i++) x = sin(x + 0.5);
#endif
  return x;
}
float chase(uint at) {
#if SKIP != 2
  for (int i = 0; i < 12; i++) at = (at + 4099u * uint(inputs[at]) + 1u) % (W * H);
#endif
  return float(at);
}
float products(vec4 a) {
  vec4 b = a.wzyx + 0.1;
#if SKIP != 3
  for (int i = 0; i < 200; i++) {
    a = a * 0.99 + 0.01;
    b = b * 0.98 + 0.02;
  }
#endif
  return dot(a, b);
}
void main() {
  EMIT(chain(UV.x) + chase(PLACE.y * W + PLACE.x) + products(vec4(UV, UV * UV)));
}
