// What libjpeg-turbo's own build would write for itself.
#pragma once

#include "jconfig.h"

#define BUILD "wasi"
#define PACKAGE_NAME "libjpeg-turbo"
#define VERSION "3.1.2"
#define SIZEOF_SIZE_T 4
#define FALLTHROUGH __attribute__((fallthrough));
#define HIDDEN
#define INLINE inline __attribute__((always_inline))
#define THREAD_LOCAL
