//go:build gpu

package main

import (
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"continuo/model/gpu"
)

const gpuBuild = true

var openCard = sync.OnceValues(func() (card, error) {
	d, err := gpu.Open()
	if err != nil {
		return card{}, err
	}
	tell := sync.OnceFunc(func() {
		if err := d.Err(); err != nil {
			fmt.Fprintf(os.Stderr, "continuo: the GPU has failed, and the work goes on from the CPU: %v\n", err)
		}
	})
	cobra.OnFinalize(tell) // a short command may end before the goroutine wakes
	go func() {
		<-d.Failed()
		tell()
	}()
	return card{d.Name, d.Place, d.Err}, nil
})
