"""The thesis network in float32, as a check on Continuo's 8-bit one.

    python peer.py MODEL.safetensors BENCHMARK.json.gz

Prints the valid split's NLL in PyTorch, to set beside `continuo eval --split valid`,
and the time of one step in ONNX Runtime on one thread, to set beside BenchmarkFullSize.
Needs numpy, torch, onnx and onnxruntime.
"""
import gzip, io, json, sys, time

import numpy as np
import onnxruntime
import torch
import torch.nn.functional as F

KEYS, LOWEST = 88, 21


def read(path):
    data = open(path, "rb").read()
    size = int.from_bytes(data[:8], "little")
    header = json.loads(data[8:8 + size])
    del header["__metadata__"]
    spans = {name: (t["shape"], *(8 + size + at for at in t["data_offsets"])) for name, t in header.items()}
    return {name: torch.tensor(np.frombuffer(data[a:b], np.float32).reshape(shape)) for name, (shape, a, b) in spans.items()}


class Step(torch.nn.Module):
    def __init__(self, w):
        super().__init__()
        self.w, gates = w, ("input", "forget", "output", "candidate")
        join = lambda i, part: torch.cat([w[f"lstm{i}.{gate}.{part}"] for gate in gates], 1)
        self.lstm = [(join(i, "weight"), join(i, "recurrent"), join(i, "bias")) for i in range(2)]

    def part(self, name, what, axis=1):
        names = [f"encoder.{name}{half}.{what}" for half in ("", ".stem", ".grown")]
        return torch.cat([self.w[n] for n in names if n in self.w], axis)

    def norm(self, x, name):
        mean, variance, gain, shift = (self.part(name, what)[0] for what in ("mean", "variance", "gain", "shift"))
        return F.batch_norm(x, mean, variance, 1 + gain, shift)

    def embed(self, keys):
        convolve = lambda x, kernel: F.conv1d(F.pad(x, (5, 6)), kernel)
        x = convolve(keys[:, None], self.w["encoder.first"].T[:, None])
        if "encoder.transition.stem.weight" in self.w:
            for name in ("dense0", "dense1", "dense2", "dense3"):
                kernel = self.part(name, "weight", 0).reshape(-1, 12, 12).permute(2, 0, 1)
                x = torch.cat([x, convolve(self.norm(x, name).relu(), kernel)], 1)
            x = F.conv1d(F.avg_pool1d(self.norm(x, "transition").relu(), 2), self.part("transition", "weight", 0).T[..., None])
        x = self.norm(x, "mlp0").relu().transpose(1, 2).flatten(1) @ self.w["encoder.mlp0.weight"]
        for name in ("mlp1", "mlp2"):
            x = self.norm(x, name).relu() @ self.w[f"encoder.{name}.weight"]
        return self.norm(x, "point")

    def forward(self, keys, state):
        x, after = F.pad(self.embed(keys), (0, 1)), []
        for layer, (weight, recurrent, bias) in enumerate(self.lstm):
            i, f, o, g = (x @ weight + state[2 * layer] @ recurrent + bias).chunk(4, 1)
            cell = f.sigmoid() * state[2 * layer + 1] + i.sigmoid() * g.tanh()
            x = o.sigmoid() * cell.tanh()
            after += [x, cell]
        return x @ self.w["keys.weight"] + self.w["keys.bias"] - 3, torch.stack(after)


def nll(step, pieces, width):
    roll = torch.zeros(1 + max(map(len, pieces)), len(pieces), KEYS)
    for i, piece in enumerate(pieces):
        for t, frame in enumerate(piece):
            roll[t + 1, i, [int(p) - LOWEST for p in frame]] = 1
    lengths, state, total = torch.tensor([len(p) for p in pieces]), torch.zeros(4, len(pieces), width), 0
    for t in range(len(roll) - 1):
        logits, state = step(roll[t], state)
        total += F.binary_cross_entropy_with_logits(logits, roll[t + 1], reduction="none")[lengths > t].sum().item()
    return total / lengths.sum().item()


def step_microseconds(step, width):
    keys, state, graph = torch.zeros(1, KEYS), torch.zeros(4, 1, width), io.BytesIO()
    keys[0, [22, 34, 41, 50]] = 1
    torch.onnx.export(step, (keys, state), graph, input_names=["keys", "state"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, times = onnxruntime.InferenceSession(graph.getvalue(), options), []
    for _ in range(300):
        began = time.thread_time()
        session.run(None, {"keys": keys.numpy(), "state": state.numpy()})
        times.append(1e6 * (time.thread_time() - began))
    return float(np.median(times))


with torch.no_grad():
    torch.set_num_threads(1)
    weights = read(sys.argv[1])
    network, width = Step(weights), len(weights["keys.weight"])
    valid = json.load(gzip.open(sys.argv[2]))["valid"]
    print(json.dumps({"valid_nll": nll(network, valid, width), "onnx_step_us": step_microseconds(network, width)}))
