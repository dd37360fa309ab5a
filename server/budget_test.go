package server_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// turns plays ticks in which every x changes, and counts how often each player hears of each entity.
// It requires that no player gets more than budget from a collect.
func turns(t *testing.T, r *inmemory.Game, es []ecs.Entity, budget, ticks int, players ...*inmemory.Player) []map[ecs.Entity]int {
	r.Tick()
	heard := make([]map[ecs.Entity]int, len(players))
	for i, p := range players {
		heard[i] = map[ecs.Entity]int{}
		r.SetBudget(p.ID, budget)
		defer client.OnChanged(p.Client, x, func(local ecs.Entity, _ int32) {
			ref, _ := p.GetServerEntity(local)
			e, _ := r.Entity(ref)
			heard[i][e]++
		})()
	}
	for tick := range ticks {
		setAll(r, x, es, int32(tick))
		r.Tick()
		for _, p := range players {
			require.LessOrEqual(t, len(p.Bytes()), budget)
		}
	}
	return heard
}

func total(heard map[ecs.Entity]int, es []ecs.Entity) (n float64) {
	for _, e := range es {
		n += float64(heard[e])
	}
	return n
}

// budgeted runs a test of 120 entities for each mode that a budget applies to.
func budgeted(t *testing.T, test func(*testing.T, *inmemory.Game, []ecs.Entity)) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.Configured(t, server.Config{}, shared(mode, x)...)
		test(t, r, crowd(r, x, 120))
	}, schema.Unreliable, schema.Acked)
}

func TestABudgetHoldsAndIsSharedFairly(t *testing.T) {
	budgeted(t, func(t *testing.T, r *inmemory.Game, es []ecs.Entity) {
		a, free := r.Join(), r.Join()
		counts := slices.Collect(maps.Values(turns(t, r, es, 150, 200, a)[0]))
		require.Len(t, counts, len(es))
		require.InEpsilon(t, slices.Max(counts), slices.Min(counts), 0.25)
		requireExact(t, r, free, x, es)
		r.SetBudget(a.ID, 0)
		r.Tick()
		requireExact(t, r, a, x, es)
	})
}

func TestFrequencyFollowsWeight(t *testing.T) {
	budgeted(t, func(t *testing.T, r *inmemory.Game, es []ecs.Entity) {
		for i := range 40 {
			r.SetPriority(es[i], 4)
			r.SetPriority(es[40+i], 0.5)
		}
		heard := turns(t, r, es, 150, 400, r.Join())[0]
		require.InEpsilon(t, 4, total(heard, es[:40])/total(heard, es[80:]), 0.15)
		require.InEpsilon(t, 0.5, total(heard, es[40:80])/total(heard, es[80:]), 0.15)
	})
}

func TestWeightsHoldWhenOnlyOneValueFitsAndTheLightestIsStillSent(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		for weight, want := range map[float32]float64{0.5: 2, 0.1: 10, 0.01: 100, 1e-30: 1024} {
			r := inmemory.Configured(t, server.Config{}, shared(mode, x)...)
			es := crowd(r, x, 2)
			r.SetPriority(es[0], weight)
			const ticks = 2200
			heard := turns(t, r, es, 22, ticks, r.Join())[0]
			require.InDelta(t, ticks/(want+1), heard[es[0]], 2, "weight %v", weight)
			require.Greater(t, heard[es[0]], 1)
		}
	}, schema.Unreliable, schema.Acked)
}

func TestPriorityCanDifferByViewer(t *testing.T) {
	budgeted(t, func(t *testing.T, r *inmemory.Game, es []ecs.Entity) {
		near, far := r.Join(), r.Join()
		for _, e := range es[:60] {
			r.Must(r.SetPriorityFor(e, near.ID, 3))
		}
		heard := turns(t, r, es, 150, 300, near, far)
		require.InEpsilon(t, 3, total(heard[0], es[:60])/total(heard[0], es[60:]), 0.15)
		require.InEpsilon(t, 1, total(heard[1], es[:60])/total(heard[1], es[60:]), 0.15)
		for _, e := range es[:60] {
			r.Must(r.SetPriorityFor(e, nil, 1))
		}
		heard = turns(t, r, es, 150, 300, near)
		require.InEpsilon(t, 1, total(heard[0], es[:60])/total(heard[0], es[60:]), 0.15)
	})
}

func TestABudgetTooSmallForAValueIsSavedUp(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		const budget = 20
		r := inmemory.New(t, shared(mode, text)...)
		a, es := r.Join(), crowd(r, text, 3)
		r.Tick()
		r.SetBudget(a.ID, budget)
		setAll(r, text, es, strings.Repeat("a", 300))
		sent := 0
		for tick := 1; tick <= 100; tick++ {
			r.Tick()
			sent += len(a.Bytes())
			require.LessOrEqual(t, sent, tick*budget)
		}
		requireExact(t, r, a, text, es)
	}, schema.Unreliable, schema.Acked)
}

func TestBadBudgetsAndWeightsAreRefused(t *testing.T) {
	r := inmemory.New(t)
	a, e := r.Join(), r.Spawn(nil)
	r.SetBudget(a.ID, -1)
	require.ErrorContains(t, r.Reported(server.ErrOutOfRange), "-1")
	for _, weight := range []float64{-1, math.NaN(), math.Inf(1)} {
		r.SetPriority(e, float32(weight))
		require.ErrorContains(t, r.Reported(server.ErrOutOfRange), e.String())
		require.ErrorIs(t, r.SetPriorityFor(e, a.ID, float32(weight)), server.ErrOutOfRange)
	}
	require.ErrorIs(t, r.SetPriorityFor(e, filter.Owner, 2), filter.ErrBad)
}

func TestABudgetIsNotSavedUpWhileThereIsNothingToSend(t *testing.T) {
	const budget = 100
	r := inmemory.New(t, schema.Share(x, schema.Unreliable, schema.Serdes(counting(new(int)))))
	p, es := r.Join(), crowd(r, x, 200)
	r.SetBudget(p.ID, budget)
	setAll(r, x, es, -1)
	for range 20 {
		r.Tick()
	}
	require.Len(t, r.Faults(), len(es))

	setAll(r, x, es, 1)
	r.Tick()
	require.NotEmpty(t, p.Datagrams)
	require.LessOrEqual(t, len(p.Bytes())-len(p.Frame), budget)
}
