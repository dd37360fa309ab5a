package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

func TestEachFieldHasItsOwnAudienceAndCodec(t *testing.T) {
	type scout struct {
		Heading float32
		Blips   []int32
		Reveal  string
		Mesh    string
	}
	c := ecs.NewComponent[scout]("scout")
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, schema.Share(c, mode,
			schema.Field("Heading", schema.Serdes(serdes.Quantized[float32](0.5))),
			schema.Field("Blips", schema.To(filter.Owner)), schema.Field("Reveal", schema.To(filter.NotOwner)),
			schema.Field("Mesh", schema.To(filter.NotOwner), schema.Serdes(serdes.Names("listed-mesh")))))
		owner, other := r.Join(), r.Join()
		e := spawn(r, c, scout{1.4, []int32{7}, canary, "listed-mesh"})
		f := spawn(r, c, scout{Mesh: "custom-mesh"})
		r.Must(r.SetOwner(e, owner.ID))
		r.Tick()
		require.Equal(t, scout{Heading: 1.5, Blips: []int32{7}}, inmemory.Get(owner, e, c))
		require.Equal(t, scout{Heading: 1.5, Reveal: canary, Mesh: "listed-mesh"}, inmemory.Get(other, e, c))
		require.Equal(t, scout{Mesh: "custom-mesh"}, inmemory.Get(other, f, c))
		require.NotContains(t, string(owner.Bytes()), canary)
		require.NotContains(t, string(other.Bytes()), "listed-mesh")
	})
}

func TestACeilingCanSkipTheOwner(t *testing.T) {
	r := inmemory.New(t, schema.Share(text, schema.Reliable, schema.To(filter.NotOwner)))
	a := r.Join()
	b := r.Join()
	e := spawn(r, text, canary)
	for _, ends := range [][2]*inmemory.Player{{a, b}, {b, a}} {
		owner, other := ends[0], ends[1]
		r.Must(r.SetOwner(e, owner.ID))
		r.Tick()
		require.False(t, inmemory.Holds(owner, e, text))
		require.NotContains(t, string(owner.Bytes()), canary)
		require.Equal(t, canary, inmemory.Get(other, e, text))
	}
}

func TestADeltaOnOneFieldSparesTheOthers(t *testing.T) {
	orders := strings.Repeat(canary, 10)
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		for _, delta := range []bool{false, true} {
			options := []schema.Option{mode}
			if delta {
				options = append(options, schema.Field("Level", schema.Delta))
			}
			r := inmemory.New(t, schema.Share(soldier, options...))
			a, e := r.Join(), spawn(r, soldier, inmemory.Unit{Orders: orders})
			for range 3 {
				soldier.Mut(r.World, e).Level++
				r.Tick()
			}
			require.Equal(t, inmemory.Unit{Level: 3, Orders: orders}, inmemory.Get(a, e, soldier))
			require.Equal(t, delta, len(a.Bytes()) < len(orders))
		}
	}, schema.Reliable, schema.Acked)
}

func TestAHiddenWriteSendsNothingAfterASpellInNobodysView(t *testing.T) {
	type hand struct{ Open, Secret string }
	c := ecs.NewComponent[hand]("hand")
	r := inmemory.New(t, schema.Share(c, schema.Reliable, schema.Field("Secret", schema.To(filter.Owner))))
	a := r.Join()
	e := spawn(r, c, hand{Open: canary})
	r.Tick()
	writeWhileAway := func(v hand) {
		r.StopNetworked(e)
		for range r.CollectUnreliable() {
		}
		r.Must(r.SetNetworked(e, filter.All))
		c.Set(r.World, e, v)
		r.Tick()
	}
	writeWhileAway(hand{Open: canary, Secret: "ace"})
	require.Empty(t, a.Bytes())
	writeWhileAway(hand{Open: "two", Secret: "ace"})
	require.Equal(t, hand{Open: "two"}, inmemory.Get(a, e, c))
}
