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
	inLab(t, func(l *lab) {
		old := l.serve(cluster.ServerConfig{})
		duel := l.seat(cluster.Rule{Pool: "duel"})
		l.seat(cluster.Rule{Pool: "unused"})
		drained := make(chan error, 1)
		go func() { drained <- old.Drain(l.ctx) }()
		time.Sleep(2 * time.Second)
		_, err := l.JoinOrCreate(l.ctx, cluster.Rule{Pool: "duel"})
		require.ErrorIs(l, err, cluster.ErrNoServer)

		ann := l.join(duel, "ann")
		require.ErrorIs(l, l.refusal(duel), facet.Draining)
		on(l, ann.Net, (*facet.Net).Disconnect)
		require.NoError(l, next(l, drained))
	})
}

func TestAnotherServerTakesOverAMatchThatCloseCutShort(t *testing.T) {
	inLab(t, func(l *lab) {
		var returned atomic.Bool
		old := l.serve(cluster.ServerConfig{Match: func(ctx context.Context, _ facet.Applicant) (cluster.Rule, error) {
			<-ctx.Done()
			time.Sleep(time.Second)
			returned.Store(true)
			return cluster.Rule{}, ctx.Err()
		}})
		l.running.Go(func() {
			time.Sleep(time.Second)
			l.serve(cluster.ServerConfig{Match: duels})
			old.Close()
			assert.True(l, returned.Load(), "Close waits for Match")
		})
		require.Equal(l, []string{"duel-1"}, l.join("", "ann").sees(label))
	})
}

func TestAnotherServerTakesOverARoomThatCloseCutShort(t *testing.T) {
	for name, heeds := range map[string]bool{"Open fails": true, "Open finishes": false} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				_, err := l.serve(cluster.ServerConfig{Name: "new"}).Open(l.ctx, "load", nil)
				require.NoError(l, err)
				old := l.serve(cluster.ServerConfig{Name: "old", Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
					<-ctx.Done()
					if heeds {
						return nil, ctx.Err()
					}
					return l.open(ctx, room)
				}})
				time.AfterFunc(time.Second, old.Close)
				require.Equal(l, "new", l.create("dunes").Server)
			})
		})
	}
}

func TestACallerThatRunsOutOfTimeIsNotToldThatServersAreFull(t *testing.T) {
	inLab(t, func(l *lab) {
		require.NoError(l, l.serve(cluster.ServerConfig{}).SwallowPings())
		soon, cancel := context.WithTimeout(l.ctx, 500*time.Millisecond)
		defer cancel()
		_, err := l.Create(soon, "dunes", nil)
		require.ErrorIs(l, err, cluster.ErrUnavailable)
		require.NotErrorIs(l, err, cluster.ErrNoServer)
	})
}

func TestAFrozenServerCostsNoClientItsMatch(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Match: duels})
		var swallowed atomic.Int32
		require.NoError(l, l.SwallowMatches(func() { swallowed.Add(1) }))
		for swallowed.Load() < 3 {
			on(l, l.join("", "ann").Net, (*facet.Net).Disconnect)
		}
	})
}

func TestASecondCloseWaitsForTheFirst(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		closing := make(chan struct{})
		l.inRoom("dunes", func(n *facet.Net) {
			n.OnLeave(func(*facet.Player, *facet.Error) {
				close(closing)
				time.Sleep(time.Second)
			})
		})
		l.join("dunes", "ann")
		go l.Close()
		<-closing
		l.Close()
		require.ErrorIs(l, l.Ping(l.ctx), cluster.ErrUnavailable)
	})
}

func TestACellGoesOnAfterJetStreamHasLostItsStore(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		before := l.create("dunes")
		ann := l.join("dunes", "ann")
		require.NoError(l, l.LoseDirectory(l.ctx))
		require.ErrorIs(l, next(l, ann.gone), facet.RoomLost)
		require.Empty(l, l.list())
		require.ErrorIs(l, errors.Join(l.takeErrors()...), cluster.ErrLeaseLost)

		require.Greater(l, l.create("dunes").Lease, before.Lease)
		require.Equal(l, []string{"dunes"}, l.join("dunes", "bob").sees(label))
	})
}
