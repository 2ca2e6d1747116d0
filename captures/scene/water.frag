#version 450
// Blends rippled water over the sea bed, and mirrors the mountains by marching to them.

layout(binding = 0) uniform View {
  mat4 worldToClip;
  vec3 eye;
  float hazeDensity;
  vec3 sunDirection;
  float worldSize;
  vec3 sunColor;
  float peakHeight;
  vec3 hazeColor;
  float seaLevel;
} view;
layout(binding = 1) uniform sampler2D heightMap;

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 color;

float heightAt(vec2 ground) {
  return textureLod(heightMap, ground / view.worldSize + 0.5, 0.0).r * view.peakHeight;
}

vec3 waveNormal(vec2 ground, float range) {
  vec2 slope = vec2(0.0);
  vec2 wave = vec2(0.7, 2.3);
  // Waves finer than a pixel would only flicker, so distant water has fewer.
  for (int i = 0; i < 6 && length(wave) * range < 220.0; ++i) {
    slope += 0.012 * normalize(wave) * cos(dot(wave, ground) + 90.0 * slope.x);
    wave = mat2(0.9, 1.1, -1.1, 0.9) * wave;
  }
  return normalize(vec3(slope.x, 1.0, slope.y));
}

vec3 reflectedLight(vec3 origin, vec3 ray) {
  float travelled = 0.3;
  for (int i = 0; i < 40; ++i) {
    vec3 point = origin + travelled * ray;
    if (point.y > view.peakHeight) break;
    float clearance = point.y - heightAt(point.xz);
    if (clearance < 0.0) {
      float snow = smoothstep(0.5, 0.7, point.y / view.peakHeight);
      return mix(vec3(0.05, 0.07, 0.06), vec3(0.4), snow) + 0.004 * travelled * view.hazeColor;
    }
    travelled += max(clearance, 0.3 + 0.04 * travelled);
  }
  vec3 sky = mix(view.hazeColor, vec3(0.12, 0.26, 0.58), smoothstep(0.0, 0.35, ray.y));
  return sky + view.sunColor * pow(max(dot(ray, view.sunDirection), 0.0), 200.0);
}

vec3 addHaze(vec3 radiance, float range) {
  float clarity = exp(-pow(range * view.hazeDensity, 2.0));
  return mix(view.hazeColor, radiance, clarity);
}

void main() {
  float range = distance(position, view.eye);
  vec3 ray = (position - view.eye) / range;
  vec3 normal = waveNormal(position.xz, range);
  float fresnel = 0.1 + 0.9 * pow(1.0 - max(dot(-ray, normal), 0.0), 4.0);
  vec3 mirrored = reflectedLight(position, reflect(ray, normal));
  vec3 radiance = mix(vec3(0.005, 0.05, 0.07), mirrored, fresnel);
  float depth = max(view.seaLevel - heightAt(position.xz), 0.0);
  float opacity = range > view.worldSize * 0.5 ? 1.0 : 1.0 - exp(-12.0 * depth);
  color = vec4(addHaze(radiance, range), opacity);
}
