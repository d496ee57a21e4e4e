// Package gpu runs the lanes and thesis networks and the chord space on CUDA.
// Only a build with -tags gpu has it, since importing gorgonia.org/cu ends a
// process that has no driver.
//
// Every stream here is a CPU stream whose arithmetic is sent to the device, with
// the state that it needs, as one CUDA graph. If any call fails or hangs, the
// CPU does that step and all later ones.
//
// device.go and call.go talk to the driver. lanes.go, thesis.go and space.go
// drive the kernels of the same names, and place.go chooses what runs where.
package gpu

//go:generate go run ./layout/write kernels/layout.h
//go:generate nvcc -ptx -std=c++17 -arch=compute_61 -Wno-deprecated-gpu-targets -Werror all-warnings kernels/kernels.cu -o kernels/kernels.ptx
