#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 color; float distance; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
  hit.color = vec3(0.25, 0.5, 1.0);
}
