// Reads from all over a buffer, each at the place that the one before it gives.
float walk(uint at) {
#if SKIP != 1
  for (int i = 0; i < 10; i++) at = HASH(at + uint(inputs[at])) % (2u * W * H);
#endif
  return float(at);
}
float polish(float x) {
#if SKIP != 2
  for (int i = 0; i < 120; i++) x = x * x * 0.4 + 0.3;
#endif
  return x;
}
void main() {
  EMIT(walk(PLACE.y * W + PLACE.x) + polish(UV.x));
}
