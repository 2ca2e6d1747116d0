// One lane in 32 takes a long way, and its subgroup waits for it.
float rare(float x) {
#if SKIP != 1
  for (int i = 0; i < 300; i++) x = sin(x * 1.3 + 0.2);
#endif
  return x;
}
float usual(float x) {
#if SKIP != 2
  for (int i = 0; i < 100; i++) x = sin(x * 1.7 + 0.3);
#endif
  return x;
}
float always(float x) {
#if SKIP != 3
  for (int i = 0; i < 60; i++) x = sin(x * 1.1 + 0.4);
#endif
  return x;
}
void main() {
  float x = UV.x + UV.y;
  if (PLACE.x % 8u == 0u && PLACE.y % 4u == 0u) {
    x = rare(x);
  } else {
    x = usual(x);
  }
  EMIT(always(x));
}
