#version 450
// An evening sky. Rays march through a layer of cloud, and stop once it hides what is behind.

layout(binding = 0) uniform Sky {
  mat3 screenToRay;
  vec3 sunDirection;
  float cloudCover;
  vec3 sunColor;
  float cloudBase;
  vec3 horizonColor;
  float cloudDepth;
  vec3 zenithColor;
  int cloudSteps;
} sky;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 color;

float hash(vec2 cell) {
  uvec2 bits = uvec2(ivec2(cell)) * uvec2(1597334677u, 3812015801u);
  uint mixed = (bits.x ^ bits.y) * 1597334677u;
  return float(mixed >> 8) / 16777216.0;
}

float noise(vec2 point) {
  vec2 cell = floor(point);
  vec2 weight = smoothstep(0.0, 1.0, point - cell);
  float bottom = mix(hash(cell), hash(cell + vec2(1, 0)), weight.x);
  float top = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), weight.x);
  return mix(bottom, top, weight.y);
}

float fbm(vec2 point, int octaves) {
  float sum = 0.0;
  float amplitude = 0.5;
  for (int octave = 0; octave < octaves; ++octave) {
    sum += amplitude * noise(point);
    point = mat2(1.7, 1.3, -1.3, 1.7) * point;
    amplitude *= 0.5;
  }
  return sum + amplitude;
}

float cloudDensity(vec3 point, int octaves) {
  float level = (point.y - sky.cloudBase) / sky.cloudDepth;
  float taper = 0.3 * (level - 0.3) * (level - 0.3);
  return max(fbm(point.xz + 7.0, octaves) - (1.0 - sky.cloudCover) - taper, 0.0);
}

vec3 cloudLight(vec3 point) {
  float shade = cloudDensity(point + 0.25 * sky.sunDirection, 2);
  return vec3(0.2, 0.2, 0.3) + 0.4 * sky.sunColor * exp(-14.0 * shade);
}

vec3 atmosphere(vec3 ray) {
  vec3 gradient = mix(sky.zenithColor, sky.horizonColor, exp(-7.0 * max(ray.y, 0.0)));
  float toSun = max(dot(ray, sky.sunDirection), 0.0);
  float glow = 0.12 * pow(toSun, 16.0) + 0.4 * pow(toSun, 400.0);
  float disc = 8.0 * smoothstep(0.9996, 0.9998, toSun);
  return gradient + sky.sunColor * (glow * smoothstep(0.0, 0.1, ray.y) + disc);
}

vec3 marchClouds(vec3 ray, vec3 background) {
  float stride = sky.cloudDepth / float(sky.cloudSteps) / ray.y;
  vec3 point = ray * sky.cloudBase / ray.y;
  vec3 light = vec3(0.0);
  float transmittance = 1.0;
  for (int i = 0; i < sky.cloudSteps && transmittance > 0.05; ++i) {
    float density = cloudDensity(point, 4);
    if (density > 0.0) {
      float absorbed = 1.0 - exp(-20.0 * density * stride);
      light += transmittance * absorbed * cloudLight(point);
      transmittance *= 1.0 - absorbed;
    }
    point += stride * ray;
  }
  return light + transmittance * background;
}

void main() {
  vec3 ray = normalize(sky.screenToRay * vec3(screen, 1.0));
  vec3 radiance = atmosphere(ray);
  float nearness = smoothstep(0.04, 0.2, ray.y);
  if (nearness > 0.0) radiance = mix(radiance, marchClouds(ray, radiance), nearness);
  color = vec4(radiance, 1.0);
}
