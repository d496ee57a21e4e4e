"""Times the full-size thesis network in PyTorch under a CUDA graph, to set beside "thesis step" in `continuo bench --device gpu`.

    python graphs.py

A step takes a chord from pinned memory and returns the keys' chances to it. The weights are random.
"""
import json, time

import torch
import torch.nn.functional as F
from torch import nn

KEYS, WIDTH, STEM, GROWTH = 88, 1500, 200, 12


def convolution(inputs, outputs):
    return nn.Sequential(nn.ConstantPad1d((5, 6), 0), nn.Conv1d(inputs, outputs, 12, bias=False))


def stage(channels, *layers):
    return nn.Sequential(nn.BatchNorm1d(channels), nn.ReLU(), *layers)


class Step(nn.Module):
    def __init__(self):
        super().__init__()
        grown = STEM + 4 * GROWTH
        self.first = convolution(1, STEM)
        self.dense = nn.ModuleList(stage(known, convolution(known, GROWTH)) for known in range(STEM, grown, GROWTH))
        self.rest = nn.Sequential(
            stage(grown, nn.AvgPool1d(2), nn.Conv1d(grown, grown // 2, 1, bias=False)),
            stage(grown // 2, nn.Flatten(), nn.Linear(KEYS // 2 * grown // 2, WIDTH, bias=False)),
            stage(WIDTH, nn.Linear(WIDTH, WIDTH // 3, bias=False)),
            stage(WIDTH // 3, nn.Linear(WIDTH // 3, 50, bias=False)), nn.BatchNorm1d(50))
        self.lstm, self.keys = nn.ModuleList([nn.LSTMCell(51, WIDTH), nn.LSTMCell(WIDTH, WIDTH)]), nn.Linear(WIDTH, KEYS)
        self.register_buffer("state", torch.zeros(2, 2, 1, WIDTH))

    def forward(self, chord):
        x = self.first(chord)
        for layer in self.dense:
            x = torch.cat([x, layer(x)], 1)
        x = F.pad(self.rest(x), (0, 1))
        for cell, state in zip(self.lstm, self.state):
            x, memory = cell(x, (state[0], state[1]))
            torch.stack([x, memory], out=state)
        return self.keys(x).sigmoid()


@torch.no_grad()
def main():
    torch.backends.cudnn.benchmark = True
    step, chord, chances = Step().eval().cuda(), torch.zeros(1, 1, KEYS).pin_memory(), torch.zeros(1, KEYS).pin_memory()
    run = lambda: chances.copy_(step(chord.cuda(non_blocking=True)), non_blocking=True)
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            run()
    with torch.cuda.graph(graph, stream=stream):
        run()
    for name, rest, runs in ("thesis step", 0, 3000), ("thesis step, rested", 0.01, 300):
        times = []
        for _ in range(runs):
            if rest:
                time.sleep(rest)
            began = time.perf_counter()
            graph.replay()
            torch.cuda.synchronize()
            times.append(1e6 * (time.perf_counter() - began))
        times.sort()
        print(json.dumps({"name": name, "p50_us": times[runs // 2], "p99_us": times[runs * 99 // 100]}))


if __name__ == "__main__":
    main()
