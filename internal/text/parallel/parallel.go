// Package parallel spreads work on a sequence over the cores, and keeps its order.
//
// The inputs are gathered into batches, and each full batch gets a goroutine. The
// caller's goroutine reads the inputs and yields the outputs, the oldest batch
// first. It stops reading whenever too much is waiting to be yielded.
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

// Map yields work(x) for each x of in, whose size in bytes is size(x). Only work
// runs on other goroutines, and none outlives the loop. A short sequence starts
// none. If work panics, so does the loop, when it comes to that batch.
func Map[In, Out any](in iter.Seq[In], size func(In) int, work func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		var started queue[In, Out]
		defer started.wait()

		next := newBatch[In, Out]()
		for input := range in {
			next.inputs = append(next.inputs, input)
			next.size += size(input)
			if next.size < batchSize {
				continue
			}

			go next.run(work)
			started.push(next)
			next = newBatch[In, Out]()

			for started.isFull() {
				oldest := started.pop()
				if !oldest.deliver(yield) {
					return
				}
			}
		}

		// The caller's goroutine has nothing more to read, so it runs the last batch itself.
		next.run(work)
		started.push(next)

		for len(started.batches) > 0 {
			oldest := started.pop()
			if !oldest.deliver(yield) {
				return
			}
		}
	}
}

// queue is the batches that have been started and not yet delivered, oldest first.
type queue[In, Out any] struct {
	batches []*batch[In, Out]
	size    int
}

func (q *queue[In, Out]) push(b *batch[In, Out]) {
	q.batches = append(q.batches, b)
	q.size += b.size
}

func (q *queue[In, Out]) pop() *batch[In, Out] {
	oldest := q.batches[0]
	q.batches[0] = nil // so that its outputs can be freed
	q.batches = q.batches[1:]
	q.size -= oldest.size
	return oldest
}

// isFull reports whether reading should wait. Two batches for each core keep them all busy.
func (q *queue[In, Out]) isFull() bool {
	return len(q.batches) > 2*runtime.GOMAXPROCS(0) || q.size > mostAhead
}

// wait lets the batches that nobody wants any more run to their end. Their outputs
// are dropped, and so is a panic: a plain loop would have stopped before it.
func (q *queue[In, Out]) wait() {
	for _, b := range q.batches {
		<-b.done
	}
}

// batch is neighbouring inputs that one goroutine works on.
type batch[In, Out any] struct {
	inputs []In
	size   int

	// The fields below done may be read once it is closed.
	done    chan struct{}
	outputs []Out
	repanic func() // set if work panicked
}

func newBatch[In, Out any]() *batch[In, Out] {
	return &batch[In, Out]{done: make(chan struct{})}
}

func (b *batch[In, Out]) run(work func(In) Out) {
	defer close(b.done)
	defer func() {
		// A panic belongs on the caller's goroutine, where it can be recovered.
		if cause := recover(); cause != nil {
			b.repanic = func() { panic(cause) }
		}
	}()

	for _, input := range b.inputs {
		b.outputs = append(b.outputs, work(input))
	}
	b.inputs = nil
}

// deliver waits for the outputs and yields them. It reports whether the caller wants more.
func (b *batch[In, Out]) deliver(yield func(Out) bool) bool {
	<-b.done
	if b.repanic != nil {
		b.repanic()
	}

	for _, output := range b.outputs {
		if !yield(output) {
			return false
		}
	}
	return true
}
