// A stand-in for libcuda.so.1 on x86-64, which runs the real kernels on the host.
//
// A block's threads take turns from barrier to barrier, upward in one block and downward in
// the next, so a missing barrier gives a wrong result. It keeps the driver's rules where it
// knows them: a context on the thread, no allocating during a capture, pinned memory in graphs,
// pointers that were allocated, and no results until they are waited for.
//
// standinFail makes it fail, and so does CUDA_STANDIN_FAIL_AFTER, which is a number of graph launches.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "shim.h"

#include "../../kernels/kernels.cu"

#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "stand-in libcuda, %s: not %s\n", __func__, #condition), abort()

// Threads.

asm(R"(.text
swapStacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi); mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret)");
extern "C" __attribute__((visibility("hidden"))) void swapStacks(void **from, void *to);
extern "C" char __start_shared[], __stop_shared[];

constexpr int ended = -1;
static void *scheduler, *stackOf[threads];
static int reached;
static const std::function<void()> *body;

static void barrier(int which) { reached = which, swapStacks(&stackOf[threadIdx.x], scheduler); }

static void thread() {
  for (;;) (*body)(), barrier(ended);
}

static void runGrid(unsigned x, unsigned y, const std::function<void()> &kernel) {
  constexpr int words = 4096 + 8;
  alignas(16) static void *stacks[threads][words];
  static bool downward;
  for (int t = 0; t < threads && !body; t++) stacks[t][words - 2] = (void *)thread, stackOf[t] = &stacks[t][words - 8];
  body = &kernel, gridDim = {x, y};
  for (unsigned block = 0; block < x * y; block++, downward = !downward) {
    const unsigned index = x * y - 1 - block;
    blockIdx = {index % x, index / x};
    memset(__start_shared, 0xFF, __stop_shared - __start_shared);
    for (int common = 0; common != ended;) {
      for (int t = 0; t < threads; t++) {
        threadIdx.x = downward ? threads - 1 - t : t;
        swapStacks(&scheduler, stackOf[threadIdx.x]);
        REQUIRE(t == 0 || reached == common);
        common = reached;
      }
    }
  }
}

// Memory.

using Blocks = std::map<uintptr_t, size_t>;
static Blocks &onDevice = *new Blocks, &pinned = *new Blocks;

static bool holds(const Blocks &blocks, uintptr_t at, size_t size) {
  auto block = blocks.upper_bound(at);
  return block != blocks.begin() && (--block, at + size <= block->first + block->second);
}

static void *allocate(Blocks &blocks, size_t size) {
  void *memory;
  REQUIRE(size > 0 && posix_memalign(&memory, 256, size) == 0);
  blocks[uintptr_t(memory)] = size;
  return memset(memory, 0xFF, size);
}

static CUresult release(Blocks &blocks, uintptr_t at) {
  REQUIRE(blocks.erase(at));
  free((void *)at);
  return CUDA_SUCCESS;
}

// Kernels.

template <typename T> static T argument(void *cell) {
  if constexpr (std::is_pointer_v<T>) {
    REQUIRE(!*(uintptr_t *)cell || holds(onDevice, *(uintptr_t *)cell, 1));
  } else {
    REQUIRE(*(int64_t *)cell == *(T *)cell);
  }
  return *(T *)cell;
}

struct CUfunc_st {
  std::function<std::function<void()>(void **)> bind;

  template <typename... A> CUfunc_st(void (*kernel)(A...)) {
    bind = [=](void **cells) { return [=, arguments = std::tuple<A...>{argument<A>(*cells++)...}] { std::apply(kernel, arguments); }; };
  }
};

#define NAMED(kernel) {#kernel, kernel}
static auto &kernels = *new std::map<std::string, CUfunc_st>{
    NAMED(lanesEmbed), NAMED(lanesAdvance), NAMED(lanesSample), NAMED(lanesFan), NAMED(search),
    NAMED(thesisGrow), NAMED(thesisPool), NAMED(dense), NAMED(lstm), NAMED(thesisSample)};

// The driver.

using Work = std::vector<std::function<void()>>;
struct CUctx_st {};
struct CUmod_st { std::string ptx; };
struct CUgraph_st { Work work; };
struct CUgraphExec_st { Work work; };
struct CUstream_st { CUgraphExec pending; bool asked; };

static std::mutex &turn = *new std::mutex;
static thread_local CUcontext current;
static thread_local CUgraph captured;
static long callsLeft = -1, launchesLeft = getenv("CUDA_STANDIN_FAIL_AFTER") ? atol(getenv("CUDA_STANDIN_FAIL_AFTER")) : -1;
static bool hangs;

#define ANY_THREAD \
  const std::lock_guard guard(turn); \
  if (callsLeft == 0 && !hangs) return CUDA_ERROR_LAUNCH_FAILED; \
  callsLeft -= callsLeft > 0
#define IN_CONTEXT ANY_THREAD; REQUIRE(current && !captured)
#define IN_CAPTURE ANY_THREAD; REQUIRE(current && captured)

static CUresult record(std::function<void()> step) { return captured->work.push_back(step), CUDA_SUCCESS; }

static CUresult recordCopy(const Blocks &toKind, uintptr_t to, const Blocks &fromKind, uintptr_t from, size_t size) {
  return record([=, &toKind, &fromKind] {
    REQUIRE(holds(toKind, to, size) && holds(fromKind, from, size));
    memcpy((void *)to, (void *)from, size);
  });
}

extern "C" {

// After so many more calls, every call fails, or else no work ends. Less than zero is never.
void standinFail(long calls, bool hang) {
  const std::lock_guard guard(turn);
  callsLeft = calls, hangs = hang;
}

long standinAllocations() {
  const std::lock_guard guard(turn);
  return onDevice.size() + pinned.size();
}

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult, const char **name) { return *name = "CUDA_ERROR_LAUNCH_FAILED", CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int) { ANY_THREAD; return *device = 0, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int, CUdevice) { ANY_THREAD; return strcpy(name, "stand-in"), CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute, CUdevice) { ANY_THREAD; return *value = 7, CUDA_SUCCESS; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction, int, size_t) { IN_CONTEXT; return *blocks = 1, CUDA_SUCCESS; }
CUresult cuCtxCreate(CUcontext *context, unsigned, CUdevice) { ANY_THREAD; return captured = nullptr, *context = current = new CUctx_st, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { ANY_THREAD; return captured = nullptr, current = context, CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { IN_CONTEXT; return CUDA_SUCCESS; }
CUresult cuModuleLoadData(CUmodule *module, const void *ptx) { IN_CONTEXT; return *module = new CUmod_st{(const char *)ptx}, CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  IN_CONTEXT;
  REQUIRE(module->ptx.find(".entry " + std::string(name) + "(") != std::string::npos);
  return *function = &kernels.at(name), CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *at, size_t size) { IN_CONTEXT; return *at = CUdeviceptr(allocate(onDevice, size)), CUDA_SUCCESS; }
CUresult cuMemHostAlloc(void **at, size_t size, unsigned) { IN_CONTEXT; return *at = allocate(pinned, size), CUDA_SUCCESS; }
CUresult cuMemFree(CUdeviceptr at) { IN_CONTEXT; return release(onDevice, at); }
CUresult cuMemFreeHost(void *at) { IN_CONTEXT; return release(pinned, uintptr_t(at)); }

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  IN_CONTEXT;
  REQUIRE(holds(onDevice, to, size));
  return memcpy((void *)to, from, size), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream) { IN_CAPTURE; return recordCopy(onDevice, to, pinned, uintptr_t(from), size); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream) { IN_CAPTURE; return recordCopy(pinned, uintptr_t(to), onDevice, from, size); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream) { IN_CAPTURE; return recordCopy(onDevice, to, onDevice, from, size); }

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned blockX, unsigned blockY, unsigned blockZ, unsigned, CUstream, void **cells, void **) {
  IN_CAPTURE;
  REQUIRE(x > 0 && y > 0 && y < 65536 && z == 1 && blockX == threads && blockY == 1 && blockZ == 1);
  return record([=, kernel = function->bind(cells)] { runGrid(x, y, kernel); });
}

CUresult cuStreamCreate(CUstream *stream, unsigned) { IN_CONTEXT; return *stream = new CUstream_st{}, CUDA_SUCCESS; }
CUresult cuStreamDestroy(CUstream stream) { IN_CONTEXT; REQUIRE(!stream->pending); return delete stream, CUDA_SUCCESS; }
CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) { IN_CONTEXT; return captured = new CUgraph_st, CUDA_SUCCESS; }
CUresult cuStreamEndCapture(CUstream, CUgraph *graph) { IN_CAPTURE; return *graph = captured, captured = nullptr, CUDA_SUCCESS; }
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long) { IN_CONTEXT; return *exec = new CUgraphExec_st{graph->work}, CUDA_SUCCESS; }
CUresult cuGraphDestroy(CUgraph graph) { IN_CONTEXT; return delete graph, CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec exec) { IN_CONTEXT; return delete exec, CUDA_SUCCESS; }

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  IN_CONTEXT;
  REQUIRE(!stream->pending);
  if (launchesLeft >= 0 && launchesLeft-- == 0) callsLeft = 0;
  return *stream = {exec, false}, CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  IN_CONTEXT;
  if (!stream->pending) return CUDA_SUCCESS;
  if (!std::exchange(stream->asked, true) || (hangs && callsLeft == 0)) return CUDA_ERROR_NOT_READY;
  for (auto &step : std::exchange(stream->pending, nullptr)->work) step();
  return CUDA_SUCCESS;
}
}
