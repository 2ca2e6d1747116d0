#pragma once

/// The folder that the guard gives RenderDoc as the user's home.
#define SHADERPROBE_RENDERDOC_HOME_VARIABLE "SHADERPROBE_RENDERDOC_HOME"
