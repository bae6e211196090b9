#include "runtime.h"

EXPORT("host_get_timezone_offset") int32_t zone_offset(int32_t, int32_t) { return 0; }
