#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_realtime_clock : require
#define READ_CLOCK clockRealtime2x32EXT
#include "calibration.glsl"
