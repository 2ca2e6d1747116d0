// One thread in 50 is born again, which is costly, and all of them move.
float spawn(uint seed) {
#if SKIP != 1
  for (int i = 0; i < 160; i++) seed = HASH(seed) + uint(i);
#endif
  return float(seed) * 1e-7;
}
vec3 advect(vec3 p) {
#if SKIP != 2
  for (int i = 0; i < 18; i++) p += 0.02 * cross(sin(p.yzx), cos(p.zxy));
#endif
  return p;
}
void main() {
  uint id = PLACE.y * W + PLACE.x;
  vec3 p = vec3(UV, inputs[id]);
  if (HASH(id) % 50u == 0u) p.z = spawn(id);
  EMIT(length(advect(p)));
}
