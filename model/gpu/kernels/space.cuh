// space.Finder.Search, with a block for each point. There is a table of
// width columns for each root, or one for all if the space turns. Either result may be null.
KERNEL search(const float *points, const float *centre, const float *tables, int turns, int shapes, int width, float *cosines, Match *matches) {
  static __shared__ float queries[12][dimensions];
  static __shared__ Match bests[threads];
  const float *point = points + blockIdx.x * dimensions;
  const int used = turns ? turning : dimensions, tableSize = turns ? 0 : used * width;
  float length = 0;
  for (int d = 0; d < used; d++) length += (point[d] - centre[d]) * (point[d] - centre[d]);
  EACH(i, 12 * used) {
    const int root = i / used, d = turns ? (i + root * perClass) % used : i % used;
    queries[root][i % used] = (point[d] - centre[d]) / (sqrtf(length) + 1e-9f);
  }
  __syncthreads();

  const auto keepBetter = [](Match &a, Match b) {
    if (b.cosine > a.cosine || (b.cosine == a.cosine && (b.root < a.root || (b.root == a.root && b.shape < a.shape)))) a = b;
  };
  Match best{0, 0, -2};
  EACH(shape, shapes) {
    float sums[12] = {};
    for (int d = 0; d < used; d++) {
      for (int root = 0; root < 12; root++) sums[root] += queries[root][d] * tables[root * tableSize + d * width + shape];
    }
    for (int root = 0; root < 12; root++) {
      if (cosines) cosines[root * width + shape] = sums[root];
      keepBetter(best, Match{shape, root, sums[root]});
    }
  }
  for (int half = threads / 2; half > 0; half /= 2) {
    if (int(threadIdx.x) >= half && int(threadIdx.x) < 2 * half) bests[threadIdx.x] = best;
    __syncthreads();
    if (int(threadIdx.x) < half) keepBetter(best, bests[threadIdx.x + half]);
  }
  if (matches && threadIdx.x == 0) matches[blockIdx.x] = best;
}
