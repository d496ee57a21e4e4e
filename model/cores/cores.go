// Package cores shares independent jobs among the processor's cores.
package cores

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Workers is how many goroutines share that many jobs.
func Workers(jobs int) int { return min(runtime.GOMAXPROCS(0), jobs) }

// Each does every job, in no fixed order. A worker, counted from 0 up to Workers, does one at a time.
func Each(jobs int, do func(worker, job int)) {
	_ = Try(jobs, func(worker, job int) error {
		do(worker, job)
		return nil
	})
}

// Try is Each for jobs that can fail. It begins none after an error, and returns the first.
func Try(jobs int, do func(worker, job int) error) error {
	var next atomic.Int64
	var group errgroup.Group
	for worker := range Workers(jobs) {
		group.Go(func() error {
			for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
				if err := do(worker, job); err != nil {
					next.Store(int64(jobs))
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
