// It is bound by how fast memory delivers.
float gather(uint at) {
  float sum = 0.0;
#if SKIP != 1
  for (uint i = 0u; i < 48u; i++) sum += inputs[(at + i * (W * H / 24u)) % (2u * W * H)];
#endif
  return sum;
}
float curve(float x) {
#if SKIP != 2
  for (int i = 0; i < 12; i++) x = sqrt(x + 1.0);
#endif
  return x;
}
void main() {
  EMIT(gather(PLACE.y * W + PLACE.x) * curve(UV.y));
}
