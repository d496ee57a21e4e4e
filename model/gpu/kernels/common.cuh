// Loops, sets of keys and small products.

#define KERNEL extern "C" __global__ void __launch_bounds__(threads, 4)
#define DEVICE static __device__ __forceinline__

// EACH shares a loop among the threads of a block.
#define EACH(i, n) for (int i = threadIdx.x; i < (n); i += threads)

template <typename T, int n> DEVICE constexpr int countOf(const T (&)[n]) { return n; }

template <typename T> DEVICE void copyTogether(T &to, const T &from) {
  EACH(i, int(sizeof(T) / 4)) reinterpret_cast<uint32_t *>(&to)[i] = reinterpret_cast<const uint32_t *>(&from)[i];
}

DEVICE float logistic(float x) { return 1 / (1 + expf(-x)); }

// Set is a music.Keys on the piano: bit 0 is its lowest key.
typedef unsigned __int128 Set;

DEVICE Set only(int key) { return Set(1) << key; }
DEVICE Set under(int key) { return only(key) - 1; }
DEVICE Set setOf(const Keys &k) { return (Set(k.high) << 64 | k.low) >> lowestKey & under(piano); }
DEVICE Keys keysOf(Set s) { return Keys{uint64_t(s << lowestKey), uint64_t(s >> (64 - lowestKey))}; }
DEVICE bool has(Set s, int key) { return s >> key & 1; }
DEVICE int count(Set s) { return __popcll(uint64_t(s)) + __popcll(uint64_t(s >> 64)); }
DEVICE int classOf(int key) { return (key + lowestKey) % 12; }
DEVICE int firstOf(int pitchClass) { return (pitchClass + 120 - lowestKey) % 12; }

// lowest returns piano for an empty set, and highest -1.
DEVICE int lowest(Set s) { return s ? count((s & -s) - 1) : piano; }
DEVICE int highest(Set s) { return s >> 64 ? 127 - __clzll(uint64_t(s >> 64)) : 63 - __clzll(uint64_t(s)); }

// window returns so many keys from one upward, which may be under the piano.
DEVICE uint32_t window(Set s, int from, int keys) { return uint32_t(s << 24 >> (from + 24)) & ((1u << keys) - 1); }

DEVICE uint32_t classesOf(Set s) {
  uint32_t classes = 0;
  for (int c = firstOf(0) - 12; c < piano; c += 12) classes |= window(s, c, 12);
  return classes;
}

DEVICE const float4 &four(const float *at) { return *reinterpret_cast<const float4 *>(at); }

// addProducts adds to each sum the product of a row of x with one column of a
// matrix of that width. Rows start on 16 bytes, and n is a multiple of 4.
template <int rows> DEVICE void addProducts(float (&sums)[rows], const float *x, int stride, const float *column, int width, int n) {
#pragma unroll 4
  for (int k = 0; k < n; k += 4) {
    const float a = column[k * width], b = column[(k + 1) * width], c = column[(k + 2) * width], d = column[(k + 3) * width];
#pragma unroll
    for (int row = 0; row < rows; row++) {
      const float4 v = four(x + row * stride + k);
      sums[row] = sums[row] + v.x * a + v.y * b + v.z * c + v.w * d;
    }
  }
}

DEVICE float product(const float *x, const float *column, int width, int n) {
  float sum[1] = {};
  addProducts(sum, x, 0, column, width, n);
  return sum[0];
}

// gate is layer.State.Gate for one unit, whose sums lie stride apart. It returns the output.
DEVICE float gate(const float *sums, int stride, float &cell) {
  cell = cell * logistic(sums[stride]) + logistic(sums[0]) * tanhf(sums[3 * stride]);
  return tanhf(cell) * logistic(sums[2 * stride]);
}
