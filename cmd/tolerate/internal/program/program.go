// Package program runs other programs, such as Helm and kustomize, so that none outlives its use.
//
// A program has a time limit, and a limit on what it prints. It runs in a process
// group of its own, so that whatever it starts ends with it, and a signal that ends
// this process ends the group first. All of the package is safe for concurrent use.
package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// The limits on one run.
const (
	defaultTimeLimit = 2 * time.Minute
	maxOutputBytes   = 256 << 20
	maxMessageBytes  = 1 << 20

	// pipeDelay is how long to wait for output from something that the program left running.
	pipeDelay = time.Second
)

// TimeLimitVariable is the environment variable that sets another time limit, such as "10m".
const TimeLimitVariable = "TOLERATE_TIMEOUT"

var (
	// ErrMissing is wrapped by the error for a program that is not on PATH.
	ErrMissing = exec.ErrNotFound
	// ErrTimeLimit is wrapped by the error for a program that was ended because it took too long.
	ErrTimeLimit = error(timeLimitError{})

	errTooMuchOutput = errors.New("it printed more than 256 MiB, which is the limit")
)

// slots lets as many programs run at once as there are processors. Time spent
// waiting for a slot does not count towards a program's limit.
var slots = make(chan struct{}, parallelism())

// parallelism is how many programs run at once. More calls of [Run] wait their turn.
func parallelism() int {
	return max(2, runtime.GOMAXPROCS(0))
}

// Command is one run of a program.
type Command struct {
	Name  string // looked up on PATH
	Args  []string
	Env   []string // NAME=value, on top of our own environment
	Stdin []byte
}

// Failure is the error for a program that ran and ended with a status other than 0.
type Failure struct {
	// Message is what it wrote to standard error, or else its status.
	Message string
}

func (f *Failure) Error() string {
	return f.Message
}

// TimeLimit returns how long a program may run.
func TimeLimit() (time.Duration, error) {
	text := os.Getenv(TimeLimitVariable)
	if text == "" {
		return defaultTimeLimit, nil
	}

	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s=%q is not a time such as 90s or 10m", TimeLimitVariable, text)
	}

	return limit, nil
}

// Run runs a program to its end, and returns its standard output.
func Run(c Command) ([]byte, error) {
	limit, err := TimeLimit()
	if err != nil {
		return nil, err
	}

	slots <- struct{}{}
	defer func() { <-slots }()

	ctx, abort := context.WithCancelCause(context.Background())
	defer abort(nil)
	tooLong := fmt.Errorf("%w in %s; to allow more, set %s", ErrTimeLimit, limit, TimeLimitVariable)
	ctx, release := context.WithTimeoutCause(ctx, limit, tooLong)
	defer release()

	stdout := &limitedBuffer{limit: maxOutputBytes, onExcess: func() { abort(errTooMuchOutput) }}
	stderr := &limitedBuffer{limit: maxMessageBytes, onExcess: func() {}}

	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Env = append(os.Environ(), c.Env...)
	cmd.Stdin = bytes.NewReader(c.Stdin)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = pipeDelay
	cmd.SysProcAttr = ownGroup()

	err = runInGroup(cmd)

	var exit *exec.ExitError
	switch {
	case err == nil && !stdout.isCut:
		return stdout.text.Bytes(), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.As(err, &exit):
		return nil, &Failure{Message: cmp.Or(strings.TrimSpace(stderr.text.String()), exit.Error())}
	default:
		return nil, err
	}
}

// runInGroup runs cmd, and leaves none of its group behind.
func runInGroup(cmd *exec.Cmd) error {
	// Linux signals a child when the thread that started it ends, so that thread has to stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	end, err := hold(cmd.Start, func() { killGroup(cmd.Process) })
	if err != nil {
		return err
	}
	defer end()

	return cmd.Wait()
}

// limitedBuffer keeps the start of what is written to it.
type limitedBuffer struct {
	text     bytes.Buffer
	limit    int
	isCut    bool
	onExcess func()
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.text.Len()
	if len(p) > room {
		b.isCut = true
		b.onExcess()
	}

	b.text.Write(p[:min(len(p), room)])

	return len(p), nil
}

// timeLimitError is also a [context.DeadlineExceeded], so that the library does not try the program again.
type timeLimitError struct{}

func (timeLimitError) Error() string {
	return "it did not finish"
}

func (timeLimitError) Unwrap() error {
	return context.DeadlineExceeded
}
