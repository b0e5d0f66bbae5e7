//go:build unix

package program

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// holdPipe, in the environment, makes the test binary run a program that hangs with that pipe open.
const holdPipe = "TEST_HOLD_PIPE"

func TestMain(m *testing.M) {
	pipe := os.Getenv(holdPipe)
	if pipe == "" {
		os.Exit(m.Run())
	}

	folder, _, err := Scratch()
	if err == nil {
		_, err = Run(hanging(pipe, folder))
	}
	fmt.Println(err)
}

// hanging starts a child of its own, as a wrapper script does. That writes a line to a pipe, and keeps it open.
func hanging(pipe, line string) Command {
	return Command{Name: "sh", Args: []string{"-c", `(echo "$1"; exec sleep 60) >"$0" & wait`, pipe, line}}
}

func script(text string) Command {
	return Command{Name: "sh", Args: []string{"-c", text}}
}

func TestRun(t *testing.T) {
	c := script(`cat; echo "$GREETING"; echo chatter >&2`)
	c.Stdin = []byte("well, ")
	c.Env = []string{"GREETING=hello"}

	out, err := Run(c)

	require.NoError(t, err)
	require.Equal(t, "well, hello\n", string(out))
}

func TestFailures(t *testing.T) {
	_, err := Run(script("echo half; echo why >&2; exit 1"))
	require.Equal(t, &Failure{Message: "why"}, err)

	_, err = Run(script("exit 3"))
	require.EqualError(t, err, "exit status 3")

	_, err = Run(Command{Name: "no-such-program"})
	require.ErrorIs(t, err, ErrMissing)
}

func TestTimeLimit(t *testing.T) {
	t.Setenv(TimeLimitVariable, "20ms")
	_, err := Run(script("sleep 60"))
	require.ErrorIs(t, err, ErrTimeLimit)
	require.EqualError(t, err, "it did not finish in 20ms; to allow more, set TOLERATE_TIMEOUT")

	for _, bad := range []string{"10", "0s", "-1m"} {
		t.Setenv(TimeLimitVariable, bad)
		_, err = Run(script("true"))
		require.ErrorContains(t, err, "is not a time such as")
	}
}

func TestOutputIsLimited(t *testing.T) {
	excesses := 0
	b := limitedBuffer{limit: 4, onExcess: func() { excesses++ }}

	fmt.Fprint(&b, "abcd") //nolint:errcheck // it never fails
	require.False(t, b.isCut)

	fmt.Fprint(&b, "e") //nolint:errcheck // it never fails
	require.True(t, b.isCut)
	require.Equal(t, "abcd", b.text.String())
	require.Equal(t, 1, excesses)
}

func TestScratch(t *testing.T) {
	folder, remove, err := Scratch()
	require.NoError(t, err)
	require.DirExists(t, folder)

	remove()
	remove()
	require.NoDirExists(t, folder)

	t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
	_, _, err = Scratch()
	require.Error(t, err)
}

func TestASignalEndsProgramsAndRemovesFolders(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))

	self, err := os.Executable()
	require.NoError(t, err)
	us := exec.Command(self)
	us.Env = append(os.Environ(), holdPipe+"="+pipe)
	require.NoError(t, us.Start())

	f, err := os.Open(pipe)
	require.NoError(t, err)
	lines := bufio.NewReader(f)
	folder, _, err := lines.ReadLine()
	require.NoError(t, err)
	require.DirExists(t, string(folder))

	require.NoError(t, us.Process.Signal(syscall.SIGTERM))

	require.EqualError(t, us.Wait(), "signal: terminated")
	require.NoDirExists(t, string(folder))

	// The pipe ends only once the program's own child is gone too.
	f.SetReadDeadline(time.Now().Add(30 * time.Second)) //nolint:errcheck // some systems have no deadlines for pipes
	_, err = lines.ReadByte()
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, f.Close())
}
