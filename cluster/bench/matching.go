package main

import (
	"context"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

const (
	pool          = "match"
	seatsPerRoom  = 8
	roomsPerRound = 4
)

// matching times JoinOrCreate, one call after another, in a cell that grows through these numbers
// of rooms. NATS is embedded, so the times hold no network and no replication.
type matching []int

func (m matching) run(ctx context.Context, _ string, rounds int, out *report.Report) error {
	c, err := cluster.Connect(ctx, cluster.Config{})
	if err != nil {
		return err
	}
	defer c.Close()
	server, err := c.Serve(ctx, cluster.ServerConfig{
		MaxRooms: m[len(m)-1] + rounds*roomsPerRound, KeepEmpty: time.Hour,
		Open: func(context.Context, *cluster.Room) (*facet.Net, error) {
			return facet.New(nil, facet.Config{Dedicated: true, MaxPlayers: seatsPerRoom, TickRate: 1})
		},
	})
	if err != nil {
		return err
	}
	open := 0
	for _, size := range m {
		// These have the pool's names and offer it no seat, like matches that are full.
		for ; open < size; open++ {
			if _, err := server.Open(ctx, fmt.Sprintf("%s-%d", pool, open+1), nil); err != nil {
				return err
			}
		}
		// The Meta keeps out the rooms of an earlier size, whose seats have lapsed.
		rule := cluster.Rule{Pool: pool, Meta: cluster.Meta{"among": fmt.Sprint(size)}}
		seats, creations, err := fill(ctx, c, rule, rounds*roomsPerRound)
		if err != nil {
			return err
		}
		open += len(creations)
		out.Value(fmt.Sprint("seat_ms_among_", size), measure.PercentileMillis(seats, 50))
		out.Value(fmt.Sprint("create_ms_among_", size), measure.PercentileMillis(creations, 50))
	}
	return nil
}

// fill takes as many seats as some rooms have, and returns the times of the calls that found a room
// and of those that made one.
func fill(ctx context.Context, c *cluster.Cluster, rule cluster.Rule, rooms int) (seats, creations []time.Duration, err error) {
	seen := map[string]bool{}
	for range rooms * seatsPerRoom {
		began := time.Now()
		room, err := c.JoinOrCreate(ctx, rule)
		switch took := time.Since(began); {
		case err != nil:
			return nil, nil, err
		case seen[room.Name]:
			seats = append(seats, took)
		default:
			seen[room.Name] = true
			creations = append(creations, took)
		}
	}
	return seats, creations, nil
}
