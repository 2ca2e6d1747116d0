// A search through a height map whose reads wait for each other, and lighting after it.
float height(vec2 at, vec2 way) {
  float depth = at.x * 0.01;
#if SKIP != 1
  for (int i = 0; i < 24; i++) depth += 0.04 * textureLod(noise, at + way * depth, 0.0).r;
#endif
  return depth;
}
float lamps(vec3 p) {
  float sum = p.x + p.y + p.z;
#if SKIP != 2
  for (int i = 0; i < 20; i++) {
    vec3 way = vec3(float(i) * 0.05, float(i & 3) * 0.25, 2.0) - p;
    sum += pow(max(normalize(way).z, 0.0), 16.0) / dot(way, way);
  }
#endif
  return sum;
}
void main() {
  EMIT(lamps(vec3(UV, height(UV, UV - 0.5))));
}
