package facettest_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/transport"
)

type soldier struct {
	Level  float64
	Orders string
}

var (
	x     = ecs.NewComponent[float64]("x")
	born  = ecs.NewComponent[int32]("born")
	unit  = ecs.NewComponent[soldier]("unit")
	likes = pairs.NewRelation[int32]("likes")
	army  = schema.Must(
		schema.Share(x, schema.Acked, schema.Serdes(serdes.Quantized[float64](0.5))), schema.Share(born, schema.Once),
		schema.Share(unit, schema.Reliable, schema.Field("Orders", schema.To(filter.Owner))),
		schema.Share(likes, schema.Reliable), schema.Share(Card),
	)
)

// judge keeps the failures that the harness reports.
type judge struct {
	testing.TB
	said []string
}

func (j *judge) Errorf(format string, args ...any) {
	j.said = append(j.said, fmt.Sprintf(format, args...))
}

func (j *judge) Fatalf(format string, args ...any) {
	j.Errorf(format, args...)
	panic(j)
}

func (j *judge) complaint(assert func()) (said string) {
	j.said = nil
	defer func() {
		if cause := recover(); cause != nil && cause != any(j) {
			panic(cause)
		}
		said = strings.Join(j.said, "\n")
	}()
	assert()
	return ""
}

type scene struct {
	*facettest.Game
	judge        *judge
	ann          *facettest.Client
	a, b, hidden ecs.Entity
}

func play(t *testing.T, test func(t *testing.T, s scene)) {
	synctest.Test(t, func(t *testing.T) {
		s := scene{judge: &judge{TB: t}}
		s.Game = facettest.New(s.judge, army, facet.Config{IdleTimeout: time.Minute})
		require.NoError(t, s.Server.Simulate(transport.Conditions{Latency: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2}))
		w := s.Server.World()
		s.a = w.Spawn()
		s.b = w.Spawn()
		s.hidden = w.Spawn()
		require.NoError(t, s.Server.Server().SetNetworked(s.a, nil))
		require.NoError(t, s.Server.Server().SetNetworked(s.b, nil))
		born.Set(w, s.a, 1)
		unit.Set(w, s.a, soldier{math.NaN(), "attack at dawn"})
		likes.Set(w, s.a, s.b, 7)
		likes.Set(w, s.a, s.hidden, 8)
		s.ann = s.Join("ann")
		x.Set(w, s.a, 1.3)
		born.Set(w, s.a, 2)
		s.Converge()
		require.Empty(t, s.judge.said)
		test(t, s)
	})
}

func TestConvergeWaitsForWhatTheCodecCarries(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		got, _ := x.Get(s.ann.View(), s.ann.Copy(s.a))
		require.Equal(t, 1.5, got)
	})
}

func TestConvergeNamesEachKindOfDifference(t *testing.T) {
	cut := func(s scene) { require.NoError(s.judge.TB, s.ann.Simulate(transport.Conditions{Loss: 1})) }
	for want, spoil := range map[string]func(s scene){
		`"ann" has x of entity 0v1 wrong: 9 in place of 1.5`: func(s scene) { x.Set(s.ann.View(), s.ann.Copy(s.a), 9) },
		"has unit of entity 0v1 wrong":                       func(s scene) { unit.Mut(s.ann.View(), s.ann.Copy(s.a)).Orders = "leaked" },
		"lacks born of entity 0v1":                           func(s scene) { born.Remove(s.ann.View(), s.ann.Copy(s.a)) },
		"lacks likes(1v1) of entity 0v1":                     func(s scene) { likes.Remove(s.ann.View(), s.ann.Copy(s.a), s.ann.Copy(s.b)) },
		"still has card of entity 1v1":                       func(s scene) { Card.Set(s.ann.View(), s.ann.Copy(s.b), "") },
		"lacks entity 1v1":                                   func(s scene) { s.ann.View().Delete(s.ann.Copy(s.b)) },
		"still has entity 1v1":                               func(s scene) { cut(s); s.Server.World().Delete(s.b) },
		"wrong about who owns entity 1v1":                    func(s scene) { cut(s); _ = s.Server.Server().SetOwner(s.b, s.ann.Me().ID) },
	} {
		play(t, func(t *testing.T, s scene) {
			spoil(s)
			require.Contains(t, s.judge.complaint(s.Converge), want)
		})
	}
}

func TestALeakIsRememberedAfterItIsHiddenAgain(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		srv := s.Server.Server()
		assertions := map[string]func(){
			"saw entity 2v1":             func() { s.ann.NeverSaw(s.hidden) },
			"saw card of entity 1v1":     func() { s.ann.NeverSaw(s.b, x, Card) },
			`was sent "attack at dawn"`:  func() { s.ann.NeverReceived("attack at dawn") },
			"Orders:attack at dawn} on ": func() { facettest.NeverSawValue(s.ann, unit, func(u soldier) bool { return u.Orders != "" }) },
		}
		for _, assert := range assertions {
			require.Empty(t, s.judge.complaint(assert))
		}
		Card.Set(s.Server.World(), s.b, "ace")
		require.NoError(t, srv.SetReliable(s.b, Card, nil))
		require.NoError(t, srv.SetNetworked(s.hidden, nil))
		require.NoError(t, srv.SetOwner(s.a, s.ann.Player().ID()))
		s.Converge()
		for _, e := range []ecs.Entity{s.a, s.b, s.hidden} {
			s.Server.World().Delete(e)
		}
		s.Converge()
		for want, assert := range assertions {
			require.Contains(t, s.judge.complaint(assert), want)
		}
		require.Contains(t, s.judge.complaint(func() { s.ann.NeverSaw(s.a, ecs.NewTag("local")) }), `"local"`)
	})
}

func TestRefusalsAreReturnedAndLeaversAreSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := facettest.New(t, army, facet.Config{Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
			if string(a.Hello) != "ticket" {
				return facet.Admission{}, facet.Refuse("no ticket")
			}
			return facet.Admission{}, nil
		}})
		_, err := g.TryJoin(facet.Join{Name: "eve"})
		require.ErrorIs(t, err, facet.Refused)
		ann, err := g.TryJoin(facet.Join{Name: "ann", Hello: []byte("ticket")})
		require.NoError(t, err)
		ann.Disconnect()
		before := g.Server.Tick()
		g.Advance(time.Second)
		g.Converge()
		require.Equal(t, before+60, g.Server.Tick())
		require.Empty(t, g.Server.Players())
		require.Nil(t, ann.Player())
	})
}

func TestConvergeFailsForAClientThatWasDropped(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		bob := s.Join("bob")
		bob.Player().Kick("on purpose")
		require.NoError(s.judge.TB, s.ann.Simulate(transport.Conditions{Loss: 1}))
		s.Advance(2 * time.Minute)
		said := s.judge.complaint(s.Converge)
		require.Contains(t, said, `"ann" was dropped: link lost`)
		require.NotContains(t, said, "bob")
		s.ann.Close()
		require.Empty(t, s.judge.complaint(s.Converge))
	})
}

func TestNeverSawRefusesTheZeroEntity(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		require.Contains(t, s.judge.complaint(func() { s.ann.NeverSaw(s.ann.Copy(s.hidden)) }), "entity 0")
		require.Contains(t, s.judge.complaint(func() { s.ann.NeverSaw(0, x) }), "entity 0")
	})
}

func TestALeakIsRememberedAfterTheClientEditsItsCopy(t *testing.T) {
	type bag struct{ Pockets [1]map[string][]string }
	bags := ecs.NewComponent[bag]("bag")
	synctest.Test(t, func(t *testing.T) {
		j := &judge{TB: t}
		g := facettest.New(j, schema.Must(schema.Share(bags, schema.Reliable)), facet.Config{})
		e := g.Server.World().Spawn()
		bags.Set(g.Server.World(), e, bag{[1]map[string][]string{{"left": {"ace"}}}})
		require.NoError(t, g.Server.Server().SetNetworked(e, nil))
		ann := g.Join("ann")
		bags.Mut(ann.View(), ann.Copy(e)).Pockets[0]["left"][0] = "played"
		require.Contains(t, j.complaint(func() {
			facettest.NeverSawValue(ann, bags, func(b bag) bool { return b.Pockets[0]["left"][0] == "ace" })
		}), "saw bag")
	})
}

func TestWhatWasSeenIsNotChangedThroughAPointer(t *testing.T) {
	type card struct{ Face string }
	type hand struct{ Top *card }
	hands := ecs.NewComponent[hand]("hand")
	synctest.Test(t, func(t *testing.T) {
		j := &judge{TB: t}
		g := facettest.New(j, schema.Must(schema.Share(hands, schema.Reliable)), facet.Config{})
		e := g.Server.World().Spawn()
		hands.Set(g.Server.World(), e, hand{&card{"ace"}})
		require.NoError(t, g.Server.Server().SetNetworked(e, nil))
		ann := g.Join("ann", nil)
		hands.Mut(ann.View(), ann.Copy(e)).Top.Face = "guess"
		never := func(face string) string {
			return j.complaint(func() { facettest.NeverSawValue(ann, hands, func(h hand) bool { return h.Top.Face == face }) })
		}
		require.Contains(t, never("ace"), "saw hand")
		require.Empty(t, never("guess"))
		require.Contains(t, j.complaint(func() { facettest.NeverSawValue(ann, hands, nil) }), "no function")
	})
}

func TestASecretCountsAsSentWhicheverEndLosesIt(t *testing.T) {
	whisper := facet.NewMessage[string]("whisper", facet.ToClients, facet.Unreliable())
	for _, atServer := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			j := &judge{TB: t}
			g := facettest.New(j, schema.Must(whisper.Entry()), facet.Config{})
			ann, bob := g.Join("ann"), g.Join("bob")
			whisper.Receive(bob.Net, func(string) { t.Error("it was not lost") })
			require.NoError(t, map[bool]*facet.Net{false: bob.Net, true: g.Server}[atServer].Simulate(transport.Conditions{Loss: 1}))
			require.NoError(t, whisper.SendTo(g.Server, bob.Me().ID, "psst"))
			g.Advance(time.Second)
			require.Empty(t, j.complaint(func() { ann.NeverReceived("psst") }))
			require.Contains(t, j.complaint(func() { bob.NeverReceived("psst") }), "was sent")
		})
	}
}

func TestTheSeedChoosesWhatSimulateLoses(t *testing.T) {
	count := facet.NewMessage[int]("count", facet.ToClients, facet.Unreliable())
	arrivals := func(seed uint64) (got []int) {
		synctest.Test(t, func(t *testing.T) {
			g := facettest.New(t, schema.Must(count.Entry()), facet.Config{})
			g.Seed = seed
			ann := g.Join("ann", func(n *facet.Net) { count.Receive(n, func(i int) { got = append(got, i) }) })
			require.NoError(t, g.Server.Simulate(transport.Conditions{Loss: 0.3}))
			require.NoError(t, ann.Simulate(transport.Conditions{Loss: 0.3}))
			for i := range 50 {
				require.NoError(t, count.Broadcast(g.Server, i))
				g.Advance(time.Second / 60)
			}
		})
		return got
	}
	require.Equal(t, arrivals(1), arrivals(1))
	require.NotEqual(t, arrivals(1), arrivals(2))
}

func TestAnEntityOfTheWrongWorldNamesNothing(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		local := s.ann.Copy(s.a)
		require.True(t, s.ann.View().Alive(local))
		require.False(t, s.Server.World().Alive(local))
		require.False(t, s.ann.View().Alive(s.a))
		const want = " takes an entity of the server's World, and view:0v1 is of another world"
		require.Contains(t, s.judge.complaint(func() { s.ann.NeverSaw(local) }), "NeverSaw"+want)
		require.Contains(t, s.judge.complaint(func() { s.ann.NeverSaw(local, Card) }), "NeverSaw"+want)
		require.Contains(t, s.judge.complaint(func() { s.ann.Copy(local) }), "Copy"+want)
	})
}

func TestNewOutsideABubbleSaysWhatToDo(t *testing.T) {
	j := &judge{TB: t}
	require.Contains(t, j.complaint(func() { facettest.New(j, army, facet.Config{}) }), "call New inside synctest.Test")
}

func TestConvergeMarksOnlyTheValuesThatAreStillChanging(t *testing.T) {
	play(t, func(t *testing.T, s scene) {
		unit.Mut(s.ann.View(), s.ann.Copy(s.a)).Level = 9
		said := s.judge.complaint(s.Converge)
		require.Contains(t, said, "1 difference is left")
		require.NotContains(t, said, "still changing")

		s.Server.OnTick(func(time.Duration) { *x.Mut(s.Server.World(), s.a)++ })
		said = s.judge.complaint(s.Converge)
		require.Contains(t, said, "2 differences are left")
		require.Regexp(t, "has x of entity 0v1 wrong: .*still changing", said)
		require.Equal(t, 1, strings.Count(said, "still changing"))
	})
}
