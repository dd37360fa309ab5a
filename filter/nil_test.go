package filter_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/filter"
)

func TestANilPointerToAnInputIsABadFilter(t *testing.T) {
	g := filter.NewGraph()
	p := g.AddPlayer()
	require.True(t, g.Node(&p).Contains(p))
	for _, in := range []filter.Input{(*filter.Player)(nil), (*filter.Func)(nil)} {
		require.ErrorIs(t, g.Node(in).Err(), filter.ErrBad)
		require.False(t, g.Node(filter.Not(in)).Contains(p))
	}
}
