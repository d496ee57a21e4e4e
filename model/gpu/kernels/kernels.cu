// The kernels, as one module. They use only blocks, threads, shared memory and
// barriers, so the tests can compile this same file for the host.
#include "layout.h"

#include "common.cuh"
#include "draw.cuh"
#include "lanes.cuh"
#include "lanes_keys.cuh"
#include "lanes_fan.cuh"
#include "space.cuh"
#include "thesis.cuh"
