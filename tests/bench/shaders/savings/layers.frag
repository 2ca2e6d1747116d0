// A material chosen by a texture, so that neighbours differ. Snow is rare.
float rock(vec2 at) {
  float sum = at.x;
#if SKIP != 1
  for (int i = 1; i <= 8; i++) sum += textureLod(noise, at * float(i) * 0.1, 0.0).b / float(i);
#endif
  return sum;
}
float snow(vec2 at) {
#if SKIP != 2
  for (int i = 0; i < 90; i++) at = vec2(sin(at.y * 3.0), cos(at.x * 2.0)) + 0.1;
#endif
  return at.x + at.y;
}
float grass(vec2 at) {
#if SKIP != 3
  for (int i = 0; i < 60; i++) at = fract(at * 1.7 + at.yx * 0.3);
#endif
  return at.x * at.y;
}
void main() {
  float kind = texelFetch(noise, ivec2(PLACE % 64u), 0).r;
  float value = 0.0;
  if (kind < 0.04) value += snow(UV);
  if (kind > 0.5) value += grass(UV);
  EMIT(value + rock(UV));
}
