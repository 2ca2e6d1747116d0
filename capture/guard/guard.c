// Preloaded wherever shaderprobe starts RenderDoc: in the replay worker, and in a program under
// `capture`. RenderDoc has no setting for any of these, and does them as it loads. Calls from
// any other code pass through. This is C, so that it brings no runtime into the program.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): glibc's switch for dladdr.

#include <dlfcn.h>
#include <errno.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "capture/guard/variables.h"

static bool is_renderdoc(const void* code) {
  Dl_info owner;
  return dladdr(code, &owner) != 0 && strstr(owner.dli_fname, "librenderdoc.so") != NULL;
}

/// RenderDoc keeps its settings and its cache under the home folder that this gives, and rewrites
/// them in place. Two processes at once, or one that is killed, would corrupt the user's.
struct passwd* getpwuid(uid_t uid) {
  char* home = getenv(SHADERPROBE_RENDERDOC_HOME_VARIABLE);
  if (home != NULL && is_renderdoc(__builtin_return_address(0))) {
    static __thread struct passwd user;
    user = (struct passwd){.pw_name = "", .pw_uid = uid, .pw_dir = home};
    return &user;
  }
  struct passwd* (*next)(uid_t) = dlsym(RTLD_NEXT, "getpwuid");
  return next(uid);
}

/// RenderDoc would take commands from anyone on the network. It works as well with no port.
int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len) {
  if (is_renderdoc(__builtin_return_address(0))) {
    errno = EACCES;
    return -1;
  }
  int (*next)(int, __CONST_SOCKADDR_ARG, socklen_t) = dlsym(RTLD_NEXT, "bind");
  return next(fd, addr, len);
}

static void copy_variable(const char* from, const char* to) {
  const char* value = getenv(from);
  setenv(to, value != NULL ? value : "", 1);
}

/// As it loads, RenderDoc sets the loader's two variables from these, which its own launcher would
/// have set, and then empties these. So each process of a wrapper's chain must set them anew, or
/// its children lose their LD_LIBRARY_PATH.
__attribute__((constructor)) static void keep_loader_variables(void) {
  copy_variable("LD_LIBRARY_PATH", "RENDERDOC_ORIGLIBPATH");
  copy_variable("LD_PRELOAD", "RENDERDOC_ORIGPRELOAD");
}
