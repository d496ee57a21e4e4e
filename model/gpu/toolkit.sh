# Points cgo at the CUDA toolkit in CUDA_HOME, whether NVIDIA's or conda-forge's.
cuda=${CUDA_HOME:-/usr/local/cuda}
target=$cuda/targets/x86_64-linux
if [ ! -f "$target/include/cuda.h" ]; then
	echo "no CUDA toolkit in $cuda: set CUDA_HOME, as docs/gpu.md shows" >&2
	exit 1
fi
if ! grep -q '^#define CUDA_VERSION 12' "$target/include/cuda.h"; then
	echo "gorgonia.org/cu needs the headers of CUDA 12, and $cuda has another version: see docs/gpu.md" >&2
	exit 1
fi
export CGO_ENABLED=1 CGO_CFLAGS="-O2 -I$target/include -Wno-deprecated-declarations" CGO_LDFLAGS="-L$target/lib/stubs"
