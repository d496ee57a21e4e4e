// Whole futures of a lanes stream, which must carry on model/lanes/history.go and model/recall without the CPU.

// imagine is history.hear for a step that is not remembered.
DEVICE void imagine(Set sounding, Set struck) {
  Past &past = my.past;
  const Set last = lastKeys();
  const int lag = threadIdx.x;
  const Frame newer = lag > 0 && lag < countOf(past.frames) ? past.frames[lag - 1] : Frame{keysOf(sounding), keysOf(struck)};
  __syncthreads();
  if (lag < countOf(past.frames)) past.frames[lag] = newer;
  if (lag == 0) past.sinceOnset = struck ? 0 : past.sinceOnset + 1;
  EACH(key, piano) {
    past.usage[key] = fmaxf(past.usage[key] * 0.95f - faint * (1 - 0.95f), 0);
    if (!has(sounding, key)) continue;
    past.usage[key] += 0.05f;
    past.heldFor[key] = has(struck | ~last, key) ? 0 : min(past.heldFor[key] + 1, 250);
  }
  __syncthreads();
}

// extend is Match.Advance, and leaves the scores in my.recall.running. A moment inherits the score of
// the one before it, so the block's own scores stay where they are while the moments move along by one.
DEVICE void extend(const Frozen &memory, float *scores, int step, Keys signature) {
  const int size = __popcll(signature.low) + __popcll(signature.high);
  EACH(i, memory.length) {
    const Keys other = memory.signatures[i];
    const int common = __popcll(signature.low & other.low) + __popcll(signature.high & other.high);
    const int either = size + __popcll(other.low) + __popcll(other.high) - common;
    const float likeness = either ? float(common) / either : 1;
    for (int s = 0; s < scales; s++) {
      float &score = scores[s * capacity + (i - step + capacity) % capacity];
      const float inherited = step == 0 ? memory.inherited[s][i] : i > 0 ? score : 0;
      my.recall.running[s][i + 1] = score = likeness * (1 - decay[s]) + 1e-9f + decay[s] * inherited;
    }
  }
  __syncthreads();
}

// vote is Match.Vote. It turns the scores into running sums of their weights, so that a note's vote is one difference.
DEVICE void vote(const Frozen &memory) {
  static_assert(scales * chunks <= threads);
  auto &r = my.recall;
  const bool busy = threadIdx.x < scales * chunks;
  const int s = threadIdx.x / chunks, own = threadIdx.x % chunks, from = 1 + own * chunk, to = min(from + chunk, memory.length + 1);
  if (busy) {
    float best = 0;
    for (int i = from; i < to; i++) best = fmaxf(best, r.running[s][i]);
    r.best[s][own] = best;
  }
  __syncthreads();
  if (busy) {
    float best = 0, sum = 0;
    for (float other : r.best[s]) best = fmaxf(best, other);
    for (int i = from; i < to; i++) r.running[s][i] = sum += expf(sharpness[s] * (r.running[s][i] - best));
    r.total[s][own] = sum;
    if (own == 0) my.ballot.sure[s] = best, r.running[s][0] = 0;
  }
  __syncthreads();
  if (busy) {
    float before = 0, total = 0;
    for (int c = 0; c < chunks; c++) {
      if (c == own) before = total;
      total += r.total[s][c];
    }
    for (int i = from; i < to; i++) r.running[s][i] = (before + r.running[s][i]) / total;
  }
  __syncthreads();
  EACH(i, piano * scales) {
    const int key = i / scales, scale = i % scales;
    const float *running = r.running[scale];
    float sounding = 0, struck = 0;
#pragma unroll 4
    for (int n = memory.first[key]; n < memory.first[key + 1]; n++) {
      const FrozenNote note = memory.notes[n];
      sounding += running[note.end] - running[note.start];
      if (note.struck) struck += running[note.start + 1] - running[note.start];
    }
    my.ballot.sounding[key][scale] = sounding;
    if (scale == 1) my.ballot.struck[key] = struck;
  }
  __syncthreads();
}

// signatureOf reads lanes.Signatures.
DEVICE Keys signatureOf(const Keys *signatures, Set keys) {
  return my.past.changes && keys ? signatures[classOf(lowest(keys)) << lanes | classesOf(keys & (keys - 1))] : keysOf(keys);
}

// lanesFan shares the paths among however many blocks there are. Each block has its own scales × capacity scores.
KERNEL lanesFan(const float *w, const LanesFan *fan, const Keys *signatures, float *scores, Path *paths) {
  const Steering &d = fan->from.steering;
  for (int index = blockIdx.x; index < fan->paths; index += gridDim.x) {
    const float lean = fan->spread * (index % 9 - 4) / 4;
    if (threadIdx.x == 0) my.dice.state = Dice{d.seed + index}.next();
    load(fan->from);
    float cost = 0;
    for (int step = 0; step < fan->steps; step++) {
      prepare(w, step ? fan->next[step - 1] : fan->from.prospect, possibleKeys(d));
      int tries = 0;
      do {
        sample(w, d, fan->stir[step] + lean + 0.5f * tries, nullptr);
      } while (step == 0 && count(my.verdict.sounding) < fan->entry && tries++ < 8);
      const Set sounding = my.verdict.sounding, struck = my.verdict.struck | (step ? 0 : sounding & ~setOf(fan->held));
      cost += my.verdict.cost;
      if (threadIdx.x == 0) paths[index].frames[step] = Frame{keysOf(sounding), keysOf(struck)}, paths[index].cost = cost;
      if (step + 1 == fan->steps) break;

      const bool moved = step == 0 || sounding != lastKeys();
      imagine(sounding, struck);
      extend(fan->recall, scores + blockIdx.x * scales * capacity, step, signatureOf(signatures, sounding));
      vote(fan->recall);
      if (moved) embed(w, sounding);
      advance(w, fan->next[step]);
    }
    __syncthreads();
  }
}
