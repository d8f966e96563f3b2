/* Checks that the library reports the version that the argument gives, such as 0.6.0. */
#include "check.h"

int main(int argc, char **argv) {
    uint32_t major, minor, patch;
    char reported[40];
    pyrowave_get_api_version(&major, &minor, &patch);
    sprintf(reported, "%u.%u.%u", (unsigned)major, (unsigned)minor, (unsigned)patch);
    assert(argc == 2 && strcmp(reported, argv[1]) == 0);
    assert(major == PYROWAVE_API_VERSION_MAJOR);
    assert(getenv("BITMIRROR_PYROWAVE_API") || minor == PYROWAVE_API_VERSION_MINOR);
    return 0;
}
