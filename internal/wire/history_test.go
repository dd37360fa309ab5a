package wire_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

// asOf returns the history's value at each sequence number from 1 to 7, with a dash for none.
func asOf(h *wire.History) (values string) {
	for seq := uint64(1); seq <= 7; seq++ {
		if v, ok := h.At(seq); ok {
			values += string(v)
		} else {
			values += "-"
		}
	}
	return values
}

func TestAHistoryAnswersAsOfASequenceNumber(t *testing.T) {
	var h wire.History
	require.True(t, h.Add(2, []byte("a")) && h.Add(6, []byte("c")) && h.Add(4, []byte("x")) && h.Add(4, []byte("b")))
	require.Equal(t, "-aabbcc", asOf(&h))
	h.Forget(5)
	require.False(t, h.Add(3, []byte("x")), "it would pass for the versions that were dropped")
	require.Equal(t, "---bbcc", asOf(&h))
	require.Equal(t, "c", string(h.Newest()))
	h.Release()
	require.True(t, h.Empty())
}

func TestAHistoryKeepsOnlyItsNewestVersions(t *testing.T) {
	var h wire.History
	for seq := range uint64(wire.MaxVersions + 3) {
		h.Add(seq+1, []byte{'a' + byte(seq)})
	}
	require.Equal(t, "---defg", asOf(&h))
}
