// It is optimised and stripped, so its parts are known by the passes of their loops.
vec2 pull(vec2 at) {
  vec2 force = at;
#if SKIP != 1
  for (uint i = 0u; i < 64u; i++) {
    vec2 way = vec2(inputs[2u * i], inputs[2u * i + 1u]) - at;
    force += way * inversesqrt(dot(way, way) + 0.01);
  }
#endif
  return force;
}
vec2 integrate(vec2 at, vec2 speed) {
#if SKIP != 2
  for (int i = 0; i < 300; i++) {
    speed -= at * 0.01;
    at += speed * 0.01;
  }
#endif
  return at + speed;
}
float neighbours(uint at) {
  float sum = 0.0;
#if SKIP != 3
  for (uint i = 0u; i < 5u; i++) sum += inputs[at + i * W];
#endif
  return sum;
}
void main() {
  EMIT(length(integrate(UV, pull(UV))) + neighbours(PLACE.y * W + PLACE.x));
}
