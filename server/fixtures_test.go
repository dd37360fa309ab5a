package server_test

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

var (
	x        = inmemory.X
	y        = inmemory.Y
	text     = inmemory.Text
	flag     = inmemory.Flag
	position = inmemory.Position
	soldier  = inmemory.Soldier
	likes    = inmemory.Likes
	childOf  = pairs.ChildOf

	quantized     = schema.Serdes(serdes.Quantized[inmemory.Vec](0.01))
	ackedPosition = schema.Share(position, schema.Acked, schema.Delta, quantized)

	errNegative = errors.New("negative")
)

// canary is a value that must not be found in a player's bytes.
const canary = "the-hidden-canary"

// shared shares each id under one rule.
func shared(mode schema.Mode, ids ...ecs.ID) (entries []schema.Entry) {
	for _, id := range ids {
		entries = append(entries, schema.Share(id, mode))
	}
	return entries
}

// inEachMode runs a test for each of modes, or with none for all four.
func inEachMode(t *testing.T, test func(*testing.T, schema.Mode), modes ...schema.Mode) {
	if modes == nil {
		modes = []schema.Mode{schema.Reliable, schema.Unreliable, schema.Once, schema.Acked}
	}
	names := map[schema.Mode]string{schema.Reliable: "reliable", schema.Unreliable: "unreliable", schema.Once: "once", schema.Acked: "acked"}
	for _, mode := range modes {
		t.Run(names[mode], func(t *testing.T) { test(t, mode) })
	}
}

// spawn returns an entity that everyone sees, with one component.
func spawn[T any](r *inmemory.Game, c ecs.Component[T], v T) ecs.Entity {
	e := r.Spawn(nil)
	c.Set(r.World, e, v)
	return e
}

// crowd returns n entities that everyone sees, with c at its zero value.
func crowd[T any](r *inmemory.Game, c ecs.Component[T], n int) []ecs.Entity {
	es := make([]ecs.Entity, n)
	for i := range es {
		es[i] = r.Spawn(nil)
		c.Add(r.World, es[i])
	}
	return es
}

func setAll[T any](r *inmemory.Game, c ecs.Component[T], es []ecs.Entity, v T) {
	for _, e := range es {
		c.Set(r.World, e, v)
	}
}

func requireExact[T any](t *testing.T, r *inmemory.Game, p *inmemory.Player, c ecs.Component[T], es []ecs.Entity) {
	t.Helper()
	for _, e := range es {
		want, _ := c.Get(r.World, e)
		require.Equal(t, want, inmemory.Get(p, e, c), "entity %v", e)
	}
}

// counting is a codec that counts its encodings, and refuses negative numbers.
func counting(calls *int) serdes.Codec[int32] {
	return serdes.Func("counting", 4,
		func(dst []byte, v int32) ([]byte, error) {
			*calls++
			if v < 0 {
				return dst, errNegative
			}
			return binary.BigEndian.AppendUint32(dst, uint32(v)), nil
		},
		func(src []byte) (int32, error) { return int32(binary.BigEndian.Uint32(src)), nil })
}
