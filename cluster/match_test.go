package cluster_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
)

func (l *lab) seat(rule cluster.Rule) string {
	l.Helper()
	room, err := l.JoinOrCreate(l.ctx, rule)
	require.NoError(l, err)
	return room.Name
}

func TestACrowdFillsOneRoomAfterAnother(t *testing.T) {
	inLab(t, func(l *lab) {
		for range 3 {
			l.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
				return cluster.Rule{Pool: "duel"}, nil
			}})
		}
		var crowd sync.WaitGroup
		for range 34 {
			crowd.Go(func() {
				p, err := l.try(l.door.Dial, facet.Join{})
				if assert.NoError(l, err) {
					room := p.sees(label)[0]
					on(l, p.Net, func(n *facet.Net) { assert.Equal(l, room, n.Room()) })
				}
			})
		}
		crowd.Wait()
		var players []int
		byServer := map[string]int{}
		for _, room := range l.list() {
			require.Zero(l, room.Seats)
			players = append(players, room.Players)
			byServer[room.Server]++
		}
		require.Equal(l, []int{4, 4, 4, 4, 4, 4, 4, 4, 2}, players)
		require.Len(l, byServer, 3)
	})
}

func TestARuleChoosesAmongItsOwnPool(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("duel-1") // a private room
		sand, ice := cluster.Rule{Pool: "duel", Meta: cluster.Meta{"map": "sand"}}, cluster.Rule{Pool: "duel", Meta: cluster.Meta{"map": "ice"}}
		require.Equal(l, []string{"duel-2", "duel-3", "duel-3"}, []string{l.seat(sand), l.seat(ice), l.seat(ice)})
		require.Equal(l, "duel-3", l.seat(cluster.Rule{Pool: "duel"}), "the fullest")
		require.Equal(l, "race-1", l.seat(cluster.Rule{Pool: "race", Meta: sand.Meta}))

		sand.Fits = func(room cluster.Listing) bool { return room.Meta["map"] == "sand" && room.Meta["started"] == "" }
		require.Equal(l, "duel-2", l.seat(sand))
		require.NoError(l, l.setMeta("duel-2", cluster.Meta{"map": "sand", "started": "yes"}))
		require.Equal(l, "duel-4", l.seat(sand), "though the directory has not heard yet")
	})
}

func TestARoomWhoseMetaHasJustChangedIsStillUsedIfItFits(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		rule := cluster.Rule{Pool: "duel"}
		for _, score := range []string{"1", "2", "3"} {
			require.Equal(l, "duel-1", l.seat(rule))
			require.NoError(l, l.setMeta("duel-1", cluster.Meta{"score": score}))
		}
	})
}

func TestUnusedSeatsExpireAndAnEmptyPoolRoomCloses(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{KeepEmpty: 5 * time.Second})
		l.create("fixed")
		l.seat(cluster.Rule{Pool: "duel"})
		l.join(l.seat(cluster.Rule{Pool: "race"}), "ann")
		require.Equal(l, 1, l.list()[0].Seats)
		time.Sleep(11 * time.Second)
		require.Equal(l, "duel-1", l.list()[0].Name)
		require.Zero(l, l.list()[0].Seats)
		time.Sleep(4 * time.Second)
		rooms := l.list()
		require.Len(l, rooms, 2)
		require.Equal(l, []string{"fixed", "race-1"}, []string{rooms[0].Name, rooms[1].Name})
	})
}

func TestOnlyMatchsDeliberateWordsReachTheClient(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{MaxRooms: 1, Match: func(_ context.Context, a facet.Applicant) (cluster.Rule, error) {
			switch a.Room {
			case "refuse":
				return cluster.Rule{}, facet.Refuse("log in first")
			case "fail":
				return cluster.Rule{}, errors.New("the database's password is wrong")
			case "panic":
				panic("the database's password is wrong")
			case "duel", "race":
				return cluster.Rule{Pool: a.Room}, nil
			}
			return cluster.Rule{}, cluster.ErrNoRoom
		}})
		require.EqualError(l, l.refusal("refuse"), `refused: "log in first"`)
		require.ErrorIs(l, l.refusal("other"), facet.NoSuchRoom)
		require.Empty(l, l.takeErrors())
		for _, room := range []string{"fail", "panic"} {
			require.EqualError(l, l.refusal(room), "internal error")
			require.ErrorContains(l, errors.Join(l.takeErrors()...), "password")
		}
		l.join("duel", "ann")
		require.ErrorIs(l, l.refusal("race"), facet.Full)
	})
}

func TestASlowRoomHoldsUpNoOtherPool(t *testing.T) {
	inLab(t, func(l *lab) {
		slowOpened := make(chan struct{})
		l.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
			if room.Pool == "slow" {
				time.Sleep(10 * time.Second)
				close(slowOpened)
			}
			return l.open(ctx, room)
		}})
		l.running.Go(func() { l.seat(cluster.Rule{Pool: "slow"}) })
		time.Sleep(time.Second)
		l.seat(cluster.Rule{Pool: "quick"})
		select {
		case <-slowOpened:
			require.Fail(l, "it waited for the other pool")
		default:
			l.running.Wait()
		}
		require.Zero(l, l.PoolsWithLocks())
	})
}

func TestAnErrorOfOpenIsNeverTakenForTheClusters(t *testing.T) {
	for _, cause := range []error{cluster.ErrTaken, cluster.ErrNoRoom, cluster.ErrNoServer, facet.Refuse("the database's password is wrong")} {
		inLab(t, func(l *lab) {
			var calls atomic.Int32
			l.serve(cluster.ServerConfig{Match: duels, Open: func(context.Context, *cluster.Room) (*facet.Net, error) {
				calls.Add(1)
				time.Sleep(time.Second)
				return nil, cause
			}})
			require.EqualError(l, l.refusal(""), "internal error")
			require.ErrorContains(l, errors.Join(l.takeErrors()...), cause.Error())
			require.EqualValues(l, 1, calls.Load())
		})
	}
}

func TestEveryInternalErrorOfMatchIsReported(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
			return cluster.Rule{}, cluster.ErrTaken
		}})
		require.EqualError(l, l.refusal(""), "internal error")
		require.ErrorIs(l, errors.Join(l.takeErrors()...), cluster.ErrTaken)
	})
}

func TestMatchEndsWhenTheGatewayGivesUp(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
			time.Sleep(9 * time.Second)
			return cluster.Rule{Pool: "duel"}, nil
		}})
		require.ErrorIs(l, l.refusal(""), facet.Busy)
		time.Sleep(2 * time.Second)
		require.Empty(l, l.list(), "no room for a client that has gone")
	})
}
