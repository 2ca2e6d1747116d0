#version 450
// Makes the height map: ridged mountains on both sides of a winding fjord.

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform Landscape {
  vec2 seed;
  float frequency;
  float roughness;
  float fjordWidth;
  int octaves;
} landscape;
layout(binding = 1, r32f) uniform writeonly image2D heightMap;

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

float ridges(vec2 point) {
  float height = 0.0;
  float amplitude = 0.55;
  for (int octave = 0; octave < landscape.octaves; ++octave) {
    float ridge = 1.0 - abs(2.0 * noise(point) - 1.0);
    height += amplitude * ridge * ridge;
    amplitude *= landscape.roughness * (0.7 + 0.4 * ridge);
    point = mat2(1.6, 1.2, -1.2, 1.6) * point;
  }
  return height;
}

float fjord(vec2 place) {
  float middle = 0.5 + 0.05 * sin(place.y * 11.0);
  return smoothstep(0.0, landscape.fjordWidth, abs(place.x - middle));
}

void main() {
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  vec2 place = (vec2(texel) + 0.5) / vec2(imageSize(heightMap));
  float mountains = ridges(place * landscape.frequency + landscape.seed);
  float height = mountains * mix(0.12, 1.0, fjord(place));
  imageStore(heightMap, texel, vec4(height));
}
