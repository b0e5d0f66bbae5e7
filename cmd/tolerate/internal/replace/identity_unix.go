//go:build linux || darwin

package replace

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyIdentity gives a new file the owner and the extended attributes of an old
// one. Its error names what the new file would lack.
func copyIdentity(f *os.File, old string, info fs.FileInfo) error {
	stat, ok := info.Sys().(*syscall.Stat_t)
	switch {
	case !ok:
		return nil
	case f.Chown(int(stat.Uid), int(stat.Gid)) != nil:
		_ = f.Chown(-1, int(stat.Gid)) // only root may give a file away, but the group may be ours
		return errors.New("its owner")
	case copyAttributes(f, old) != nil:
		return errors.New("its extended attributes")
	case stat.Nlink > 1:
		return errors.New("its other hard links")
	}
	return nil
}

func copyAttributes(f *os.File, old string) error {
	buffer := make([]byte, 64<<10) // the most that Linux allows a list or a value
	size, err := unix.Listxattr(old, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		size, err := unix.Getxattr(old, name, buffer)
		if err == nil {
			err = unix.Fsetxattr(int(f.Fd()), name, buffer[:size], 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
