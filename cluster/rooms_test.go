package cluster_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
)

func TestListingsFollowPlayersAndMeta(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Name: "one"})
		room, err := l.Create(l.ctx, "dunes", cluster.Meta{"map": "sand"})
		require.NoError(l, err)
		want := cluster.Listing{Name: "dunes", Meta: cluster.Meta{"map": "sand"}, Capacity: 4, Server: "one", Lease: room.Lease}
		listed, err := l.Rooms(l.ctx)
		require.NoError(l, err)
		require.Equal(l, []cluster.Listing{want}, listed, "at once")

		l.join("dunes", "ann")
		want.Players = 1
		want.Meta = cluster.Meta{"round": "2"}
		require.NoError(l, l.setMeta("dunes", want.Meta))
		require.Equal(l, []cluster.Listing{want}, l.list())
		time.Sleep(time.Minute)
		require.Equal(l, []cluster.Listing{want}, l.list(), "three leases later")
		require.ErrorIs(l, l.setMeta("dunes", cluster.Meta{"\xff": ""}), facet.ErrMisuse)
	})
}

func TestANameHasOneOwnerAndEachNewOneAHigherLease(t *testing.T) {
	inLab(t, func(l *lab) {
		one, two := l.serve(cluster.ServerConfig{}), l.serve(cluster.ServerConfig{})
		first, err := one.Open(l.ctx, "dunes", nil)
		require.NoError(l, err)
		for _, s := range []*cluster.Server{one, two} {
			_, err = s.Open(l.ctx, "dunes", nil)
			require.ErrorIs(l, err, cluster.ErrTaken)
		}
		_, err = l.Create(l.ctx, "dunes", nil)
		require.ErrorIs(l, err, cluster.ErrTaken)
		l.join("dunes", "ann")

		l.inRoom("dunes", (*facet.Net).Close)
		require.Empty(l, l.list())
		second, err := two.Open(l.ctx, "dunes", nil)
		require.NoError(l, err)
		require.Greater(l, second.Lease, first.Lease)
		require.Equal(l, []string{"bob"}, l.join("dunes", "bob").sees(secret))
	})
}

func TestRoomsGoToTheLeastLoadedServerThatHasSpace(t *testing.T) {
	inLab(t, func(l *lab) {
		_, err := l.Create(l.ctx, "none", nil)
		require.ErrorIs(l, err, cluster.ErrNoServer)
		l.serve(cluster.ServerConfig{Name: "busy", MaxRooms: 2})
		l.create("crowd")
		for range 3 {
			l.join("crowd", "")
		}
		l.serve(cluster.ServerConfig{Name: "idle", MaxRooms: 3})
		l.list()
		var placed []string
		for _, name := range []string{"a", "b", "c", "d"} {
			placed = append(placed, l.create(name).Server)
		}
		require.Equal(l, []string{"idle", "idle", "idle", "busy"}, placed)
		_, err = l.Create(l.ctx, "e", nil)
		require.ErrorIs(l, err, cluster.ErrNoServer)
	})
}

func TestARoomThatFailsToOpenFreesItsName(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
			switch room.Meta["how"] {
			case "error":
				return nil, errors.New("no such map")
			case "panic":
				panic("bad map")
			case "nothing":
				return nil, nil
			case "offline":
				return facet.New(rules, facet.Config{})
			}
			return l.open(ctx, room)
		}})
		for how, want := range map[string]string{"error": "no such map", "panic": "bad map", "nothing": "no Net", "offline": "Dedicated"} {
			_, err := l.Create(l.ctx, "dunes", cluster.Meta{"how": how})
			require.ErrorContains(l, err, want)
		}
		l.create("dunes")
	})
}

func TestAPlayerWaitsForARoomThatIsStillOpening(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
			time.Sleep(4 * time.Second)
			return l.open(ctx, room)
		}})
		l.running.Go(func() { l.create("dunes") })
		require.Empty(l, l.list())
		require.Equal(l, []string{"dunes"}, l.join("dunes", "ann").sees(label))
	})
}

func TestAPanicInARoomEndsItAlone(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("bad")
		l.create("good")
		ann, bob := l.join("bad", "ann"), l.join("good", "bob")
		l.inRoom("bad", func(*facet.Net) { panic("in a test") })
		require.ErrorIs(l, next(l, ann.gone), facet.Internal)
		require.Len(l, l.list(), 1)
		require.Equal(l, []string{"good"}, bob.sees(label))
	})
}

func TestDrainWaitsForTheLastPlayerAndTakesNothingNew(t *testing.T) {
	inLab(t, func(l *lab) {
		old := l.serve(cluster.ServerConfig{Name: "old"})
		l.create("empty")
		room, err := l.JoinOrCreate(l.ctx, cluster.Rule{Pool: "duel"})
		require.NoError(l, err)
		ann := l.join(room.Name, "ann")
		l.serve(cluster.ServerConfig{Name: "new"})

		soon, cancel := context.WithTimeout(l.ctx, time.Second)
		defer cancel()
		require.ErrorIs(l, old.Drain(soon), context.DeadlineExceeded)
		require.ErrorIs(l, l.refusal(room.Name), facet.Draining)
		for _, name := range []string{"a", "b", "c", "d"} {
			require.Equal(l, "new", l.create(name).Server)
		}
		other, err := l.JoinOrCreate(l.ctx, cluster.Rule{Pool: "duel"})
		require.NoError(l, err)
		require.Equal(l, "new", other.Server)
		require.Equal(l, []string{room.Name}, ann.sees(label))

		on(l, ann.Net, (*facet.Net).Disconnect)
		require.NoError(l, old.Drain(l.ctx))
		for _, room := range l.list() {
			require.Equal(l, "new", room.Server)
		}
	})
}

func TestBadRoomsAndSettingsAreRefusedByName(t *testing.T) {
	inLab(t, func(l *lab) {
		errOf := func(_ cluster.Listing, err error) error { return err }
		_, noOpen := l.Serve(l.ctx, cluster.ServerConfig{})
		_, noListener := l.Gateway()
		for want, err := range map[string]error{
			"no Open":     noOpen,
			"no listener": noListener,
			"128 bytes":   errOf(l.Create(l.ctx, strings.Repeat("x", 129), nil)),
			"not UTF-8":   errOf(l.Create(l.ctx, "\xff", nil)),
			"4096 bytes":  errOf(l.Create(l.ctx, "a", cluster.Meta{"k": strings.Repeat("x", 4096)})),
			"is empty":    errOf(l.JoinOrCreate(l.ctx, cluster.Rule{})),
			"100 bytes":   errOf(l.JoinOrCreate(l.ctx, cluster.Rule{Pool: strings.Repeat("x", 101)})),
		} {
			require.ErrorIs(l, err, facet.ErrMisuse)
			require.ErrorContains(l, err, want)
		}
	})
}

func TestAClosedClusterSaysSo(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		ann := l.join("dunes", "ann")
		require.NoError(l, l.Ping(l.ctx))
		l.Close()
		require.ErrorIs(l, next(l, ann.gone), facet.Shutdown)
		require.ErrorIs(l, l.Ping(l.ctx), cluster.ErrUnavailable)
		_, err := l.Rooms(l.ctx)
		require.ErrorIs(l, err, cluster.ErrUnavailable)
		_, err = l.Serve(l.ctx, cluster.ServerConfig{Open: l.open})
		require.ErrorIs(l, err, facet.ErrClosed)
	})
}

func TestAGamesOwnTestCanMakeARoom(t *testing.T) {
	room := &cluster.Room{Listing: cluster.Listing{Name: "dunes"}}
	require.NoError(t, room.SetMeta(cluster.Meta{"map": "sand"}))
	require.ErrorIs(t, room.SetMeta(cluster.Meta{"\xff": ""}), facet.ErrMisuse)
}
