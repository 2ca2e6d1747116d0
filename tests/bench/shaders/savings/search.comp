// Integer work whose length differs by thread, a binary search, and a pass that all make alike.
uint collatz(uint n) {
  uint steps = 0u;
#if SKIP != 1
  for (; n > 1u && steps < 200u; steps++) n = (n & 1u) == 0u ? n / 2u : 3u * n + 1u;
#endif
  return steps + n;
}
uint search(uint key) {
  uint low = 0u;
#if SKIP != 2
  for (uint width = W * H / 2u; width > 0u; width /= 2u) {
    key = HASH(key);
    if (inputs[low + width] < float(key % 7u)) low += width;
  }
#endif
  return low + key;
}
float normalise(float x) {
#if SKIP != 3
  for (int i = 0; i < 50; i++) x = inversesqrt(x + 1.0);
#endif
  return x;
}
void main() {
  uint id = PLACE.y * W + PLACE.x;
  EMIT(float(collatz(id % 5000u) + search(id)) + normalise(UV.x));
}
