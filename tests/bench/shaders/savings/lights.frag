// Many lights, each with texture taps and with arithmetic.
float shadow(vec2 at) {
#if SKIP == 1
  return at.x;
#else
  float sum = 0.0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) sum += textureLod(noise, at + vec2(x, y) / 300.0, 0.0).r;
  }
  return sum / 9.0;
#endif
}
float specular(vec3 normal, vec3 light) {
#if SKIP == 2
  return light.x;
#else
  vec3 halfway = normalize(light + vec3(0.0, 0.0, 1.0));
  return pow(max(dot(normal, halfway), 0.0), 40.0);
#endif
}
void main() {
  vec3 normal = normalize(vec3(UV - 0.5, 1.0));
  float sum = 0.0;
  for (int i = 0; i < 24; i++) {
    vec3 light = normalize(vec3(UV.yx + float(i) * 0.04, 0.7));
    sum += shadow(UV * 0.5 + float(i) * 0.02) * (dot(normal, light) + specular(normal, light));
  }
  EMIT(sum);
}
