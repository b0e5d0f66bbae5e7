package program

import "syscall"

// ownGroup also has the kernel end the program if this process is killed without warning.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
