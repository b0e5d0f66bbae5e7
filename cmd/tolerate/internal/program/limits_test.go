//go:build unix

package program

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunningOutOfTimeIsADeadline(t *testing.T) {
	require.ErrorIs(t, ErrTimeLimit, context.DeadlineExceeded)
}

func TestALongMessageIsCut(t *testing.T) {
	_, err := Run(script(`printf '%01100000d' 0 >&2; exit 1`))

	var failure *Failure
	require.ErrorAs(t, err, &failure)
	require.Equal(t, maxMessageBytes, len(failure.Message))
}

func TestSignalsAreWatchedUntilTheLastRelease(t *testing.T) {
	acquire := func() error { return nil }
	first, err := hold(acquire, func() {})
	require.NoError(t, err)

	stops, stop := 0, held.stopWatching
	held.stopWatching = func() {
		stops++
		stop()
	}

	second, err := hold(acquire, func() {})
	require.NoError(t, err)

	first()
	require.Zero(t, stops)

	second()
	second()
	require.Equal(t, 1, stops)
}
