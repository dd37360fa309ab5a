package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestAnAppendAndAShowInTheTickOfAJoinArriveOnce(t *testing.T) {
	list := ecs.NewComponent[[]int32]("list")
	for _, fullFirst := range []bool{false, true} {
		r := inmemory.New(t, schema.Share(list, schema.Reliable, schema.Delta))
		old, shown := r.Join(), r.Spawn(filter.Only())
		r.Tick()
		a, added := r.Join(), 0
		var heard [][]int32
		a.OnAdded(func(ecs.Entity) { added++ })
		client.OnChanged(a.Client, list, func(_ ecs.Entity, v []int32) { heard = append(heard, v) })
		if fullFirst {
			a.Receive(r.Full(a))
		}
		e := spawn(r, list, []int32{1})
		items := list.Mut(r.World, e)
		*items = append(*items, 2)
		r.Must(r.SetNetworked(shown, nil))
		if !fullFirst {
			a.Receive(r.Full(a))
		}
		r.Tick()
		require.Equal(t, 2, added)
		require.Equal(t, [][]int32{{1, 2}}, heard)
		require.Equal(t, fullFirst, a.Frame != nil)
		require.Equal(t, []int32{1, 2}, inmemory.Get(old, e, list))
	}
}
