package main

import (
	"context"
	"fmt"
	"math"

	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// A view is a rule for which points of a recording a client sees.
type view struct {
	name, figure string
	sees         func(tracks.Frame, tracks.Point) bool
}

var wholeView = view{"all", "bytes_per_row", func(tracks.Frame, tracks.Point) bool { return true }}

// viewsOf returns views that scale with the recording, whatever its units.
func viewsOf(recording *tracks.Recording) []view {
	var xs, distances []float64
	for _, frame := range recording.Frames {
		for _, p := range frame.Points {
			xs = append(xs, p.X)
			distances = append(distances, fromLeader(frame, p))
		}
	}
	middle, radius := measure.Median(xs), measure.Median(distances)
	return []view{
		wholeView,
		{"team", "team_bytes_per_row", func(_ tracks.Frame, p tracks.Point) bool { return p.Player%2 == 0 }},
		{"half", "half_bytes_per_row", func(_ tracks.Frame, p tracks.Point) bool { return p.X <= middle }},
		{"near", "near_bytes_per_row", func(f tracks.Frame, p tracks.Point) bool { return fromLeader(f, p) <= radius }},
	}
}

// fromLeader returns the distance to p from the first player of its frame.
func fromLeader(frame tracks.Frame, p tracks.Point) float64 {
	return math.Hypot(p.X-frame.Points[0].X, p.Y-frame.Points[0].Y)
}

// A viewer is a client with both ends of its connection.
type viewer struct {
	view
	player               filter.Player
	serverEnd, clientEnd transport.Conn
	world                *ecs.World
	client               *client.Client
	rows, bytes          int // seen and received so far
}

// join adds a ready player to srv, with a client and no connection.
func join(srv *server.Server, shared *schema.Schema, view view) (*viewer, error) {
	v := &viewer{view: view, player: srv.AddPlayer(), world: ecs.NewWorld()}
	v.client = client.New(v.world, shared, client.Config{})
	return v, srv.MarkPlayerReady(v.player)
}

// connect joins a new client to srv through listener.
func connect(ctx context.Context, listener *quictransport.Listener, srv *server.Server, view view) (*viewer, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	v, err := join(srv, motionSchema, view)
	if err != nil {
		return nil, err
	}
	v.clientEnd, err = quictransport.Dial(ctx, listener.Addr().String(), quictransport.Config{Fingerprint: listener.Fingerprint()})
	if err != nil {
		return nil, err
	}
	if v.serverEnd, err = listener.Accept(ctx); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *viewer) close() { _ = v.clientEnd.Close(0, "the replay is over") }

// carry sends one update from the server, and applies it when it arrives.
func (v *viewer) carry(ctx context.Context, buf []byte) error {
	if err := v.serverEnd.Send(buf); err != nil {
		return err
	}
	msg, err := v.clientEnd.Receive(ctx)
	if err != nil {
		return err
	}
	v.bytes += len(msg.Data)
	return v.client.ApplyUpdates(msg.Data)
}

// check fails unless the client holds exactly the points of frame that it should see,
// each where at wants it.
func (v *viewer) check(frame tracks.Frame, at func(*ecs.World, ecs.Entity, tracks.Point) error) error {
	held := map[int]ecs.Entity{}
	for e, player := range track.All(v.world) {
		held[int(player)] = e
	}
	visible := 0
	for _, p := range frame.Points {
		if !v.sees(frame, p) {
			continue
		}
		visible++
		e, ok := held[p.Player]
		if !ok {
			return fmt.Errorf("the client lacks track %d", p.Player)
		}
		if err := at(v.world, e, p); err != nil {
			return err
		}
	}
	if v.world.Len() != visible {
		return fmt.Errorf("the client holds %d entities, but should see %d", v.world.Len(), visible)
	}
	v.rows += visible
	return nil
}
