/* Makes RenderDoc captures from inside a program. For C99 and C++.
 *
 * Any thread may call any function. Without RenderDoc in the process they do nothing and return
 * SHADERPROBE_NO_RENDERDOC, so the calls caps stay in a release build. */
#ifndef SHADERPROBE_CAPTURE_H
#define SHADERPROBE_CAPTURE_H

#include <stddef.h>
#include <stdint.h>

#ifndef SHADERPROBE_API
#define SHADERPROBE_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Values never change, and more may be added. shaderprobe_last_error() gives the details. */
typedef enum ShaderprobeStatus {
  SHADERPROBE_OK = 0,
  SHADERPROBE_NO_RENDERDOC = 1,
  /* RenderDoc is loaded, but watches no graphics device. */
  SHADERPROBE_NO_DEVICE = 2,
  /* A capture is running or scheduled, whether by this library or by RenderDoc itself. */
  SHADERPROBE_BUSY = 3,
  SHADERPROBE_NOT_CAPTURING = 4,
  SHADERPROBE_INVALID_ARGUMENT = 5,
  SHADERPROBE_WRITE_FAILED = 6,
  SHADERPROBE_INTERNAL_ERROR = 7
} ShaderprobeStatus;

/* Start from SHADERPROBE_CAPTURE_OPTIONS_INIT. Later versions add fields at the end, for which
 * zero means the old behaviour. The strings are copied. */
typedef struct ShaderprobeCaptureOptions {
  /* sizeof(ShaderprobeCaptureOptions), by which the library tells the caller's version. */
  size_t size;
  /* The file to write, in a folder that exists. It appears whole or not at all. */
  const char* path;
  /* Optional text, shown in RenderDoc's Capture Comments window. */
  const char* comments;
  /* The VkInstance to capture; optional if there is only one. It must have a device from the start
   * of the capture to the end. */
  void* vulkan_instance;
  /* Optional. Called with each finished file, on the thread that finished it. It may call this
   * library. */
  void (*on_written)(const char* path, void* user_data);
  void* user_data;
} ShaderprobeCaptureOptions;

#define SHADERPROBE_CAPTURE_OPTIONS_INIT \
  { sizeof(ShaderprobeCaptureOptions), NULL, NULL, NULL, NULL, NULL }

/* Loads RenderDoc, so that the program needs no launcher. Call it before making the VkInstance and,
 * as it sets environment variables, before starting threads. `library` is the path of
 * librenderdoc.so, or NULL to search the usual places. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_load_renderdoc(const char* library);

/* The same for an OpenGL program. Call it before any EGL, GLX or OpenGL function. It also sends the
 * calls to those, from the program and the libraries loaded so far, through RenderDoc. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_load_renderdoc_for_opengl(const char* library);

/* SHADERPROBE_OK if RenderDoc is in the process. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_find_renderdoc(void);

/* Capture all that is submitted between the two calls. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_begin_capture(const ShaderprobeCaptureOptions* options);
SHADERPROBE_API ShaderprobeStatus shaderprobe_end_capture(void);

/* Drops the running capture and any scheduled frames. Finished files stay. */
SHADERPROBE_API ShaderprobeStatus shaderprobe_cancel_capture(void);

/* Call once at the end of each frame, after presenting if the program presents. Scheduled captures
 * start and end here, and a failure drops the rest of them. With none, it returns SHADERPROBE_OK.
 */
SHADERPROBE_API ShaderprobeStatus shaderprobe_end_frame(void);

/* The frame in progress: how often shaderprobe_end_frame() has been called. */
SHADERPROBE_API uint64_t shaderprobe_current_frame(void);

/* Schedules `count` frames from number `first`. If that is the current frame, its capture starts
 * now. One frame goes to the path as given; several go to a file each, so that frame 7 of "a.rdc"
 * is "a-7.rdc". */
SHADERPROBE_API ShaderprobeStatus shaderprobe_capture_frames(
    const ShaderprobeCaptureOptions* options, uint64_t first, uint32_t count);

/* Schedules the `count` frames that follow the current one. */
SHADERPROBE_API ShaderprobeStatus
shaderprobe_capture_next_frames(const ShaderprobeCaptureOptions* options, uint32_t count);

/* Non-zero while a capture of this library's is running or scheduled. */
SHADERPROBE_API int shaderprobe_capture_pending(void);

/* Why this thread's latest call that returns a status failed, or "" if it did not. The text lasts
 * until the thread's next such call. */
SHADERPROBE_API const char* shaderprobe_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
