// Reads down a column, which neighbours do not share, and reads along a row, which they do.
float column(uvec2 at) {
  float sum = float(at.x);
#if SKIP != 1
  for (uint i = 0u; i < 16u; i++) sum += inputs[at.x * H + (at.y + i * 97u) % H];
#endif
  return sum;
}
float row(uvec2 at) {
  float sum = float(at.y);
#if SKIP != 2
  for (uint i = 0u; i < 16u; i++) sum += inputs[at.y * W + at.x + i];
#endif
  return sum;
}
float soften(float x) {
#if SKIP != 3
  for (int i = 0; i < 20; i++) x = tanh(x * 0.9) + 0.1;
#endif
  return x;
}
void main() {
  EMIT(column(PLACE) + row(PLACE) + soften(UV.x));
}
