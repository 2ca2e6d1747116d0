// It is optimised and stripped, so its parts are known by the passes of their loops.
float waves(float x) {
#if SKIP != 1
  for (int i = 0; i < 150; i++) x = cos(x * 1.4 + float(i));
#endif
  return x;
}
float taps(vec2 at) {
  float sum = 0.0;
#if SKIP != 2
  for (int i = 0; i < 40; i++) sum += textureLod(noise, at + float(i) * 0.003, 0.0).g;
#endif
  return sum;
}
float series(vec4 v) {
#if SKIP != 3
  for (int i = 0; i < 70; i++) v = v * v.yzwx * 0.3 + 0.2;
#endif
  return v.x + v.y + v.z + v.w;
}
void main() {
  EMIT(waves(UV.x) + taps(UV) + series(vec4(UV, UV.yx * 0.5)));
}
