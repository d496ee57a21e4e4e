// The thesis network, a kernel for each layer. blockIdx.x is the chord throughout.

// read is one column of a thesis.Reader at one key, when so many channels have been grown.
DEVICE float read(Set keys, int key, const float *table, const float *weight, int width, const float *norm, int known, const float *grown) {
  float sum = table[window(keys, key - tapsBelow, taps) * width];
#pragma unroll 4
  for (int c = 0; c < known; c++) sum += fmaxf(grown[key * grownAll + c] * norm[c] + norm[known + c], 0) * weight[c * width];
  return sum;
}

// thesisGrow adds one dense layer's channels. blockIdx.y is the key.
KERNEL thesisGrow(const Keys *chords, const float *table, const float *weight, const float *norm, int known, float *grown) {
  static __shared__ float gifts[taps * growth];
  grown += blockIdx.x * piano * grownAll;
  EACH(i, taps * growth) {
    const int key = int(blockIdx.y) + i / growth - tapsBelow;
    gifts[i] = key >= 0 && key < piano ? read(setOf(chords[blockIdx.x]), key, table + i, weight + i, taps * growth, norm, known, grown) : 0;
  }
  __syncthreads();
  EACH(c, growth) {
    float sum = 0;
    for (int tap = 0; tap < taps; tap++) sum += gifts[tap * growth + c];
    grown[blockIdx.y * grownAll + known + c] = sum;
  }
}

// thesisPool ends the CNN, and does the MLP's first norm and ReLU. blockIdx.y is a group of pooled keys.
KERNEL thesisPool(const Keys *chords, const float *table, const float *weight, const float *norm, int known, const float *grown,
                  int width, int pooled, const float *nextNorm, float *features) {
  EACH(c, width) {
    float sum = 0;
    for (int i = 0; i < pooled; i++) {
      sum += read(setOf(chords[blockIdx.x]), blockIdx.y * pooled + i, table + c, weight + c, width, norm, known, grown + blockIdx.x * piano * grownAll);
    }
    features[(blockIdx.x * gridDim.y + blockIdx.y) * width + c] = fmaxf(sum / pooled * nextNorm[c] + nextNorm[width + c], 0);
  }
}

// A large matrix is stored by columns, each padded with zeros to a multiple of 4, and their number to a multiple of columns.
// A block multiplies the columns that blockIdx.y names, with a share of its threads for each.
constexpr int sharers = threads / columns;
__shared__ float shares[columns][sharers + 1];

DEVICE float shareOfProduct(const float *x, const float *weights, int n) {
  const float *column = weights + size_t(blockIdx.y * columns + threadIdx.x / sharers) * n;
  float sum = 0;
#pragma unroll 8
  for (int k = threadIdx.x % sharers * 4; k < n; k += sharers * 4) {
    const float4 a = four(x + k), b = four(column + k);
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  return sum;
}

DEVICE void pool(float share) {
  shares[threadIdx.x / sharers][threadIdx.x % sharers] = share;
  __syncthreads();
}

DEVICE float totalOf(int column) {
  float sum = 0;
  for (int i = 0; i < sharers; i++) sum += shares[column][i];
  return sum;
}

// dense multiplies, scales and offsets, and rectifies if asked. Each chord has n numbers in x, and stride in y.
KERNEL dense(const float *x, const float *weights, int n, int width, const float *norm, int rectify, float *y, int stride) {
  pool(shareOfProduct(x + blockIdx.x * n, weights, n));
  const int j = blockIdx.y * columns + threadIdx.x;
  if (threadIdx.x >= columns || j >= width) return;
  const float value = totalOf(threadIdx.x) * norm[j] + norm[width + j];
  y[blockIdx.x * stride + j] = rectify ? fmaxf(value, 0) : value;
}

// lstm is one layer. A unit's gates are neighbouring columns.
KERNEL lstm(const float *x, const float *weights, int n, const float *last, const float *recurrent, int width, const float *bias,
            const float *lastCell, float *cell, float *output) {
  pool(shareOfProduct(x, weights, n) + shareOfProduct(last, recurrent, (width + 3) / 4 * 4));
  const int unit = blockIdx.y * (columns / gates) + threadIdx.x;
  if (threadIdx.x >= columns / gates || unit >= width) return;
  float sums[gates];
  for (int g = 0; g < gates; g++) sums[g] = totalOf(threadIdx.x * gates + g) + bias[unit * gates + g];
  cell[unit] = lastCell[unit];
  output[unit] = gate(sums, 1, cell[unit]);
}

KERNEL thesisSample(const ThesisDraw *ask, int kind, Drawn *drawn) {
  static __shared__ ThesisDraw near;
  copyTogether(near, *ask);
  EACH(key, piano) drawn->chances[key] = logistic(ask->logits[key]);
  __syncthreads();
  if (threadIdx.x > 0) return;
  Dice dice{near.steering.seed};
  Verdict v{};
  for (int key = piano - 1; key >= 0; key--) {
    decide(near.steering, near.steering.stir, dice, v, key, near.logits[key], restrikes[kind], has(setOf(near.last), key));
  }
  report(*drawn, v);
}
