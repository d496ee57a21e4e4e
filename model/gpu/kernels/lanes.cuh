// The lanes network's CNN and LSTM, as in model/lanes/embed.go and stream.go.
// One block runs one stream. Each function ends on a barrier.

// together is how many keys the key head works on at once.
constexpr int together = threads / (width / 4);
// The moments of recall are summed in chunks, whose odd length spreads them over the banks of shared memory.
constexpr int chunk = 33, chunks = (capacity + chunk - 1) / chunk;

// Lanes is a stream and its scratch.
struct Lanes {
  alignas(16) State state;
  Past past;
  Ballot ballot;
  float point[dimensions];
  Verdict verdict;
  Dice dice;
  int undecided; // the highest key that is
  union {
    struct {
      alignas(16) float pooled[2 * lanes * channels], mixed[lanes * mixWidth], turned[turning];
    } cnn;
    struct {
      alignas(16) float x[lanes * width], sums[gates][lanes * width];
    } lstm;
    struct {
      alignas(16) float context[piano][width];
      float votesAbove[piano][scales], votesBelow[piano][scales];
      union {
        struct {
          alignas(16) float mean[width], shared[width], sums[lanes][width], profiles[lanes * keyProfiles];
        } readout;
        struct {
          alignas(16) float first[together][width], hidden[together][width / 2], logits[together][logitsPerKey];
        } pass;
      };
    } head;
    struct {
      float running[scales][capacity + 1], best[scales][chunks], total[scales][chunks];
    } recall;
  };
};

__shared__ Lanes my;

DEVICE Set lastKeys() { return setOf(my.past.frames[0].sounding); }

DEVICE void load(const LanesStep &from) {
  copyTogether(my.state, from.state), copyTogether(my.past, from.past), copyTogether(my.ballot, from.ballot);
  __syncthreads();
}

DEVICE void embed(const float *w, Set keys) {
  EACH(i, lanes * channels) {
    float pool = 0;
    for (int key = firstOf(i / channels); key < piano; key += 12) {
      if (!has(keys, key)) continue;
      float sum = 0;
      uint32_t inputs = window(keys, key, 12) | (key == lowest(keys)) << lowestInput | (key == highest(keys)) << highestInput;
      for (; inputs; inputs &= inputs - 1) sum += w[embed_conv + (__ffs(inputs) - 1) * channels + i % channels];
      pool += fmaxf(sum, 0);
    }
    my.cnn.pooled[i] = my.cnn.pooled[lanes * channels + i] = pool;
  }
  __syncthreads();
  EACH(i, lanes / 3 * mixWidth) {
    const int lane = i / mixWidth * 3, j = i % mixWidth;
    float sums[3] = {};
    addProducts(sums, &my.cnn.pooled[lane * channels], channels, w + embed_mix_weight + j, mixWidth, lanes * channels);
    for (int r = 0; r < 3; r++) my.cnn.mixed[(lane + r) * mixWidth + j] = fmaxf(sums[r] + w[embed_mix_bias + j], 0);
  }
  __syncthreads();
  EACH(i, turning) {
    const int j = i % perClass;
    my.cnn.turned[i] = w[embed_each_bias + j] + product(&my.cnn.mixed[i / perClass * mixWidth], w + embed_each_weight + j, perClass, mixWidth);
  }
  __syncthreads();
  EACH(i, turning) my.point[i] = my.cnn.turned[i] / sqrtf(product(my.cnn.turned, my.cnn.turned, 1, turning) / turning + 1e-6f);
  if (threadIdx.x == turning) {
    float height = 0, size = count(keys);
    for (Set rest = keys; rest; rest &= rest - 1) height += float(lowest(rest) - piano / 2) / 12;
    my.point[turning] = height / fmaxf(size, 1), my.point[turning + 1] = size / 2 - 2;
  }
  __syncthreads();
}

// advance runs the LSTM on the point and the last frame.
DEVICE void advance(const float *w, const Prospect &next) {
  const uint32_t struck = my.past.extras ? classesOf(setOf(my.past.frames[0].struck)) : 0;
  const int bass = my.past.extras && lastKeys() ? classOf(lowest(lastKeys())) : -1;
  EACH(i, lanes * width) {
    const int lane = i / width, j = i % width;
    my.lstm.x[i] = j < turning           ? my.point[(lane * perClass + j) % turning]
                   : j < dimensions      ? my.point[j]
                   : j == struckInput    ? float(struck >> lane & 1)
                   : j == anyStruckInput ? float(struck != 0)
                   : j == bassInput      ? float(lane == bass)
                                         : next.inputs[j];
  }
  __syncthreads();
  for (int layer = 0; layer < depth; layer++) {
    EACH(i, gates * width) {
      const int g = i / width, j = i % width;
      const float *column = w + layer * (lstm1_input_weight - lstm0_input_weight) + g * (lstm0_forget_weight - lstm0_input_weight) + j;
      float sums[lanes] = {};
      addProducts(sums, layer ? my.state.output[layer - 1] : my.lstm.x, width, column + lstm0_input_weight, width, width);
      addProducts(sums, my.state.output[layer], width, column + lstm0_input_recurrent, width, width);
      for (int lane = 0; lane < lanes; lane++) my.lstm.sums[g][lane * width + j] = sums[lane] + column[lstm0_input_bias];
    }
    __syncthreads();
    EACH(i, lanes * width) my.state.output[layer][i] = gate(&my.lstm.sums[0][0] + i, lanes * width, my.state.cell[layer][i]);
    __syncthreads();
  }
}

// lanesEmbed has a block for each chord.
KERNEL lanesEmbed(const float *w, const Keys *chords, float *points) {
  embed(w, setOf(chords[blockIdx.x]));
  EACH(d, dimensions) points[blockIdx.x * dimensions + d] = my.point[d];
}

KERNEL lanesAdvance(const float *w, const LanesStep *step, State *after) {
  load(*step);
  embed(w, lastKeys());
  advance(w, step->prospect);
  copyTogether(*after, my.state);
}
