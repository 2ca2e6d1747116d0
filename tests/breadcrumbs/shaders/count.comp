#version 450

layout(binding = 0) buffer Counter { uint count; };

void main() { atomicAdd(count, 1); }
