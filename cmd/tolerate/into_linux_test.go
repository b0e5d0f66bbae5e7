package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAPipeIsNoKustomization(t *testing.T) {
	inFolder(t, map[string]string{"k/README.md": ""})
	require.NoError(t, unix.Mkfifo("k/kustomization.yaml", 0o600))

	for _, path := range []string{"k", "k/kustomization.yaml"} {
		tolerate("", "patch -t a --kind Deployment --into "+path).require(t, result{2, "", "it is not a regular file"})
		tolerate("", "verify -t a "+path).require(t, result{1, "it is not a regular file", ""})
	}
}
