package cluster_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
)

func duels(context.Context, facet.Applicant) (cluster.Rule, error) {
	return cluster.Rule{Pool: "duel"}, nil
}

func TestDrainLetsInThoseWhoHoldSeats(t *testing.T) {
	inCell(t, func(cell *testCell) {
		old := cell.serve(cluster.ServerConfig{})
		duel := cell.seat(cluster.Rule{Pool: "duel"})
		cell.seat(cluster.Rule{Pool: "unused"})
		drained := make(chan error, 1)
		go func() { drained <- old.Drain(cell.ctx) }()
		time.Sleep(2 * time.Second)
		_, err := cell.JoinOrCreate(cell.ctx, cluster.Rule{Pool: "duel"})
		require.ErrorIs(cell, err, cluster.ErrNoServer)

		ann := cell.join(duel, "ann")
		require.ErrorIs(cell, cell.refusal(duel), facet.Draining)
		on(cell, ann.Net, (*facet.Net).Disconnect)
		require.NoError(cell, next(cell, drained))
	})
}

func TestAnotherServerTakesOverAMatchThatCloseCutShort(t *testing.T) {
	inCell(t, func(cell *testCell) {
		var returned atomic.Bool
		old := cell.serve(cluster.ServerConfig{Match: func(ctx context.Context, _ facet.Applicant) (cluster.Rule, error) {
			<-ctx.Done()
			time.Sleep(time.Second)
			returned.Store(true)
			return cluster.Rule{}, ctx.Err()
		}})
		cell.running.Go(func() {
			time.Sleep(time.Second)
			cell.serve(cluster.ServerConfig{Match: duels})
			old.Close()
			assert.True(cell, returned.Load(), "Close waits for Match")
		})
		require.Equal(cell, []string{"duel-1"}, cell.join("", "ann").sees(label))
	})
}

func TestAnotherServerTakesOverARoomThatCloseCutShort(t *testing.T) {
	for name, heeds := range map[string]bool{"Open fails": true, "Open finishes": false} {
		t.Run(name, func(t *testing.T) {
			inCell(t, func(cell *testCell) {
				_, err := cell.serve(cluster.ServerConfig{Name: "new"}).Open(cell.ctx, "load", nil)
				require.NoError(cell, err)
				old := cell.serve(cluster.ServerConfig{Name: "old", Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
					<-ctx.Done()
					if heeds {
						return nil, ctx.Err()
					}
					return cell.open(ctx, room)
				}})
				time.AfterFunc(time.Second, old.Close)
				require.Equal(cell, "new", cell.create("dunes").Server)
			})
		})
	}
}

func TestACallerThatRunsOutOfTimeIsNotToldThatServersAreFull(t *testing.T) {
	inCell(t, func(cell *testCell) {
		require.NoError(cell, cell.serve(cluster.ServerConfig{}).SwallowPings())
		soon, cancel := context.WithTimeout(cell.ctx, 500*time.Millisecond)
		defer cancel()
		_, err := cell.Create(soon, "dunes", nil)
		require.ErrorIs(cell, err, cluster.ErrUnavailable)
		require.NotErrorIs(cell, err, cluster.ErrNoServer)
	})
}

func TestAFrozenServerCostsNoClientItsMatch(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Match: duels})
		var swallowed atomic.Int32
		require.NoError(cell, cell.SwallowMatches(func() { swallowed.Add(1) }))
		for swallowed.Load() < 3 {
			on(cell, cell.join("", "ann").Net, (*facet.Net).Disconnect)
		}
	})
}

func TestASecondCloseWaitsForTheFirst(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		cell.create("dunes")
		closing := make(chan struct{})
		cell.inRoom("dunes", func(n *facet.Net) {
			n.OnLeave(func(*facet.Player, *facet.Error) {
				close(closing)
				time.Sleep(time.Second)
			})
		})
		cell.join("dunes", "ann")
		go cell.Close()
		<-closing
		cell.Close()
		require.ErrorIs(cell, cell.Ping(cell.ctx), cluster.ErrUnavailable)
	})
}

func TestACellGoesOnAfterJetStreamHasLostItsStore(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		before := cell.create("dunes")
		ann := cell.join("dunes", "ann")
		require.NoError(cell, cell.LoseDirectory(cell.ctx))
		require.ErrorIs(cell, next(cell, ann.gone), facet.RoomLost)
		require.Empty(cell, cell.list())
		require.ErrorIs(cell, errors.Join(cell.takeErrors()...), cluster.ErrLeaseLost)

		require.Greater(cell, cell.create("dunes").Lease, before.Lease)
		require.Equal(cell, []string{"dunes"}, cell.join("dunes", "bob").sees(label))
	})
}
