package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestProgress(t *testing.T) {
	var terminal bytes.Buffer
	p := &progress{terminal: &terminal, next: time.Now().Add(time.Hour)}

	p.show("early")
	p.clear()
	p.next = time.Time{}
	p.show("read %d", 7)
	p.clear()

	require.Equal(t, "\r\x1b[Kread 7\r\x1b[K", terminal.String())
	require.NotPanics(t, func() { new(progress).show("without a terminal") })
}

func TestOnlyADeviceShowsProgress(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	device, err := os.Open(os.DevNull)
	require.NoError(t, err)

	require.Nil(t, newProgress(new(bytes.Buffer)).terminal)
	require.Nil(t, newProgress(file).terminal)
	require.NotNil(t, newProgress(device).terminal)

	require.NoError(t, errors.Join(file.Close(), device.Close()))
	require.Nil(t, newProgress(device).terminal)
}
