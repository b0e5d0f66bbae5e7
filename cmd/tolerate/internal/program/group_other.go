//go:build !unix

package program

import (
	"os"
	"syscall"
)

// ownGroup has nothing to ask for, since this system has no process groups.
func ownGroup() *syscall.SysProcAttr {
	return nil
}

func killGroup(leader *os.Process) {
	leader.Kill() //nolint:errcheck // it fails when the program has ended already
}

func dieOf(os.Signal) {
	os.Exit(2)
}
