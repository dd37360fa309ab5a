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

func (cell *testCell) seat(rule cluster.Rule) string {
	cell.Helper()
	room, err := cell.JoinOrCreate(cell.ctx, rule)
	require.NoError(cell, err)
	return room.Name
}

func TestACrowdFillsOneRoomAfterAnother(t *testing.T) {
	inCell(t, func(cell *testCell) {
		for range 3 {
			cell.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
				return cluster.Rule{Pool: "duel"}, nil
			}})
		}
		var crowd sync.WaitGroup
		for range 34 {
			crowd.Go(func() {
				p, err := cell.try(cell.door.Dial, facet.Join{})
				if assert.NoError(cell, err) {
					room := p.sees(label)[0]
					on(cell, p.Net, func(n *facet.Net) { assert.Equal(cell, room, n.Room()) })
				}
			})
		}
		crowd.Wait()
		var players []int
		byServer := map[string]int{}
		for _, room := range cell.list() {
			require.Zero(cell, room.Seats)
			players = append(players, room.Players)
			byServer[room.Server]++
		}
		require.Equal(cell, []int{4, 4, 4, 4, 4, 4, 4, 4, 2}, players)
		require.Len(cell, byServer, 3)
	})
}

func TestARuleChoosesAmongItsOwnPool(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		cell.create("duel-1") // a private room
		sand, ice := cluster.Rule{Pool: "duel", Meta: cluster.Meta{"map": "sand"}}, cluster.Rule{Pool: "duel", Meta: cluster.Meta{"map": "ice"}}
		require.Equal(cell, []string{"duel-2", "duel-3", "duel-3"}, []string{cell.seat(sand), cell.seat(ice), cell.seat(ice)})
		require.Equal(cell, "duel-3", cell.seat(cluster.Rule{Pool: "duel"}), "the fullest")
		require.Equal(cell, "race-1", cell.seat(cluster.Rule{Pool: "race", Meta: sand.Meta}))

		sand.Fits = func(room cluster.Listing) bool { return room.Meta["map"] == "sand" && room.Meta["started"] == "" }
		require.Equal(cell, "duel-2", cell.seat(sand))
		require.NoError(cell, cell.setMeta("duel-2", cluster.Meta{"map": "sand", "started": "yes"}))
		require.Equal(cell, "duel-4", cell.seat(sand), "though the directory has not heard yet")
	})
}

func TestARoomWhoseMetaHasJustChangedIsStillUsedIfItFits(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{})
		rule := cluster.Rule{Pool: "duel"}
		for _, score := range []string{"1", "2", "3"} {
			require.Equal(cell, "duel-1", cell.seat(rule))
			require.NoError(cell, cell.setMeta("duel-1", cluster.Meta{"score": score}))
		}
	})
}

func TestUnusedSeatsExpireAndAnEmptyPoolRoomCloses(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{KeepEmpty: 5 * time.Second})
		cell.create("fixed")
		cell.seat(cluster.Rule{Pool: "duel"})
		cell.join(cell.seat(cluster.Rule{Pool: "race"}), "ann")
		require.Equal(cell, 1, cell.list()[0].Seats)
		time.Sleep(11 * time.Second)
		require.Equal(cell, "duel-1", cell.list()[0].Name)
		require.Zero(cell, cell.list()[0].Seats)
		time.Sleep(4 * time.Second)
		rooms := cell.list()
		require.Len(cell, rooms, 2)
		require.Equal(cell, []string{"fixed", "race-1"}, []string{rooms[0].Name, rooms[1].Name})
	})
}

func TestOnlyMatchsDeliberateWordsReachTheClient(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{MaxRooms: 1, Match: func(_ context.Context, a facet.Applicant) (cluster.Rule, error) {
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
		require.EqualError(cell, cell.refusal("refuse"), `refused: "log in first"`)
		require.ErrorIs(cell, cell.refusal("other"), facet.NoSuchRoom)
		require.Empty(cell, cell.takeErrors())
		for _, room := range []string{"fail", "panic"} {
			require.EqualError(cell, cell.refusal(room), "internal error")
			require.ErrorContains(cell, errors.Join(cell.takeErrors()...), "password")
		}
		cell.join("duel", "ann")
		require.ErrorIs(cell, cell.refusal("race"), facet.Full)
	})
}

func TestASlowRoomHoldsUpNoOtherPool(t *testing.T) {
	inCell(t, func(cell *testCell) {
		slowOpened := make(chan struct{})
		cell.serve(cluster.ServerConfig{Open: func(ctx context.Context, room *cluster.Room) (*facet.Net, error) {
			if room.Pool == "slow" {
				time.Sleep(10 * time.Second)
				close(slowOpened)
			}
			return cell.open(ctx, room)
		}})
		cell.running.Go(func() { cell.seat(cluster.Rule{Pool: "slow"}) })
		time.Sleep(time.Second)
		cell.seat(cluster.Rule{Pool: "quick"})
		select {
		case <-slowOpened:
			require.Fail(cell, "it waited for the other pool")
		default:
			cell.running.Wait()
		}
		require.Zero(cell, cell.PoolsWithLocks())
	})
}

func TestAnErrorOfOpenIsNeverTakenForTheClusters(t *testing.T) {
	for _, cause := range []error{cluster.ErrTaken, cluster.ErrNoRoom, cluster.ErrNoServer, facet.Refuse("the database's password is wrong")} {
		inCell(t, func(cell *testCell) {
			var calls atomic.Int32
			cell.serve(cluster.ServerConfig{Match: duels, Open: func(context.Context, *cluster.Room) (*facet.Net, error) {
				calls.Add(1)
				time.Sleep(time.Second)
				return nil, cause
			}})
			require.EqualError(cell, cell.refusal(""), "internal error")
			require.ErrorContains(cell, errors.Join(cell.takeErrors()...), cause.Error())
			require.EqualValues(cell, 1, calls.Load())
		})
	}
}

func TestEveryInternalErrorOfMatchIsReported(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
			return cluster.Rule{}, cluster.ErrTaken
		}})
		require.EqualError(cell, cell.refusal(""), "internal error")
		require.ErrorIs(cell, errors.Join(cell.takeErrors()...), cluster.ErrTaken)
	})
}

func TestMatchEndsWhenTheGatewayGivesUp(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.serve(cluster.ServerConfig{Match: func(context.Context, facet.Applicant) (cluster.Rule, error) {
			time.Sleep(9 * time.Second)
			return cluster.Rule{Pool: "duel"}, nil
		}})
		require.ErrorIs(cell, cell.refusal(""), facet.Busy)
		time.Sleep(2 * time.Second)
		require.Empty(cell, cell.list(), "no room for a client that has gone")
	})
}

func TestASeatIsHeldWhileItsPlayerWaitsInLine(t *testing.T) {
	inCell(t, func(cell *testCell) {
		const crowd = 30
		cell.game = facet.Config{Dedicated: true, TickRate: 1, JoinsPerTick: 1, MaxPlayers: crowd + 1}
		cell.serve(cluster.ServerConfig{})
		rule := cluster.Rule{Pool: "raid"}
		var joining sync.WaitGroup
		for range crowd {
			room := cell.seat(rule)
			joining.Go(func() {
				_, err := cell.try(cell.door.Dial, facet.Join{Room: room})
				assert.NoError(cell, err)
			})
		}
		cell.seat(rule) // its player never comes

		time.Sleep(15 * time.Second)
		room := cell.list()[0]
		require.Less(cell, room.Players, crowd-5, "many are still in line")
		require.Equal(cell, crowd, room.Players+room.Seats, "only the unused seat has lapsed")
		require.Equal(cell, []string{"raid-1", "raid-2"}, []string{cell.seat(rule), cell.seat(rule)})
		joining.Wait()
	})
}

func TestASuspendedPlayerHidesNobodyWhoWaits(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.game.AcceptTimeout = time.Minute
		cell.game.Accept = func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
			if a.Name == "slow" {
				time.Sleep(20 * time.Second)
			}
			return facet.Admission{}, nil
		}
		cell.serve(cluster.ServerConfig{})
		rule := cluster.Rule{Pool: "duel"}
		gateway, door := cell.newGateway()
		_, err := cell.try(door.Dial, facet.Join{Room: cell.seat(rule)})
		require.NoError(cell, err)
		gateway.Close()

		var joining sync.WaitGroup
		joining.Go(func() { cell.join(cell.seat(rule), "slow") })
		time.Sleep(15 * time.Second)
		room := cell.list()[0]
		require.Equal(cell, []int{1, 1}, []int{room.Players, room.Seats})
		joining.Wait()
	})
}
