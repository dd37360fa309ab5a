package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// watched is one player's copy of one value.
type watched struct {
	player    *inmemory.Player
	entity    ecs.Entity
	component ecs.Component[int32]
}

// updatesIn writes each value in each tick, and returns how often each copy was then up to date.
func updatesIn(r *inmemory.Game, ticks int, copies ...watched) []int {
	counts := make([]int, len(copies))
	for range ticks {
		for _, c := range copies {
			*c.component.Mut(r.World, c.entity)++
		}
		r.Tick()
		for i, c := range copies {
			if want, _ := c.component.Get(r.World, c.entity); want == inmemory.Get(c.player, c.entity, c.component) {
				counts[i]++
			}
		}
	}
	return counts
}

func TestTheLongestSendIntervalThatAppliesCounts(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x, y)...)
		near, far := r.Join(), r.Join()
		plain, slow := spawn(r, x, 0), spawn(r, x, 0)
		setAll(r, y, []ecs.Entity{plain, slow}, 0)
		r.Must(r.SetSendInterval(slow, 2))
		r.Must(r.SetSendIntervalFor(slow, far.ID, 4))
		r.Must(r.SetPriorityFor(slow, near.ID, 2))
		r.Must(r.SetComponentSendInterval(y, 3))
		r.Tick()
		copies := []watched{{far, plain, x}, {near, slow, x}, {far, slow, x}, {near, plain, y}, {near, slow, y}, {far, slow, y}}
		require.Equal(t, []int{24, 12, 6, 8, 8, 6}, updatesIn(r, 24, copies...))

		r.Must(r.SetSendInterval(slow, 1))
		r.Must(r.SetSendIntervalFor(slow, nil, 4))
		r.Must(r.SetComponentSendInterval(y, 1))
		require.Equal(t, []int{5, 5, 5, 5, 5, 5}, updatesIn(r, 5, copies...))
	}, schema.Unreliable, schema.Acked)
}

func TestAValueThatIsNotDueIsDeferredAndNotCrowdedOut(t *testing.T) {
	r := inmemory.New(t, shared(schema.Acked, x)...)
	a, e := r.Join(), spawn(r, x, 0)
	r.Must(r.SetSendInterval(e, 4))
	r.Tick()
	inside := access.Of[access.Server](r.Server)
	for tick := range int32(20) {
		if tick%5 == 0 {
			x.Set(r.World, e, tick+1)
		}
		r.Tick()
		want, _ := x.Get(r.World, e)
		require.Equal(t, want != inmemory.Get(a, e, x), inside.Deferred(a.ID))
		require.False(t, inside.Crowded(a.ID))
	}
	requireExact(t, r, a, x, []ecs.Entity{e})
}

func TestAValueThatABudgetPutOffStaysDue(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		a, es := r.Join(), crowd(r, x, 3)
		r.Must(r.SetComponentSendInterval(x, 8))
		r.Tick()
		r.SetBudget(a.ID, 5) // less than any datagram
		setAll(r, x, es, 7)
		for range 30 {
			r.Tick()
		}
		requireExact(t, r, a, x, es)
	}, schema.Unreliable, schema.Acked)
}

func TestAValueKeepsItsIntervalWhileItChangesFilter(t *testing.T) {
	r := inmemory.New(t, shared(schema.Acked, x)...)
	a, e := r.Join(), spawn(r, x, 0)
	r.Must(r.SetSendInterval(e, 4))
	r.Tick()
	updates := 0
	for range 24 {
		viewers := r.Filter()
		viewers.Add(a.ID)
		r.Must(r.SetNetworked(e, viewers))
		updates += updatesIn(r, 1, watched{a, e, x})[0]
	}
	require.Equal(t, 6, updates)
}

func TestABadSendIntervalIsRefused(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Acked), schema.Share(likes, schema.Acked))
	a, e, dead := r.Join(), spawn(r, x, 0), r.Spawn(nil)
	r.World.Delete(dead)
	require.ErrorIs(t, r.SetSendInterval(e, 0), server.ErrOutOfRange)
	require.ErrorIs(t, r.SetSendIntervalFor(e, a.ID, 256), server.ErrOutOfRange)
	require.ErrorIs(t, r.SetComponentSendInterval(x, -1), server.ErrOutOfRange)
	require.ErrorIs(t, r.SetSendInterval(dead, 2), server.ErrNotAlive)
	require.ErrorIs(t, r.SetSendIntervalFor(e, filter.Owner, 2), filter.ErrBad)
	require.ErrorIs(t, r.SetComponentSendInterval(y, 2), schema.ErrNotShared)
	require.ErrorIs(t, r.SetComponentSendInterval(likes.To(e), 2), server.ErrWrongKind)
	r.Tick()
	require.Equal(t, []int{4}, updatesIn(r, 4, watched{a, e, x}))
}

func TestAHiddenSiblingDoesNotChangeWhatIsListedAsSlowed(t *testing.T) {
	// listed returns what a player is told in each tick, if an entity gains and loses a hidden value or not.
	listed := func(withSibling bool) (lists [][]access.Slowed) {
		r := inmemory.New(t, shared(schema.Unreliable, x, y)...)
		a, other := r.Join(), r.Join()
		e := spawn(r, x, 0)
		r.Must(r.SetSendInterval(e, 4))
		r.Must(r.SetFilter(e, y, other.ID))
		for tick := range 24 {
			switch {
			case withSibling && tick%6 == 2:
				y.Set(r.World, e, 1)
			case tick%6 == 5:
				y.Remove(r.World, e)
			}
			for range r.CollectUpdates() {
			}
			for range r.CollectUnreliable() {
			}
			list, _ := access.Of[access.Server](r.Server).Slowed(a.ID)
			lists = append(lists, append([]access.Slowed{}, list...))
		}
		return lists
	}
	alone := listed(false)
	require.NotEmpty(t, slices.Concat(alone...))
	require.Equal(t, alone, listed(true))
}
