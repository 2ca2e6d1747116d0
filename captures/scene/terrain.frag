#version 450
// Lights grass, rock and snow, with soft shadows marched through the height map.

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

// The slope of bumps too small for the height map.
vec2 roughness(vec2 ground, float range) {
  vec2 slope = vec2(0.0);
  for (float scale = 2.0; scale < 20.0 && scale * range < 200.0; scale *= 2.7) {
    vec2 point = mat2(0.8, 0.6, -0.6, 0.8) * ground * scale;
    slope += 0.45 * (vec2(noise(point), noise(point + 17.5)) - 0.5);
  }
  return slope;
}

vec3 surfaceNormal(vec2 ground, float range) {
  float texel = view.worldSize / float(textureSize(heightMap, 0).x);
  float east = heightAt(ground + vec2(texel, 0)) - heightAt(ground - vec2(texel, 0));
  float north = heightAt(ground + vec2(0, texel)) - heightAt(ground - vec2(0, texel));
  vec2 slope = vec2(east, north) / (2.0 * texel) + roughness(ground, range);
  return normalize(vec3(-slope.x, 1.0, -slope.y));
}

float sunVisibility(vec3 origin) {
  float visibility = 1.0;
  float travelled = 0.4;
  for (int i = 0; i < 32; ++i) {
    vec3 point = origin + travelled * view.sunDirection;
    float clearance = point.y + 0.15 - heightAt(point.xz);
    visibility = min(visibility, 10.0 * clearance / travelled);
    if (visibility <= 0.0 || point.y > view.peakHeight) break;
    travelled += clamp(clearance, 0.4, 2.0);
  }
  return max(visibility, 0.0);
}

vec3 groundColor(float height, float flatness) {
  float altitude = (height - view.seaLevel) / view.peakHeight;
  float grass = smoothstep(0.55, 0.75, flatness - altitude * 0.6);
  float snow = smoothstep(0.55, 0.62, altitude + 0.45 * (flatness - 0.4));
  float sand = 1.0 - smoothstep(0.0, 0.015, altitude);
  vec3 albedo = mix(vec3(0.17, 0.14, 0.12), vec3(0.06, 0.1, 0.03), grass);
  albedo = mix(albedo, vec3(0.36, 0.29, 0.19), sand);
  return mix(albedo, vec3(0.8, 0.82, 0.88), snow);
}

vec3 addHaze(vec3 radiance, float range) {
  float clarity = exp(-pow(range * view.hazeDensity, 2.0));
  return mix(view.hazeColor, radiance, clarity);
}

void main() {
  float range = distance(position, view.eye);
  vec3 normal = surfaceNormal(position.xz, range);
  float sunlight = max(dot(normal, view.sunDirection), 0.0);
  if (sunlight > 0.0) sunlight *= sunVisibility(position);
  vec3 skylight = vec3(0.2, 0.3, 0.52) * (0.5 + 0.5 * normal.y);
  vec3 radiance = groundColor(position.y, normal.y) * (sunlight * view.sunColor + skylight);
  color = vec4(addHaze(radiance, range), 1.0);
}
