// model.Draw, for one thread.

// Dice is SplitMix64, read as math/rand/v2 reads a source.
struct Dice {
  uint64_t state;

  __device__ uint64_t next() {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  __device__ float uniform() { return float(uint32_t(next() >> 32) & 0xFFFFFF) / (1 << 24); }
};

// Verdict is a step as far as it is decided.
struct Verdict {
  Set sounding, struck;
  float cost, loss;
};

constexpr float negligible = -12;

DEVICE bool toss(const Steering &d, Dice &dice, float logit) {
  logit /= d.temperature;
  return logit > negligible && dice.uniform() < logistic(logit);
}

// surprise is layer.Logistic.Loss for one question.
DEVICE float surprise(float logit, bool truth) { return log1pf(expf(fminf(truth ? -logit : logit, 80))); }

// decide is Draw.Decide, with a stir of its own.
DEVICE void decide(const Steering &d, float stir, Dice &dice, Verdict &v, int key, float soundsLogit, float restrikeLogit, bool was) {
  bool sounds = false, struck = false;
  const float onset = d.onset[lowestKey + key];
  if (has(setOf(d.decided), key)) {
    sounds = has(setOf(d.given.sounding), key), struck = has(setOf(d.given.struck), key);
  } else if (has(setOf(d.allowed), key)) {
    sounds = toss(d, dice, was ? soundsLogit + d.hold : soundsLogit + onset + stir);
    struck = sounds && (!was || toss(d, dice, restrikeLogit + onset + stir - d.hold));
  }
  if (sounds || soundsLogit > negligible / 2) v.cost -= logf(logistic(sounds ? soundsLogit : -soundsLogit) + 1e-12f);
  v.sounding |= Set(sounds) << key, v.struck |= Set(struck) << key;
}

DEVICE void report(Drawn &drawn, const Verdict &v) {
  drawn.frame = Frame{keysOf(v.sounding), keysOf(v.struck)}, drawn.cost = v.cost, drawn.loss = v.loss;
}
