// It is optimised and stripped, so its parts are known by the passes of their loops.
float nearest(vec2 at) {
  float best = 8.0 + at.x;
#if SKIP != 1
  for (uint i = 0u; i < 49u; i++) {
    uvec2 cell = uvec2(at) + uvec2(i % 7u, i / 7u);
    best = min(best, distance(at + 3.0, vec2(cell) + float(HASH(cell.x + 99u * cell.y)) * 6e-8));
  }
#endif
  return best;
}
float streak(vec2 at) {
  float sum = at.y;
#if SKIP != 2
  for (int i = 0; i < 14; i++) sum += textureLod(noise, at + vec2(float(i) * 0.01, 0.0), 0.0).r;
#endif
  return sum;
}
void main() {
  EMIT(nearest(UV * 40.0) + streak(UV));
}
