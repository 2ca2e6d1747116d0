// A loop that ends early in most pixels, and fixed work in all.
float escape(vec2 c) {
  vec2 z = c;
#if SKIP != 1
  for (int i = 0; i < 200 && dot(z, z) < 4.0; i++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
#endif
  return z.x + z.y;
}
float palette(float x) {
#if SKIP != 2
  for (int i = 0; i < 36; i++) x = 0.5 + 0.5 * cos(6.28 * x + float(i));
#endif
  return x;
}
float vignette(vec2 at) {
  float sum = at.x;
#if SKIP != 3
  for (int i = 1; i <= 4; i++) sum += textureLod(noise, at / float(i), 0.0).a;
#endif
  return sum;
}
void main() {
  EMIT(palette(escape(UV * 3.0 - vec2(2.0, 1.5))) + vignette(UV));
}
