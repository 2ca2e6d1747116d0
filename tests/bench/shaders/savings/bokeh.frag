// Taps that miss the cache, and colour arithmetic.
vec3 spread(vec2 at) {
  vec3 sum = vec3(at, at.x * at.y);
#if SKIP != 1
  for (int i = 0; i < 20; i++) sum += textureLod(noise, at * 37.0 + float(i) * vec2(0.137, 0.291), 0.0).rgb;
#endif
  return sum / 20.0;
}
vec3 grade(vec3 c) {
#if SKIP != 2
  for (int i = 0; i < 16; i++) c = pow(abs(c) * (2.5 * c + 0.03) / (c * (2.4 * c + 0.6) + 0.14), vec3(0.9)).gbr;
#endif
  return c;
}
float grain(uint seed) {
#if SKIP != 3
  for (int i = 0; i < 24; i++) seed = HASH(seed);
#endif
  return float(seed) * 1e-9;
}
void main() {
  EMIT(dot(grade(spread(UV)), vec3(1.0)) + grain(PLACE.x + W * PLACE.y));
}
