// The lanes network's key head, as in model/lanes/readout.go, evidence.go and keys.go.

// Gather sums four columns of some rows of the key head's table.
struct Gather {
  const float *table;
  float4 sum;

  __device__ void add(int row, float value = 1) {
    if (!(value > faint)) return;
    const float4 v = four(table + row * width);
    sum.x += value * v.x, sum.y += value * v.y, sum.z += value * v.z, sum.w += value * v.w;
  }
  __device__ void addBits(int row, uint32_t bits) {
    for (; bits; bits &= bits - 1) add(row + __ffs(bits) - 1);
  }
};

DEVICE void gatherPast(Gather &in, int key) {
  const Past &past = my.past;
  const float *sure = my.ballot.sure;
  in.add(biasRow + key);
  for (int lag = 0, row = nearRow; lag < countOf(reaches); row += 2 * reaches[lag++] + 1) {
    in.addBits(row, window(setOf(past.frames[lag].sounding), key - reaches[lag], 2 * reaches[lag] + 1));
  }
  for (int i = 0; i < countOf(lags); i++) in.add(lagRow + i, has(setOf(past.frames[lags[i] - 1].sounding), key));
  for (int near = max(key - 2, 0); near <= min(key + 2, piano - 1); near++) in.add(usageRow + near - key + 2, 3 * past.usage[near]);
  in.add(belowRow, count(lastKeys() & under(key + 1)) / 4.f);
  for (int s = 0; s < scales; s++) {
    const float vote = my.ballot.sounding[key][s];
    in.add(voteRow + 4 * s, vote);
    in.add(voteRow + 4 * s + 1, vote * sure[s]);
    in.add(voteRow + 4 * s + 2, vote * sure[s] * sure[s] * sure[s] * sure[s]);
    in.add(voteRow + 4 * s + 3, my.head.votesBelow[key][s]);
  }
  if (!past.extras) return;
  for (int i = 0; i < countOf(struckLags); i++) in.add(struckLagRow + i, has(setOf(past.frames[struckLags[i] - 1].struck), key));
  in.add(heldForRow + min(int(past.heldFor[key]), 16), has(lastKeys(), key));
  in.add(struckVote, my.ballot.struck[key]);
  in.add(struckVote + 1, my.ballot.struck[key] * sure[1] * sure[1]);
}

// gatherPresent reads only what lies above the key.
DEVICE void gatherPresent(Gather &in, int key, Set sounding, Set struck) {
  const Set last = lastKeys() & ~under(key + 1);
  sounding &= ~under(key + 1);
  float missed[scales];
  for (int s = 0; s < scales; s++) missed[s] = my.head.votesAbove[key][s];
  in.addBits(aboveRow, window(sounding, key + 1, classAboveRow - aboveRow));
  for (Set rest = sounding; rest; rest &= rest - 1) {
    const int above = lowest(rest);
    in.add(classAboveRow + (above - key) % 12);
    for (int s = 0; s < scales; s++) missed[s] += 1 - 2 * my.ballot.sounding[above][s];
  }
  const int voices = count(sounding), held = count(sounding & last & ~struck);
  in.add(countRow + min(voices, 7));
  in.add(countChangeRow + min(max(voices - count(last), -2), 2) + 2);
  in.add(startedRow, min(count(sounding & ~last), 2) / 2.f);
  in.add(endedRow, min(count(last & ~sounding), 2) / 2.f);
  for (int s = 0; s < scales; s++) in.add(missedVoteRow + s, fminf(missed[s], 3) / 2);
  if (!my.past.extras) return;
  in.add(struckAboveRow, min(voices - held, 2) / 2.f);
  in.add(heldAboveRow, min(held, 2) / 2.f);
}

// possibleKeys is those that a draw might sound. No key beyond the outermost of them is looked at.
DEVICE Set possibleKeys(const Steering &d) { return setOf(d.allowed) | (setOf(d.given.sounding) & setOf(d.decided)); }

// prepare sums everything that is known before the step.
DEVICE void prepare(const float *w, const Prospect &cue, Set possible) {
  auto &r = my.head.readout;
  const float *output = my.state.output[depth - 1];
  EACH(j, width) {
    float sum = 0;
    for (int lane = 0; lane < lanes; lane++) sum += output[lane * width + j];
    r.mean[j] = sum / lanes;
  }
  EACH(lane, lanes) {
    float sounding = 0, usage = 0;
    for (int key = firstOf(lane); key < piano; key += 12) sounding += has(lastKeys(), key), usage += 2 * my.past.usage[key];
    r.profiles[lane * keyProfiles + lastProfile] = sounding, r.profiles[lane * keyProfiles + usageProfile] = usage;
  }
  if (const int s = threads - 1 - threadIdx.x; s < scales) {
    float below = 0, above = 0;
    for (int low = 0, high = piano - 1; low < piano; low++, high--) {
      const float vote = my.ballot.sounding[low][s];
      my.head.votesBelow[low][s] = below += vote > faint ? vote / 4 : 0;
      my.head.votesAbove[high][s] = above, above += my.ballot.sounding[high][s];
    }
  }
  __syncthreads();
  EACH(j, width) {
    const float *common = w + heads_keys_common + j;
    float sum = w[heads_keys_mean_bias + j] + product(r.mean, w + heads_keys_mean_weight + j, width, width);
    for (int s = 0; s < scales; s++) sum += my.ballot.sure[s] * common[(sureRow + s) * width];
    for (const Entry &entry : cue.common) sum += entry.value * common[entry.row * width];
    r.shared[j] = my.past.extras ? sum + common[(sinceOnsetRow + min(my.past.sinceOnset, 16)) * width] : sum;
  }
  __syncthreads();
  EACH(i, lanes / 3 * width) {
    const int lane = i / width * 3, j = i % width;
    float sums[3] = {};
    addProducts(sums, output + lane * width, width, w + heads_keys_own + j, width, width);
    for (int k = 0; k < countOf(r.profiles); k++) {
      const float weight = w[heads_keys_profiles + k * width + j];
      for (int row = 0; row < 3; row++) sums[row] += r.profiles[((lane + row) * keyProfiles + k) % countOf(r.profiles)] * weight;
    }
    for (int row = 0; row < 3; row++) r.sums[lane + row][j] = sums[row] + r.shared[j];
  }
  __syncthreads();
  const int j = threadIdx.x % (width / 4) * 4;
  for (int key = lowest(possible) + threadIdx.x / (width / 4); key <= highest(possible); key += together) {
    Gather in{w + heads_keys_table + j, four(&r.sums[classOf(key)][j])};
    gatherPast(in, key);
    *reinterpret_cast<float4 *>(&my.head.context[key][j]) = in.sum;
  }
  __syncthreads();
}

// findLogits runs the head on the keys from high down to low, supposing that the step turns out as given.
DEVICE void findLogits(const float *w, int high, int low, Set sounding, Set struck) {
  auto &p = my.head.pass;
  const int row = threadIdx.x / (width / 4), j = threadIdx.x % (width / 4) * 4;
  Gather in{w + heads_keys_table + j, {}};
  if (high - row >= low) {
    in.sum = four(&my.head.context[high - row][j]);
    gatherPresent(in, high - row, sounding, struck);
  }
  *reinterpret_cast<float4 *>(&p.first[row][j]) = float4{fmaxf(in.sum.x, 0), fmaxf(in.sum.y, 0), fmaxf(in.sum.z, 0), fmaxf(in.sum.w, 0)};
  __syncthreads();
  EACH(i, together / 2 * (width / 2)) {
    const int pair = i / (width / 2) * 2, k = i % (width / 2);
    float sums[2] = {};
    addProducts(sums, p.first[pair], width, w + heads_keys_second_weight + k, width / 2, width);
    for (int r = 0; r < 2; r++) p.hidden[pair + r][k] = fmaxf(sums[r] + w[heads_keys_second_bias + k], 0);
  }
  __syncthreads();
  EACH(i, together * logitsPerKey) {
    const int r = i / logitsPerKey, k = i % logitsPerKey;
    p.logits[r][k] = product(p.hidden[r], w + heads_keys_out_weight + k, logitsPerKey, width / 2) + w[heads_keys_out_bias + k] + priorLogit;
  }
  __syncthreads();
}

// sample leaves a step in my.verdict. It works down the piano on the guess that nothing changes,
// and starts again under any key where something does. Only if there is a drawn does it find the chances and the loss.
DEVICE void sample(const float *w, const Steering &d, float stir, Drawn *drawn) {
  const bool restrikes = my.past.extras && !my.past.changes;
  const Set last = lastKeys(), decided = setOf(d.decided), possible = possibleKeys(d);
  const Set guess = (last & ~decided & setOf(d.allowed)) | (setOf(d.given.sounding) & decided);
  const Set guessStruck = my.past.changes ? guess : (setOf(d.given.struck) & decided) | (guess & ~last);
  __syncthreads(); // others may still be reading the last verdict
  if (threadIdx.x == 0) my.verdict = Verdict{}, my.undecided = highest(possible);
  __syncthreads();
  while (my.undecided >= lowest(possible)) {
    const int high = my.undecided, low = max(high + 1 - together, lowest(possible));
    findLogits(w, high, low, my.verdict.sounding | (guess & under(high + 1)), my.verdict.struck | (guessStruck & under(high + 1)));
    if (threadIdx.x == 0) {
      Verdict v = my.verdict;
      int key = high;
      for (bool asGuessed = true; asGuessed && key >= low; key--) {
        const float sounds = my.head.pass.logits[high - key][soundsLogit], restrike = my.head.pass.logits[high - key][restrikeLogit];
        decide(d, stir, my.dice, v, key, sounds, restrikes ? restrike : my.past.changes ? 1e3f : -1e3f, has(last, key));
        asGuessed = !has((v.sounding ^ guess) | (v.struck ^ guessStruck), key);
        if (!drawn) continue;
        drawn->chances[key] = logistic(sounds);
        v.loss += surprise(sounds, has(v.sounding, key));
        if (restrikes && has(v.sounding & last, key)) v.loss += surprise(restrike, has(v.struck, key));
      }
      my.verdict = v, my.undecided = key;
    }
    __syncthreads();
  }
}

KERNEL lanesSample(const float *w, const LanesStep *step, Drawn *drawn) {
  EACH(key, piano) drawn->chances[key] = 0;
  if (threadIdx.x == 0) my.dice.state = step->steering.seed;
  load(*step);
  prepare(w, step->prospect, possibleKeys(step->steering));
  sample(w, step->steering, step->steering.stir, drawn);
  if (threadIdx.x == 0) report(*drawn, my.verdict);
}
