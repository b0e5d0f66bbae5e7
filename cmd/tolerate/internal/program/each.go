package program

// Each calls work for all of some items, on as many goroutines as programs may run at once.
// It calls done on the caller's goroutine as each item is finished, and returns when all are.
func Each[T any](items []T, work, done func(T)) {
	waiting := make(chan T, len(items))
	for _, item := range items {
		waiting <- item
	}
	close(waiting)

	finished := make(chan T)
	for range parallelism() {
		go func() {
			for item := range waiting {
				work(item)
				finished <- item
			}
		}()
	}

	for range items {
		done(<-finished)
	}
}
