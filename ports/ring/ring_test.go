package ring

import (
	"runtime"
	"testing"
)

func TestAFullRingRefuses(t *testing.T) {
	r := New[int](3)
	for i := range 5 {
		if r.Push(i) != (i < 4) {
			t.Fatalf("push %d", i)
		}
	}
	if first, ok := r.Peek(); first != 0 || !ok || r.Len() != 4 {
		t.Errorf("peeked %d, %v with %d waiting", first, ok, r.Len())
	}
	if allocations := testing.AllocsPerRun(10, func() { r.Pop(); r.Push(1) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestOrderIsKeptBetweenGoroutines(t *testing.T) {
	const count = 20000
	r := New[int](256)
	go func() {
		for i := range count {
			for !r.Push(i) {
				runtime.Gosched()
			}
		}
	}()
	for want := 0; want < count; {
		got, ok := r.Pop()
		if !ok {
			runtime.Gosched()
			continue
		}
		if got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
		want++
	}
}
