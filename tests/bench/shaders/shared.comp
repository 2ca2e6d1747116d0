#version 450
// Benchmark workload, with shared memory and barriers: a tiled product of W x W matrices.
layout(local_size_x = 16, local_size_y = 16) in;
layout(set = 0, binding = 0) buffer Matrices {
  float left[W * W];
  float right[W * W];
  float product[W * W];
};
shared float leftTile[16][16];
shared float rightTile[16][16];

void loadTiles(uint start) {
  uvec2 local = gl_LocalInvocationID.xy;
  leftTile[local.y][local.x] = left[gl_GlobalInvocationID.y * W + start + local.x];
  rightTile[local.y][local.x] = right[(start + local.y) * W + gl_GlobalInvocationID.x];
  barrier();
}

float multiplyTiles() {
  float sum = 0.0;
  for (uint i = 0; i < 16; i++) {
    sum += leftTile[gl_LocalInvocationID.y][i] * rightTile[i][gl_LocalInvocationID.x];
  }
  barrier();
  return sum;
}

void main() {
  float sum = 0.0;
  for (uint start = 0; start < W; start += 16) {
    loadTiles(start);
    sum += multiplyTiles();
  }
  product[gl_GlobalInvocationID.y * W + gl_GlobalInvocationID.x] = sum;
}
