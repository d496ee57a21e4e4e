// Package ring is a bounded queue between one producer and one consumer.
package ring

import (
	"math/bits"
	"sync/atomic"
)

// Ring is a first-in, first-out queue whose methods never lock, block or
// allocate. One goroutine at a time may Push, and one at a time Peek and Pop.
type Ring[T any] struct {
	slots  []T
	popped atomic.Uint64
	_      [64]byte // keeps the two sides on separate cache lines
	pushed atomic.Uint64
}

// New returns a ring that holds capacity values, rounded up to a power of two.
func New[T any](capacity int) *Ring[T] {
	return &Ring[T]{slots: make([]T, 1<<bits.Len(uint(max(capacity, 1)-1)))}
}

func (r *Ring[T]) slot(count uint64) *T { return &r.slots[count&uint64(len(r.slots)-1)] }

// Push adds a value, or returns false if the ring is full.
func (r *Ring[T]) Push(value T) bool {
	pushed := r.pushed.Load()
	if pushed-r.popped.Load() == uint64(len(r.slots)) {
		return false
	}
	*r.slot(pushed) = value
	r.pushed.Store(pushed + 1)
	return true
}

// Peek returns the oldest value and leaves it in place.
func (r *Ring[T]) Peek() (value T, ok bool) {
	popped := r.popped.Load()
	if popped == r.pushed.Load() {
		return value, false
	}
	return *r.slot(popped), true
}

// Pop removes and returns the oldest value.
func (r *Ring[T]) Pop() (value T, ok bool) {
	if value, ok = r.Peek(); ok {
		var zero T
		*r.slot(r.popped.Load()) = zero // so that what the value points to can be freed
		r.popped.Add(1)
	}
	return value, ok
}

// Len returns how many values are waiting. Any goroutine may call it.
func (r *Ring[T]) Len() int {
	popped := r.popped.Load()
	return min(int(r.pushed.Load()-popped), len(r.slots))
}
