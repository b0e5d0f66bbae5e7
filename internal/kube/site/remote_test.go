package site

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIsRemote(t *testing.T) {
	for input, want := range map[string]bool{
		"https://example.com/base.yaml":    true,
		"example.com/team/base?ref=v1":     true,
		"github.com/team/base":             true,
		"GitHub.com:team/base":             true,
		"git@example.com:team/base":        true,
		"deploy@git.example.com:team/base": true,
		"git@example.com/team/base":        true,
		"web@2/base.yaml":                  false,
		"web:2/base.yaml":                  false,
		"../base":                          false,
		"web@2.yaml":                       false,
		"versions/web@2/base":              false,
		"example.com/base":                 false,
	} {
		require.Equal(t, want, IsRemote(input), input)
	}
}
