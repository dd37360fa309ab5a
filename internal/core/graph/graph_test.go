package graph_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
)

// held is an expression, the entity that it was bound to, and the node in use that came of it.
type held struct {
	expression, parent, used *graph.Node
	owner                    graph.Player
	last                     *bitset.Players // used.Value after the last Refresh
}

// trial makes random calls on a graph. Test computes no sets, so it is an independent judge of
// the values that Refresh keeps.
type trial struct {
	*rand.Rand
	g       *graph.Graph
	issued  int
	salt    int // what the Funcs answer by
	sources []*graph.Node
	made    []*graph.Node // not relative; some in use, some swept, some never interned
	held    []*held
}

// player may have left or not have joined yet.
func (r *trial) player() graph.Player {
	if players := r.g.Players(); len(players) > 0 && r.IntN(3) > 0 {
		return players[r.IntN(min(len(players), 5))]
	}
	return graph.Player(r.IntN(r.issued + 3))
}

func (r *trial) literal() *graph.Node {
	return r.g.Literal([]graph.Player{r.player(), r.player(), r.player()}[:r.IntN(4)], r.IntN(3) == 0)
}

func (r *trial) source() *graph.Node { return r.sources[r.IntN(len(r.sources))] }

func (r *trial) expression(depth int, relative bool) *graph.Node {
	g := r.g
	if depth > 0 {
		a, b := r.expression(r.IntN(depth), relative), r.expression(r.IntN(depth), relative)
		n := []*graph.Node{g.And(a, b), g.Or(a, b), g.Not(a)}[r.IntN(3)]
		if !n.Relative() {
			r.made[r.IntN(len(r.made))] = n
		}
		return n
	}
	leaves := []*graph.Node{
		r.literal(), r.source(), r.source(), g.Single(r.player()), g.Alias(r.IntN(3)), g.Group(r.IntN(3)),
		g.Func(func(p graph.Player) bool { return (int(p)+r.salt)%3 == 0 }), r.made[r.IntN(len(r.made))],
	}
	if relative {
		leaves = append(leaves, g.Owner, g.OwnerGroup, g.Parent)
	}
	return leaves[r.IntN(len(leaves))]
}

// step makes one call. Errors are part of the trial: they must show as empty values.
func (r *trial) step() {
	g, p := r.g, r.player()
	_, registered := g.Slot(p)
	switch op := r.IntN(16); {
	case op == 0:
		g.AddPlayer()
		r.issued++
	case op == 1:
		g.RemovePlayer(p)
	case op == 2:
		_ = r.source().Set(r.literal(), r.literal())
	case op == 3 && r.IntN(8) == 0:
		_ = r.source().Set(g.Fail("on purpose"))
	case op == 4 && registered:
		_ = g.SetAlias(p, r.IntN(3))
	case op == 5:
		g.RemoveAlias(r.IntN(3))
	case op == 6:
		_ = g.SetGroup(r.IntN(3), []*graph.Node{nil, r.literal(), r.expression(2, false)}[r.IntN(3)])
	case op == 7 && registered:
		_ = g.SetOwnerGroup(p, r.expression(1, false))
	case op == 8:
		r.salt++
	case op == 9:
		g.Sweep()
	case op < 13:
		r.source().Put(p, r.IntN(2) == 0)
	default:
		r.hold(p)
	}
}

func (r *trial) hold(owner graph.Player) {
	h := &held{expression: r.expression(3, true), parent: r.expression(1, false), owner: owner}
	h.used = r.g.Bind(r.g.Intern(h.expression), owner, r.g.Intern(h.parent))
	if r.IntN(3) == 0 {
		other := r.expression(1, false)
		h.expression, h.used = r.g.And(h.expression, other), r.g.Intersect(h.used, r.g.Intern(other))
	}
	h.used.Retain()
	if r.held = append(r.held, h); len(r.held) > 8 {
		i := r.IntN(len(r.held))
		r.held[i].used.Release()
		r.held = slices.Delete(r.held, i, i+1)
	}
}

func (r *trial) check(t *testing.T) {
	r.g.Ask()
	changed := r.g.Refresh()
	for _, h := range r.held {
		require.Same(t, h.used, r.g.ByID(h.used.ID))
		if h.last != nil && !h.last.Equal(h.used.Value) {
			require.True(t, slices.Contains(changed, h.used), "Refresh left out a node that changed")
		}
		h.last = new(bitset.Players)
		h.last.Copy(h.used.Value)
	}
	for _, p := range r.g.Players() {
		slot, _ := r.g.Slot(p)
		naming := slices.Collect(r.g.Naming(slot))
		for _, h := range r.held {
			q := graph.Question{Player: p, Owner: h.owner, Parent: h.parent.Test(graph.Question{Player: p})}
			want := h.expression.Test(q) == graph.In
			if h.used.Value.Has(slot) != want {
				t.Fatalf("player %d: Test says %v, and the value does not", p, want)
			}
			if h.used.Value.Open != want && !slices.Contains(naming, h.used) {
				t.Fatalf("player %d: Naming left out a node", p)
			}
		}
	}
}

func TestValuesInUseAgreeWithTest(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := graph.New()
			r := &trial{Rand: rand.New(rand.NewPCG(seed, 0)), g: g, issued: 4}
			r.sources = []*graph.Node{g.Source(), g.Source(), g.Source(g.All)}
			r.made = slices.Clone(r.sources)
			if seed%10 == 0 {
				r.issued = 70 // more than one word of slots
			}
			for range r.issued {
				g.AddPlayer()
			}
			for range 600 {
				if r.step(); r.IntN(5) == 0 {
					r.check(t)
				}
			}
		})
	}
}

func TestEqualExpressionsShareANodeAndFuncsDoNot(t *testing.T) {
	g := graph.New()
	source := g.Source()
	a := g.And(source, g.Not(g.Literal([]graph.Player{1, 2}, false)))
	b := g.And(g.Not(g.Literal([]graph.Player{2, 1, 2}, false)), g.All, source)
	require.Same(t, g.Intern(a), g.Intern(b))
	require.NotSame(t, g.Intern(g.Source()), g.Intern(g.Source()))
	ask := func(graph.Player) bool { return true }
	require.NotSame(t, g.Intern(g.Func(ask)), g.Intern(g.Func(ask)))
}

func TestRefreshStopsWhereAResultIsUnchanged(t *testing.T) {
	g := graph.New()
	p, _ := g.AddPlayer()
	source := g.Source()
	g.Intern(g.Not(g.Or(source, g.Single(p)))).Retain()
	g.Refresh()
	source.Put(p, true)
	changed := g.Refresh()
	require.Len(t, changed, 1)
	require.Same(t, source, changed[0])
	require.Empty(t, g.Refresh())
}

func TestASweptNodeIsGarbageWhileItsInputsLive(t *testing.T) {
	g := graph.New()
	p, _ := g.AddPlayer()
	kept := g.Intern(g.Source()).Retain()
	leaves := []*graph.Node{
		g.Source(g.Single(p)), g.Literal([]graph.Player{p}, true), g.Alias("a"), g.Group("g"),
		g.Func(func(graph.Player) bool { return true }),
	}
	used := g.Intern(g.Or(append(leaves, kept)...)).Retain()
	pointers := []weak.Pointer[graph.Node]{weak.Make(used)}
	for _, leaf := range leaves {
		pointers = append(pointers, weak.Make(leaf))
	}
	g.Refresh()
	used.Release()
	g.Sweep()
	g.Refresh()
	runtime.GC()
	for i, pointer := range pointers {
		require.True(t, pointer.Value() == nil, "node %d is still reachable", i)
	}
	require.Same(t, kept, g.ByID(kept.ID))
}
