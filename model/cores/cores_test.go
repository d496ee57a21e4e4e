package cores

import (
	"errors"
	"slices"
	"testing"
)

func TestEveryJobIsDoneOnceAndAFailureIsReturned(t *testing.T) {
	done, byWorker := make([]int, 1000), make([]int, Workers(1000))
	Each(len(done), func(worker, job int) {
		done[job]++
		byWorker[worker]++ // the race detector objects if two share a number
	})
	if slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Error(done)
	}
	failure := errors.New("no good")
	if err := Try(1<<30, func(int, int) error { return failure }); !errors.Is(err, failure) {
		t.Error(err)
	}
}
