package arena

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/action"
)

func TestOneWrongOrMissingViewFailsTheCheck(t *testing.T) {
	meant := map[uint64]action.Digest{}
	for player := range uint64(action.Players) {
		meant[player] = action.Digest{Count: 1, Hash: player}
	}
	held := maps.Clone(meant)
	require.NoError(t, compare(held, meant))
	held[7] = action.Digest{Count: 1}
	require.ErrorContains(t, compare(held, meant), "player 7 holds")
	delete(meant, 7)
	assert.ErrorContains(t, compare(held, meant), "has 79 players")
}
