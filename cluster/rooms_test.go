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
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Name: "one"})
		room, err := cell.Create(cell.ctx, "dunes", cluster.Meta{"map": "sand"})
		require.NoError(cell, err)
		want := cluster.Listing{Name: "dunes", Meta: cluster.Meta{"map": "sand"}, Capacity: 4, Server: "one", Lease: room.Lease}
		listed, err := cell.Rooms(cell.ctx)
		require.NoError(cell, err)
		require.Equal(cell, []cluster.Listing{want}, listed, "at once")

		cell.join("dunes", "ann")
		want.Players = 1
		want.Meta = cluster.Meta{"round": "2"}
		require.NoError(cell, cell.setMeta("dunes", want.Meta))
		require.Equal(cell, []cluster.Listing{want}, cell.list())
		time.Sleep(time.Minute)
		require.Equal(cell, []cluster.Listing{want}, cell.list(), "three leases later")
		require.ErrorIs(cell, cell.setMeta("dunes", cluster.Meta{"\xff": ""}), facet.ErrMisuse)
	})
}

func TestANameHasOneOwnerAndEachNewOneAHigherLease(t *testing.T) {
	inCell(t, func(cell *testCell) {
		one, two := cell.serve(cluster.ServerConfig{}), cell.serve(cluster.ServerConfig{})
		first, err := one.Open(cell.ctx, "dunes", nil)
		require.NoError(cell, err)
		for _, s := range []*cluster.Server{one, two} {
			_, err = s.Open(cell.ctx, "dunes", nil)
			require.ErrorIs(cell, err, cluster.ErrTaken)
		}
		_, err = cell.Create(cell.ctx, "dunes", nil)
		require.ErrorIs(cell, err, cluster.ErrTaken)
		cell.join("dunes", "ann")

		cell.inRoom("dunes", (*facet.Net).Close)
		require.Empty(cell, cell.list())
		second, err := two.Open(cell.ctx, "dunes", nil)
		require.NoError(cell, err)
		require.Greater(cell, second.Lease, first.Lease)
		require.Equal(cell, []string{"bob"}, cell.join("dunes", "bob").sees(secret))
	})
}

func TestRoomsGoToTheLeastLoadedServerThatHasSpace(t *testing.T) {
	inCell(t, func(cell *testCell) {
		_, err := cell.Create(cell.ctx, "none", nil)
		require.ErrorIs(cell, err, cluster.ErrNoServer)
		cell.serve(cluster.ServerConfig{Name: "busy", MaxRooms: 2})
		cell.create("crowd")
		for range 3 {
			cell.join("crowd", "")
		}
		cell.serve(cluster.ServerConfig{Name: "idle", MaxRooms: 3})
		cell.list()
		var placed []string
		for _, name := range []string{"a", "b", "c", "d"} {
			placed = append(placed, cell.create(name).Server)
		}
		require.Equal(cell, []string{"idle", "idle", "idle", "busy"}, placed)
		_, err = cell.Create(cell.ctx, "e", nil)
		require.ErrorIs(cell, err, cluster.ErrNoServer)
	})
}

func TestARoomThatFailsToOpenFreesItsName(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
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
			return cell.open(ctx, room)
		}})
		for how, want := range map[string]string{"error": "no such map", "panic": "bad map", "nothing": "no Net", "offline": "Dedicated"} {
			_, err := cell.Create(cell.ctx, "dunes", cluster.Meta{"how": how})
			require.ErrorContains(cell, err, want)
		}
		cell.create("dunes")
	})
}

func TestAPlayerWaitsForARoomThatIsStillOpening(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
			time.Sleep(4 * time.Second)
			return cell.open(ctx, room)
		}})
		cell.running.Go(func() { cell.create("dunes") })
		require.Empty(cell, cell.list())
		require.Equal(cell, []string{"dunes"}, cell.join("dunes", "ann").sees(label))
	})
}

func TestAPanicInARoomEndsItAlone(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		cell.create("bad")
		cell.create("good")
		ann, bob := cell.join("bad", "ann"), cell.join("good", "bob")
		cell.inRoom("bad", func(*facet.Net) { panic("in a test") })
		require.ErrorIs(cell, next(cell, ann.gone), facet.Internal)
		require.Len(cell, cell.list(), 1)
		require.Equal(cell, []string{"good"}, bob.sees(label))
	})
}

func TestDrainWaitsForTheLastPlayerAndTakesNothingNew(t *testing.T) {
	inCell(t, func(cell *testCell) {
		old := cell.serve(cluster.ServerConfig{Name: "old"})
		cell.create("empty")
		room, err := cell.JoinOrCreate(cell.ctx, cluster.Rule{Pool: "duel"})
		require.NoError(cell, err)
		ann := cell.join(room.Name, "ann")
		cell.serve(cluster.ServerConfig{Name: "new"})

		soon, cancel := context.WithTimeout(cell.ctx, time.Second)
		defer cancel()
		require.ErrorIs(cell, old.Drain(soon), context.DeadlineExceeded)
		require.ErrorIs(cell, cell.refusal(room.Name), facet.Draining)
		for _, name := range []string{"a", "b", "c", "d"} {
			require.Equal(cell, "new", cell.create(name).Server)
		}
		other, err := cell.JoinOrCreate(cell.ctx, cluster.Rule{Pool: "duel"})
		require.NoError(cell, err)
		require.Equal(cell, "new", other.Server)
		require.Equal(cell, []string{room.Name}, ann.sees(label))

		on(cell, ann.Net, (*facet.Net).Disconnect)
		require.NoError(cell, old.Drain(cell.ctx))
		for _, room := range cell.list() {
			require.Equal(cell, "new", room.Server)
		}
	})
}

func TestBadRoomsAndSettingsAreRefusedByName(t *testing.T) {
	inCell(t, func(cell *testCell) {
		errOf := func(_ cluster.Listing, err error) error { return err }
		_, noOpen := cell.Serve(cell.ctx, cluster.ServerConfig{})
		_, noListener := cell.Gateway()
		for want, err := range map[string]error{
			"no Open":     noOpen,
			"no listener": noListener,
			"128 bytes":   errOf(cell.Create(cell.ctx, strings.Repeat("x", 129), nil)),
			"not UTF-8":   errOf(cell.Create(cell.ctx, "\xff", nil)),
			"4096 bytes":  errOf(cell.Create(cell.ctx, "a", cluster.Meta{"k": strings.Repeat("x", 4096)})),
			"is empty":    errOf(cell.JoinOrCreate(cell.ctx, cluster.Rule{})),
			"100 bytes":   errOf(cell.JoinOrCreate(cell.ctx, cluster.Rule{Pool: strings.Repeat("x", 101)})),
		} {
			require.ErrorIs(cell, err, facet.ErrMisuse)
			require.ErrorContains(cell, err, want)
		}
	})
}

func TestAClosedClusterSaysSo(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		cell.create("dunes")
		ann := cell.join("dunes", "ann")
		require.NoError(cell, cell.Ping(cell.ctx))
		cell.Close()
		require.ErrorIs(cell, next(cell, ann.gone), facet.Shutdown)
		require.ErrorIs(cell, cell.Ping(cell.ctx), cluster.ErrUnavailable)
		_, err := cell.Rooms(cell.ctx)
		require.ErrorIs(cell, err, cluster.ErrUnavailable)
		_, err = cell.Serve(cell.ctx, cluster.ServerConfig{Open: cell.open})
		require.ErrorIs(cell, err, facet.ErrClosed)
	})
}

func TestAGamesOwnTestCanMakeARoom(t *testing.T) {
	room := &cluster.Room{Listing: cluster.Listing{Name: "dunes"}}
	require.NoError(t, room.SetMeta(cluster.Meta{"map": "sand"}))
	require.ErrorIs(t, room.SetMeta(cluster.Meta{"\xff": ""}), facet.ErrMisuse)
}
