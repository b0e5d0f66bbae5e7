package admission

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/recorded"
)

func TestCoversAgreesWithTheServer(t *testing.T) {
	for _, row := range recorded.Whitelist(t) {
		require.Equal(t, row.Allowed, covers(row.Whitelist, row.Toleration), "%+v", row)
	}
}
