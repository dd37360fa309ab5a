package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// stepTimeout bounds connecting, and the delivery of each frame.
const stepTimeout = 10 * time.Second

type vec2 struct{ X, Y float32 }

var (
	place        = ecs.NewComponent[vec2]("place")
	track        = ecs.NewComponent[uint32]("track") // an index into the recording's players
	motionSchema = schema.Must(schema.Share(place, schema.Reliable), schema.Share(track, schema.Once))
)

func placeOf(p tracks.Point) vec2 { return vec2{float32(p.X), float32(p.Y)} }

// atPlace fails unless e is exactly at p, as float32.
func atPlace(w *ecs.World, e ecs.Entity, p tracks.Point) error {
	if got, ok := place.Get(w, e); !ok || got != placeOf(p) {
		return fmt.Errorf("the client has track %d at %v, but it is at %v", p.Player, got, placeOf(p))
	}
	return nil
}

// A replay is a server whose world follows a recording.
type replay struct {
	world   *ecs.World
	server  *server.Server
	viewers []*viewer      // with none, entities have no filter
	actors  map[int]*actor // by track
	put     func(*ecs.World, ecs.Entity, tracks.Point)
	err     error // what the server reported
}

// An actor is the entity of a track that is in the current frame.
type actor struct {
	entity ecs.Entity
	seenBy *filter.Source
	frame  int64 // the last that it was in
}

// newReplay returns a replay in which put writes an entity's position.
func newReplay(shared *schema.Schema, put func(*ecs.World, ecs.Entity, tracks.Point)) *replay {
	r := &replay{world: ecs.NewWorld(), actors: map[int]*actor{}, put: put}
	r.server = server.New(r.world, shared, server.Config{OnError: r.note})
	return r
}

func runMotion(ctx context.Context, opts options, out *report.Report) error {
	recording, err := tracks.ReadFile(opts.file)
	if err != nil {
		return err
	}
	listener, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()

	r := newReplay(motionSchema, func(w *ecs.World, e ecs.Entity, p tracks.Point) { ecs.SetIfChanged(w, e, place, placeOf(p)) })
	for _, view := range viewsOf(recording) {
		v, err := connect(ctx, listener, r.server, view)
		if err != nil {
			return fmt.Errorf("connecting view %s: %w", view.name, err)
		}
		defer v.close()
		r.viewers = append(r.viewers, v)
	}
	for _, frame := range recording.Frames {
		r.stage(frame)
		if err := r.deliver(ctx, frame); err != nil {
			return fmt.Errorf("frame %d: %w", frame.Number, err)
		}
	}
	r.tabulate(recording, out)
	return nil
}

func (r *replay) note(err error) { r.err = errors.Join(r.err, err) }

// stage makes the world and the filters those of a frame.
func (r *replay) stage(frame tracks.Frame) {
	for _, point := range frame.Points {
		a := r.actors[point.Player]
		if a == nil {
			a = &actor{entity: r.world.Spawn(), seenBy: r.server.Filter()}
			r.actors[point.Player] = a
			track.Set(r.world, a.entity, uint32(point.Player))
			var seenBy filter.Input
			if len(r.viewers) > 0 {
				seenBy = a.seenBy
			}
			r.note(r.server.SetNetworked(a.entity, seenBy))
		}
		a.frame = frame.Number
		r.put(r.world, a.entity, point)
		for _, v := range r.viewers {
			if v.sees(frame, point) {
				a.seenBy.Add(v.player)
			} else {
				a.seenBy.Remove(v.player)
			}
		}
	}
	// In a fixed order, since it decides which entity indices are reused and so the bytes.
	for _, player := range slices.Sorted(maps.Keys(r.actors)) {
		if a := r.actors[player]; a.frame != frame.Number {
			r.world.Delete(a.entity)
			delete(r.actors, player)
		}
	}
}

// deliver carries each viewer's update across, and checks every viewer against the frame.
func (r *replay) deliver(ctx context.Context, frame tracks.Frame) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	for player, buf := range r.server.CollectUpdates() {
		v := r.viewers[slices.IndexFunc(r.viewers, func(v *viewer) bool { return v.player == player })]
		if err := v.carry(ctx, buf); err != nil {
			return fmt.Errorf("view %s: %w", v.name, err)
		}
	}
	for _, v := range r.viewers {
		if err := v.check(frame, atPlace); err != nil {
			return fmt.Errorf("view %s: %w", v.name, err)
		}
	}
	return r.err
}

func (r *replay) tabulate(recording *tracks.Recording, out *report.Report) {
	out.Figure("rows", float64(recording.Rows))
	out.Figure("frames", float64(len(recording.Frames)))
	out.Figure("players", float64(len(recording.Players)))
	out.Line("%d rows, %d frames, %d players, over QUIC on loopback. Every client matched in every frame.\n",
		recording.Rows, len(recording.Frames), len(recording.Players))
	out.Line("view\trows seen\tbytes\tbytes per row")
	for _, v := range r.viewers {
		perRow := "-"
		if v.rows > 0 {
			value := float64(v.bytes) / float64(v.rows)
			out.Figure(v.figure, value)
			perRow = fmt.Sprintf("%.2f", value)
		}
		out.Line("%s\t%d\t%d\t%s", v.name, v.rows, v.bytes, perRow)
	}
}
