//go:build !js

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
)

const (
	crateCount = 24
	tileCount  = 48
	tileBytes  = 64 << 10
)

// world is a server's seeded world of crates, on 3 MiB of tiles.
type world struct {
	net     *facet.Net
	bytes   *rand.ChaCha8
	random  *rand.Rand
	crates  []ecs.Entity
	tiles   []ecs.Entity
	gift    ecs.Entity // is handed over
	spawned int
}

func newWorld(n *facet.Net, seed byte) *world {
	w := &world{net: n, bytes: rand.NewChaCha8([32]byte{seed})}
	w.random = rand.New(w.bytes)
	for range crateCount {
		w.crates = append(w.crates, w.spawnCrate())
	}
	for range tileCount {
		w.tiles = append(w.tiles, w.spawn("tile"))
	}
	w.paint(w.tiles)
	w.gift = w.spawn("gift")
	dial.Set(n.World(), w.gift, 1)
	return w
}

func (w *world) spawn(kind string) ecs.Entity {
	e := w.net.World().Spawn()
	w.spawned++
	label.Set(w.net.World(), e, fmt.Sprint(kind, w.spawned))
	check(w.net.Server().SetNetworked(e, filter.All))
	return e
}

func (w *world) spawnCrate() ecs.Entity {
	e := w.spawn("crate")
	w.fill(e)
	return e
}

func (w *world) paint(tiles []ecs.Entity) {
	for _, e := range tiles {
		pixels := make([]byte, tileBytes)
		must(w.bytes.Read(pixels))
		terrain.Set(w.net.World(), e, pixels)
	}
}

// spot returns a point that quantising leaves as it is.
func (w *world) spot() vec {
	return vec{X: float32(w.random.IntN(800)) / 4, Y: float32(-w.random.IntN(800)) / 4}
}

func (w *world) fill(e ecs.Entity) {
	in := w.net.World()
	v := goods{
		Maker:  Maker{Guild: "coopers"},
		Title:  fmt.Sprint("lot ", w.random.IntN(3)),
		Counts: map[string]int{"nails": w.random.IntN(70_000), "rope": -1},
		Spots:  []vec{w.spot(), w.spot()},
		Made:   time.Unix(w.random.Int64N(1<<31), 0),
	}
	if w.random.IntN(2) == 0 {
		v.Note = "fragile"
		v.Owner = &wallet{Level: 3}
	}
	cargo.Set(in, e, v)
	wind.Set(in, e, w.spot())
	drift.Set(in, e, w.spot())
	purse.Set(in, e, wallet{Level: w.random.Uint32N(9), Gold: 1 + w.random.Uint32N(999)})
}

// stir makes one change of each kind.
func (w *world) stir() {
	in := w.net.World()
	pick := func() ecs.Entity { return w.crates[w.random.IntN(len(w.crates))] }
	for range 4 {
		w.fill(pick())
	}
	for e := range hero.Tag().All(in) {
		purse.Mut(in, e).Gold++
	}
	guards.Set(in, pick(), w.tiles[0], uint16(w.random.Uint32()))
	guards.Set(in, w.tiles[1], pick(), uint16(w.random.Uint32()))
	lit.Add(in, pick())
	lit.Remove(in, pick())
	wind.Remove(in, pick())
	w.toggleSeal(pick())

	doomed := pick()
	in.Delete(doomed)
	w.crates[slices.Index(w.crates, doomed)] = w.spawnCrate()
}

func (w *world) toggleSeal(e ecs.Entity) {
	if sealed.Remove(w.net.World(), e) {
		check(w.net.Server().SetNetworked(e, filter.All))
		return
	}
	sealed.Add(w.net.World(), e)
	check(w.net.Server().SetNetworked(e, filter.Only()))
}
