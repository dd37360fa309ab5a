//go:build unix

package capacity

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/workload"
)

var (
	small = workload.Spec{Entities: 400, Players: 4, Moves: 40, Columns: 5, Rows: 5, EntitySteps: 3, PlayerSteps: 1}
	loops = []Loop{HandWritten(small), Bare(small), OnNet(small, 1), InRooms("rooms", Shape{small, 2, true}, Direct)}
)

func TestMain(m *testing.M) {
	ServeIfChild(loops...)
	m.Run()
}

func TestBothLoopsSendTheSameBytes(t *testing.T) {
	samples, err := Compare(t.Context(), 1, 2, loops[:2]...)
	require.NoError(t, err)
	facet, bare := samples[0][0], samples[1][0]
	assert.Positive(t, facet.Bytes)
	assert.Equal(t, facet.Bytes, bare.Bytes)
	assert.Equal(t, facet.Views, bare.Views)
	assert.Len(t, facet.Ticks, 2)
}

func TestOnNetTimesEveryClientThatHasNotStalled(t *testing.T) {
	samples, err := Compare(t.Context(), 1, 2, loops[0], loops[2])
	require.NoError(t, err)
	hand, onNet := samples[0][0], samples[1][0]
	assert.Equal(t, hand.Views, onNet.Views, "it is the same game")
	require.Len(t, onNet.Deliveries, 2*(small.Players-1))
	assert.Positive(t, slices.Min(onNet.Deliveries))
}

func TestRoomsPlayTheirTurnsAndHearTheirPlayers(t *testing.T) {
	samples, err := Compare(t.Context(), 2, 3, loops[3])
	require.NoError(t, err)
	first, second := samples[0][0], samples[0][1]
	assert.NotEqual(t, first.Views, second.Views)
	assert.NotEqual(t, second.Views[0], second.Views[1], "the rooms differ")
	require.Len(t, second.Deliveries, 3*2*small.Players)
	assert.Positive(t, slices.Min(second.Deliveries))
	assert.Positive(t, second.Bytes)
	assert.Positive(t, first.Inputs+second.Inputs)
}

type stuck struct{ Client }

func (stuck) Sum() (workload.Checksum, error) { return workload.Checksum{Count: 1}, nil }

func TestAClientThatNeverCatchesUpFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := await([]Client{stuck{}, stuck{}, stuck{}}, []workload.Checksum{{Count: 2}, {Count: 1}, {Count: 3}})
		var wrong Desyncs
		require.ErrorAs(t, err, &wrong)
		assert.Len(t, wrong, 2)
		assert.ErrorContains(t, err, "client 1 holds [1,")
	})
}
