package server_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// three returns three players who hold one entity.
func three(t *testing.T) (*inmemory.Game, []*inmemory.Player, ecs.Entity) {
	r := inmemory.New(t, schema.Share(text, schema.Reliable), schema.Share(y, schema.Unreliable))
	players := []*inmemory.Player{r.Join(), r.Join(), r.Join()}
	e := spawn(r, text, "first")
	y.Add(r.World, e)
	r.Tick()
	text.Set(r.World, e, "second")
	return r, players, e
}

func TestWorkStartsAtRange(t *testing.T) {
	r, players, e := three(t)
	r.CollectUpdates() // never ranged over, so it takes nothing
	updates := r.CollectUpdates()
	other := r.Spawn(nil)
	for id, buf := range updates {
		r.Player(id).Receive(buf)
	}
	require.True(t, players[0].Has(other))
	require.Equal(t, "second", inmemory.Get(players[0], e, text))
}

func TestChangesInsideTheLoopWaitForTheNextCollect(t *testing.T) {
	r, players, e := three(t)
	var late *inmemory.Player
	for id, buf := range r.CollectUpdates() {
		text.Set(r.World, e, "third")
		r.Must(r.SetNetworked(e, filter.Except(players[2].ID)))
		late = r.Join()
		r.Player(id).Receive(buf)
	}
	for _, p := range players {
		require.Equal(t, "second", inmemory.Get(p, e, text))
	}
	require.False(t, late.Has(e))
	r.Tick()
	require.Equal(t, "third", inmemory.Get(players[0], e, text))
	require.Equal(t, "third", inmemory.Get(late, e, text))
	require.False(t, players[2].Has(e))
}

func TestPlayersSkippedByABreakCatchUpUnderTheFiltersOfThatTime(t *testing.T) {
	r, players, e := three(t)
	secret := spawn(r, text, canary)
	for id, buf := range r.CollectUpdates() {
		r.Player(id).Receive(buf)
		break
	}
	r.StopNetworked(secret)
	r.Tick()
	for _, p := range players {
		require.Equal(t, "second", inmemory.Get(p, e, text))
		require.Equal(t, 1, p.World.Len())
		require.NotContains(t, string(p.Bytes()), canary)
	}
}

func TestAPlayerRemovedOrRestartedInsideTheLoopIsSkipped(t *testing.T) {
	for name, drop := range map[string]func(*inmemory.Game, *inmemory.Player){
		"removed":   func(r *inmemory.Game, p *inmemory.Player) { r.RemovePlayer(p.ID); r.Join() },
		"paused":    func(r *inmemory.Game, p *inmemory.Player) { r.PausePlayer(p.ID); r.Must(r.MarkPlayerReady(p.ID)) },
		"restarted": func(r *inmemory.Game, p *inmemory.Player) { p.Receive(r.Full(p)) },
	} {
		for _, unreliable := range []bool{false, true} {
			r, players, _ := three(t)
			collect, yields := r.CollectUpdates(), 0
			if unreliable {
				collect = r.CollectUnreliable()
			}
			for id, buf := range collect {
				for _, p := range players {
					if p.ID != id {
						drop(r, p)
					}
				}
				r.Player(id).Receive(buf)
				yields++
			}
			require.Equal(t, 1, yields, name)
			r.Tick()
		}
	}
}

func TestANestedCollectYieldsNothingAndIsReported(t *testing.T) {
	r, players, e := three(t)
	for id, buf := range r.CollectUpdates() {
		require.Empty(t, maps.Collect(r.CollectUpdates()))
		require.Error(t, r.Reported(server.ErrNestedCollect))
		require.Empty(t, maps.Collect(r.CollectUnreliable()))
		require.Error(t, r.Reported(server.ErrNestedCollect))
		r.Player(id).Receive(buf)
	}
	require.Equal(t, "second", inmemory.Get(players[2], e, text))
}

func TestAPlayerWhoStopsReadingHoldsNobodyUp(t *testing.T) {
	r, players, e := three(t)
	stalled, reading := players[0], players[1]
	loop := transport.NewLoopback(transport.Limits{Backlog: 4 << 10})
	defer loop.Close()
	near, err := loop.Dial(t.Context(), "", "")
	r.Must(err)
	far, err := loop.Accept(t.Context())
	r.Must(err)
	defer far.Close(0, "")

	var line string
	queued := 0
	for tick := range 100 {
		line = strings.Repeat(fmt.Sprint(tick), 200)
		text.Set(r.World, e, line)
		for id, buf := range r.CollectUpdates() {
			if id != stalled.ID {
				r.Player(id).Receive(buf)
			} else if err := far.Send(buf); err == nil {
				queued++
			} else {
				require.ErrorIs(t, err, transport.ErrBacklog)
				r.PausePlayer(id)
			}
		}
		require.Equal(t, line, inmemory.Get(reading, e, text))
	}
	require.False(t, r.IsPlayerReady(stalled.ID))

	for range queued {
		m, err := near.Receive(t.Context())
		r.Must(err)
		stalled.Receive(m.Data)
	}
	r.Must(r.MarkPlayerReady(stalled.ID))
	r.Tick()
	require.Equal(t, line, inmemory.Get(stalled, e, text))
}

func TestAServerClosedAsACollectBeginsYieldsNothing(t *testing.T) {
	r := inmemory.New(t, schema.Share(likes, schema.Reliable))
	p := r.Join()
	a := r.Spawn(nil)
	b := r.Spawn(nil)
	likes.Set(r.World, a, b, 1)
	r.Tick()

	r.Must(r.SetNetworked(a, filter.Func(func(filter.Player) bool {
		r.Close()
		return true
	})))
	r.Collect()
	require.Empty(t, p.Bytes())
}
