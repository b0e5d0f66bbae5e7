//go:build unix

package program

import (
	"os"
	"syscall"
	"time"
)

// killGroup ends a program and all that it started.
func killGroup(leader *os.Process) {
	syscall.Kill(-leader.Pid, syscall.SIGKILL) //nolint:errcheck // it fails when the group has ended already
}

// dieOf ends this process by a signal, which is how a shell knows to stop its script too.
func dieOf(s os.Signal) {
	if number, ok := s.(syscall.Signal); ok && syscall.Kill(os.Getpid(), number) == nil {
		time.Sleep(time.Second) // the signal may arrive on another thread
	}

	// The first process of a container does not die of a signal.
	os.Exit(2)
}
