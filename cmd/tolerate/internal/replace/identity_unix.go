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
// one. It names the first thing that the new file still lacks, or returns "".
func copyIdentity(f *os.File, oldPath string, old fs.FileInfo) (lost string) {
	stat := old.Sys().(*syscall.Stat_t) // os.Stat gives no other type on these systems

	if err := f.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
		// Only root may give a file away, but the group may be one of ours.
		_ = f.Chown(-1, int(stat.Gid)) //nolint:errcheck // the loss of the owner is reported either way
		return "its owner"
	}
	if err := copyAttributes(f, oldPath); err != nil {
		return "its extended attributes"
	}
	if stat.Nlink > 1 {
		return "its other hard links"
	}

	return ""
}

func copyAttributes(f *os.File, oldPath string) error {
	buffer := make([]byte, 64<<10) // the most that Linux allows a list of names, or a value

	size, err := unix.Listxattr(oldPath, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil // the file system has no attributes to lose
	}
	if err != nil {
		return err
	}

	names := strings.FieldsFunc(string(buffer[:size]), func(r rune) bool { return r == 0 })
	for _, name := range names {
		size, err := unix.Getxattr(oldPath, name, buffer)
		if err != nil {
			return err
		}
		if err := unix.Fsetxattr(int(f.Fd()), name, buffer[:size], 0); err != nil {
			return err
		}
	}

	return nil
}
