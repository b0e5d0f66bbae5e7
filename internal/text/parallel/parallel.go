// Package parallel spreads work on a sequence over the cores, and keeps its order.
package parallel

import (
	"iter"
	"runtime"
)

// Sizes are in bytes of input. A batch is large enough to be worth a goroutine,
// and what is ahead of the caller is small enough not to show in its memory.
const (
	batchSize = 16 << 10
	mostAhead = 1 << 20
)

// Map yields work(x) for each x of in. Only work runs on other goroutines, and
// none outlives the loop. A short sequence starts none.
func Map[In, Out any](in iter.Seq[In], size func(In) int, work func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		var running []*batch[In, Out]
		defer func() {
			for _, b := range running {
				<-b.done
			}
		}()
		ahead := 0
		deliverOldest := func() bool {
			oldest := running[0]
			running[0] = nil
			running = running[1:]
			ahead -= oldest.size
			return oldest.deliver(yield)
		}

		next := newBatch[In, Out]()
		for x := range in {
			next.inputs = append(next.inputs, x)
			next.size += size(x)
			if next.size < batchSize {
				continue
			}
			go next.run(work)
			running = append(running, next)
			ahead += next.size
			next = newBatch[In, Out]()
			for len(running) > 2*runtime.GOMAXPROCS(0) || ahead > mostAhead {
				if !deliverOldest() {
					return
				}
			}
		}
		next.run(work)
		running = append(running, next)
		for len(running) > 0 {
			if !deliverOldest() {
				return
			}
		}
	}
}

type batch[In, Out any] struct {
	inputs  []In
	size    int
	outputs []Out
	rethrow func() // set if work panicked
	done    chan struct{}
}

func newBatch[In, Out any]() *batch[In, Out] { return &batch[In, Out]{done: make(chan struct{})} }

func (b *batch[In, Out]) run(work func(In) Out) {
	defer close(b.done)
	defer func() {
		// A panic belongs on the caller's goroutine, where it can be recovered.
		if r := recover(); r != nil {
			b.rethrow = func() { panic(r) }
		}
	}()
	for _, x := range b.inputs {
		b.outputs = append(b.outputs, work(x))
	}
	b.inputs = nil
}

func (b *batch[In, Out]) deliver(yield func(Out) bool) bool {
	<-b.done
	if b.rethrow != nil {
		b.rethrow()
	}
	for _, out := range b.outputs {
		if !yield(out) {
			return false
		}
	}
	return true
}
