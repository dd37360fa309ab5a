package hooks_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/core/hooks"
)

func TestCancellingTwiceCountsOnce(t *testing.T) {
	var list hooks.List[int]
	first, second := list.Add(1), list.Add(2)
	first()
	first()
	require.False(t, list.Empty())
	require.Equal(t, []int{2}, slices.Collect(list.All()))
	second()
	require.True(t, list.Empty())
}

func TestALoopSkipsWhatItCancelsAndWhatItAdds(t *testing.T) {
	var list hooks.List[int]
	var cancel []func()
	for i := range 6 {
		cancel = append(cancel, list.Add(i))
	}
	var got []int
	for i := range list.All() {
		if got = append(got, i); i == 1 {
			for _, j := range []int{0, 1, 2, 4} { // enough to compact the list
				cancel[j]()
			}
			list.Add(6)
		}
	}
	require.Equal(t, []int{0, 1, 3, 5}, got)
	require.Equal(t, []int{3, 5, 6}, slices.Collect(list.All()))
}
