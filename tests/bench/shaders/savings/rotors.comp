// Products of matrices, divisions of integers, and a table that all threads read alike.
float turn(vec4 v) {
#if SKIP != 1
  mat4 m = mat4(v, v.yzwx, v.zwxy, v.wxyz) * 0.3;
  for (int i = 0; i < 30; i++) v = m * v + 0.1;
#endif
  return v.x + v.y + v.z + v.w;
}
uint residue(uint n) {
  uint modulus = n % 1000u + 17u;
#if SKIP != 2
  for (int i = 0; i < 50; i++) n = (n * n + 7u) % modulus;
#endif
  return n + modulus;
}
float polynomial(float x) {
  float sum = x;
#if SKIP != 3
  for (uint i = 0u; i < 24u; i++) sum = sum * x + inputs[i];
#endif
  return sum;
}
void main() {
  EMIT(turn(vec4(UV, UV * UV.yx + vec2(0.1, 0.2))) + float(residue(PLACE.y * W + PLACE.x)) + polynomial(UV.y));
}
