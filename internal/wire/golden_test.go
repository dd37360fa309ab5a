package wire_test

import (
	"encoding/hex"
	"errors"
	"iter"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

// documented returns the blocks of docs/wire-format.md by name. On each line two spaces end the bytes.
func documented(t *testing.T) map[string]string {
	page, err := os.ReadFile("../../docs/wire-format.md")
	require.NoError(t, err)
	blocks := map[string]string{}
	for _, m := range regexp.MustCompile("(?s)```hex (\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(m[2]) {
			digits, _, _ := strings.Cut(line, "  ")
			blocks[m[1]] += strings.Join(strings.Fields(digits), "")
		}
	}
	return blocks
}

// A failure here is a change of protocol: see wire.Protocol.
func TestTheBytesAreThoseOfTheWireFormatPage(t *testing.T) {
	r := inmemory.Configured(t, server.Config{Epoch: 9},
		schema.Share(inmemory.Flag, schema.Reliable),
		schema.Share(inmemory.Likes, schema.Unreliable),
		schema.Share(inmemory.Position, schema.Acked, schema.Delta, schema.Serdes(serdes.Quantized[inmemory.Vec](0.5))),
		schema.Share(inmemory.Soldier, schema.Reliable, schema.Field("Orders", schema.To(filter.Owner))),
		schema.Share(inmemory.X, schema.Reliable, schema.Delta))
	a := r.Join()
	w := r.World
	e := r.Spawn(nil)
	f := r.Spawn(nil)
	sent := map[string]string{"ids": hex.EncodeToString(wire.AppendIDs(nil, []uint32{2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 328}))}
	sent["diff"] = diffExample(t)
	deliver := func(name string, collect iter.Seq2[filter.Player, []byte]) {
		for _, buf := range collect {
			sent[name] += hex.EncodeToString(buf)
			a.Receive(buf)
		}
	}

	r.SetTick(100)
	r.Must(errors.Join(r.SetOwner(e, a.ID), r.SetGlobal(f, 7)))
	inmemory.Flag.Add(w, f)
	inmemory.Likes.Set(w, e, f, 5)
	inmemory.Position.Set(w, e, inmemory.Vec{X: 1.5, Y: -50})
	inmemory.Soldier.Set(w, e, inmemory.Unit{Level: 3, Orders: "go"})
	inmemory.X.Set(w, e, 10)
	inmemory.X.Set(w, f, 20)
	deliver("restart", r.CollectUpdates())
	require.EqualValues(t, 1<<32+1, r.Ref(f))

	r.SetTick(101)
	inmemory.Flag.Remove(w, f)
	inmemory.X.Set(w, f, 21)
	inmemory.Position.Mut(w, e).X = 2
	deliver("update", r.CollectUpdates())
	deliver("datagram", r.CollectUnreliable())
	a.Acknowledge()

	inmemory.Position.Mut(w, e).X = 3
	require.Len(t, maps.Collect(r.CollectUnreliable()), 1) // lost
	deliver("delta", r.CollectUnreliable())
	sent["acknowledgement"] = hex.EncodeToString(a.Upstream()[0])

	w.Delete(f)
	r.Must(r.SetOwner(e, 0))
	deliver("ending", r.CollectUpdates())
	r.StopNetworked(e)
	deliver("hide", r.CollectUpdates())
	sent["full"] = hex.EncodeToString(r.Full(a))

	require.Equal(t, documented(t), sent)
}
