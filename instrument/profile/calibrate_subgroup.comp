#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_shader_clock : require
#define READ_CLOCK clock2x32ARB
#include "calibration.glsl"
