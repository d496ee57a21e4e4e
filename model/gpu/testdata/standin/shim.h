// Just enough of CUDA C++ for the kernels to compile for the host.
#include <algorithm>
#include <cmath>
#include <cstdint>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Shared memory lies in a section of its own, which is spoiled before each block.
#define __shared__ __attribute__((section("shared")))
#define __syncthreads() barrier(__COUNTER__ + 1)

struct alignas(16) float4 { float x, y, z, w; };
static struct { unsigned x, y; } threadIdx, blockIdx, gridDim;

using std::max, std::min;
static int __popcll(uint64_t x) { return __builtin_popcountll(x); }
static int __clzll(uint64_t x) { return x ? __builtin_clzll(x) : 64; }
static int __ffs(uint32_t x) { return __builtin_ffs(x); }
static void barrier(int which);
