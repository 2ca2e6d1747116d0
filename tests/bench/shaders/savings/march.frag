// A ray marcher, whose loop ends at another pass in each pixel.
float field(vec3 p) {
  return length(mod(p, 2.0) - 1.0) - 0.45 + 0.03 * sin(9.0 * p.x) * sin(9.0 * p.y);
}
float march(vec3 ray) {
  float t = 0.1;
#if SKIP != 1
  for (int i = 0; i < 80; i++) {
    float d = field(ray * t);
    if (d < 0.002 || t > 12.0) break;
    t += d;
  }
#endif
  return t;
}
float occlusion(vec3 p) {
  float sum = p.x;
#if SKIP != 2
  for (int i = 1; i <= 6; i++) sum += field(p + vec3(0.0, 0.05 * float(i), 0.0)) / float(i);
#endif
  return sum;
}
float fog(float t) {
#if SKIP != 3
  for (int i = 0; i < 10; i++) t = exp(-0.3 * t) + 0.5 * t;
#endif
  return t;
}
void main() {
  vec3 ray = normalize(vec3(UV * 2.0 - 1.0, 1.2));
  float t = march(ray);
  EMIT(occlusion(ray * t) + fog(t));
}
