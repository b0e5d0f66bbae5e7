package program

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// held is what must not outlast this process: running programs and scratch folders.
// Signals belong to the whole process, so there is only one such list.
var held struct {
	sync.Mutex
	cleanups     map[int]func()
	lastID       int
	stopWatching func()
}

// Scratch makes an empty folder. remove deletes it, and so does a signal that ends this process.
// Call remove before replacing files, which a signal must not cut short.
func Scratch() (folder string, remove func(), err error) {
	create := func() (err error) {
		folder, err = os.MkdirTemp("", "tolerate-")
		return err
	}

	remove, err = hold(create, func() {
		os.RemoveAll(folder) //nolint:errcheck // it is among the system's temporary files, and no part of the result
	})

	return folder, remove, err
}

// hold calls acquire, and sees to it that cleanup follows: when release is called, or on a signal.
func hold(acquire func() error, cleanup func()) (release func(), err error) {
	// With the lock held, no signal is dealt with between acquiring a thing and listing it.
	held.Lock()
	defer held.Unlock()

	if len(held.cleanups) == 0 {
		held.cleanups = map[int]func(){}
		held.stopWatching = watchSignals()
	}

	if err := acquire(); err != nil {
		stopIfIdle()
		return nil, err
	}

	held.lastID++
	id := held.lastID
	held.cleanups[id] = cleanup

	return func() {
		cleanup()

		held.Lock()
		defer held.Unlock()
		if held.cleanups[id] != nil {
			delete(held.cleanups, id)
			stopIfIdle()
		}
	}, nil
}

// stopIfIdle leaves signals alone while nothing is held, since the code that replaces files deals with them itself.
func stopIfIdle() {
	if len(held.cleanups) == 0 {
		held.stopWatching()
	}
}

// watchSignals makes the signals that end this process run the cleanups first.
func watchSignals() (stop func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		// Under nohup a signal is ignored, and asking for it would undo that.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}

	go func() {
		received, ok := <-signals
		if !ok {
			return
		}

		// The lock is never given back, so that nothing more starts, and no killed program is reported as failed.
		held.Lock()

		// The newest goes first, since a program may be using an older folder.
		for _, id := range slices.Backward(slices.Sorted(maps.Keys(held.cleanups))) {
			held.cleanups[id]()
		}

		signal.Stop(signals)
		dieOf(received)
	}()

	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
