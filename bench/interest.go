package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	zoneSide       = 64 // about one move in a hundred then crosses a border, as in zones
	checkedPlayers = 8  // have a real client
)

type zone struct{ x, z int }

func zoneOf(p workload.Vec3) zone {
	return zone{int(math.Floor(float64(p.X) / zoneSide)), int(math.Floor(float64(p.Z) / zoneSide))}
}

func (z zone) centre() interest.Point {
	return interest.Point{X: (float64(z.x) + 0.5) * zoneSide, Y: (float64(z.z) + 0.5) * zoneSide}
}

// A field is zones with no wrapping, where an entity's zone comes from its position. Either a grid
// or hand-written sources keep its filters.
type field struct {
	*workload.Game
	spec    workload.Spec
	rng     *rand.Rand
	cameras []zone // by player
	err     error

	grid       *interest.Grid
	viewpoints []*interest.Viewpoint
	sources    map[zone]*filter.Source
}

func newField(spec workload.Spec, byHand bool) (*field, error) {
	game, err := workload.NewGame(workload.Spec{Entities: spec.Entities, Players: spec.Players})
	if err != nil {
		return nil, err
	}
	f := &field{Game: game, spec: spec, rng: rand.New(rand.NewPCG(1, 1))}
	for _, e := range f.Entities { // on multiples of a quarter, which checksums add exactly
		x, z := f.rng.IntN(4*zoneSide*spec.Columns), f.rng.IntN(4*zoneSide*spec.Rows)
		workload.Position.Set(f.World, e, workload.Vec3{X: float32(x) / 4, Z: float32(z) / 4})
	}
	for range f.Players {
		f.cameras = append(f.cameras, zone{f.rng.IntN(spec.Columns), f.rng.IntN(spec.Rows)})
	}
	if byHand {
		f.writeSources()
	} else {
		f.openGrid()
	}
	return f, f.err
}

func (f *field) note(err error) { f.err = errors.Join(f.err, err) }

func (f *field) openGrid() {
	xz := func(p workload.Vec3) (x, z float64) { return float64(p.X), float64(p.Z) }
	f.grid, f.err = interest.New2D(f.Server, f.World, workload.Position, xz, interest.Config{CellSize: zoneSide, OnError: f.note})
	if f.err != nil {
		return
	}
	for _, e := range f.Entities {
		f.note(f.grid.Add(e))
	}
	for i, p := range f.Players {
		v, err := f.grid.Watch(p, interest.Box{X: zoneSide, Y: zoneSide}, f.cameras[i].centre())
		f.note(err)
		f.viewpoints = append(f.viewpoints, v)
	}
}

func (f *field) writeSources() {
	f.sources = map[zone]*filter.Source{}
	for e, p := range workload.Position.All(f.World) {
		f.note(f.Server.SetNetworked(e, f.source(zoneOf(p))))
	}
	for i, at := range f.cameras {
		for n := range 9 {
			f.source(zone{at.x + n%3 - 1, at.z + n/3 - 1}).Add(f.Players[i])
		}
	}
}

func (f *field) source(z zone) *filter.Source {
	s := f.sources[z]
	if s == nil {
		s = f.Server.Filter()
		f.sources[z] = s
	}
	return s
}

// write makes one tick's moves and brings the filters up to date.
func (f *field) write() {
	for range f.spec.Moves {
		e := f.Entities[f.rng.IntN(len(f.Entities))]
		p := workload.Position.Mut(f.World, e)
		from := *p
		p.X += 0.25
		p.Z += 0.5
		if f.grid == nil && zoneOf(*p) != zoneOf(from) {
			f.note(f.Server.SetNetworked(e, f.source(zoneOf(*p))))
		}
	}
	for range f.spec.PlayerSteps {
		i := f.rng.IntN(len(f.Players))
		at := &f.cameras[i]
		at.x++
		if f.grid != nil {
			f.note(f.viewpoints[i].MoveTo(at.centre()))
			continue
		}
		for z := at.z - 1; z <= at.z+1; z++ {
			f.source(zone{at.x - 2, z}).Remove(f.Players[i])
			f.source(zone{at.x + 1, z}).Add(f.Players[i])
		}
	}
	if f.grid != nil {
		f.grid.Update()
	}
}

func (f *field) tick() float64 {
	f.write()
	return f.Collect(func([]byte) {})
}

// views warms the field up, and returns what a real client of each of the first players then holds.
func (f *field) views() (sums [checkedPlayers]workload.Checksum) {
	var worlds [checkedPlayers]*ecs.World
	clients := map[filter.Player]*client.Client{}
	for i := range worlds {
		worlds[i] = ecs.NewWorld()
		f.Server.PausePlayer(f.Players[i]) // so that the new client starts with a full state
		f.note(f.Server.MarkPlayerReady(f.Players[i]))
		clients[f.Players[i]] = client.New(worlds[i], f.Schema, client.Config{})
	}
	for range measure.Warmup {
		f.write()
		for p, buf := range f.Server.CollectUpdates() {
			if c := clients[p]; c != nil {
				f.note(c.Apply(buf))
			}
		}
	}
	for i, w := range worlds {
		sums[i] = workload.Sum(w)
	}
	return sums
}

// An interestRound is one sample of each way to keep the filters.
type interestRound struct{ hand, grid measure.Sample }

func runInterestRound(spec workload.Spec) (r interestRound, err error) {
	var views [2][2][checkedPlayers]workload.Checksum // of each way, before and after the timed ticks
	for i, sample := range [...]*measure.Sample{&r.hand, &r.grid} {
		f, err := newField(spec, sample == &r.hand)
		if err != nil {
			return r, err
		}
		views[i][0] = f.views()
		measure.Heap() // or this sample would pay for collecting the last one's world
		*sample = measure.Run(measure.Ticks, f.tick)
		views[i][1] = f.views()
		if err := errors.Join(f.err, f.Err()); err != nil {
			return r, err
		}
	}
	if views[0] != views[1] {
		return r, fmt.Errorf("clients hold %v under interest, but %v under hand-written sources", views[1], views[0])
	}
	return r, nil
}

func runInterest(_ context.Context, opts options, out *report.Report) error {
	rounds := make([]interestRound, opts.rounds)
	for i := range rounds {
		var err error
		if rounds[i], err = runInterestRound(workload.Zones); err != nil {
			return err
		}
	}
	add := func(name string, of func(interestRound) float64) { out.Figure(name, measure.MedianOf(rounds, of)) }
	add("over_hand_written", func(r interestRound) float64 { return r.grid.Micros / r.hand.Micros })
	add("interest_micros", func(r interestRound) float64 { return r.grid.Micros })
	add("hand_written_micros", func(r interestRound) float64 { return r.hand.Micros })
	add("interest_allocs", func(r interestRound) float64 { return r.grid.Allocs })
	add("hand_written_allocs", func(r interestRound) float64 { return r.hand.Allocs })
	add("interest_bytes", func(r interestRound) float64 { return r.grid.Bytes })
	add("hand_written_bytes", func(r interestRound) float64 { return r.hand.Bytes })
	return nil
}
