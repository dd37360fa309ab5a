package facet_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/transport"
)

// storm does random things to a host and its clients.
type storm struct {
	*lab
	rng      *rand.Rand
	host     *peer
	players  []*peer // the host first
	entities []ecs.Entity
	counter  int
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func (s *storm) next() int {
	s.counter++
	return s.counter
}

func (s *storm) serverActs() {
	w, srv, v := s.host.World(), s.host.Server(), int32(s.rng.IntN(4))
	s.entities = slices.DeleteFunc(s.entities, func(e ecs.Entity) bool { return !w.Alive(e) })
	if len(s.entities) < 8 {
		s.entities = append(s.entities, s.host.spawn(nil))
	}
	e, p := pick(s.rng, s.entities), pick(s.rng, s.host.Players())
	switch s.rng.IntN(14) {
	case 0:
		w.Delete(e)
	case 1:
		require.NoError(s, srv.SetOwner(e, p.ID()))
	case 2:
		require.NoError(s, srv.SetNetworked(e, pick(s.rng, []filter.Input{filter.All, filter.All, filter.Except(p.ID()), filter.Owner})))
	case 3:
		aim.Remove(w, e)
	case 4, 5:
		aim.Set(w, e, point{float32(v), 0})
	case 6, 7:
		page.Set(w, e, sheet{Rank: v, Secret: v})
	case 8:
		private.Set(w, e, v)
	case 9:
		blob.Set(w, e, append(make([]byte, 3000), byte(v)))
	case 10:
		place.Set(w, e, point{0, float32(v)})
	default:
		require.NoError(s, say.Broadcast(s.host.Net, strconv.Itoa(s.next())))
	}
}

func (s *storm) playerActs(p *peer) {
	e, v := p.copyOf(s.host, pick(s.rng, s.entities)), int32(s.rng.IntN(4))
	switch n := s.rng.IntN(6); {
	case p != s.host && p.Status() != facet.Online:
	case n == 0 && aim.Has(p.View(), e):
		aim.Set(p.View(), e, point{float32(v), 1})
	case n == 1 && page.Has(p.View(), e):
		page.Mut(p.View(), e).Title = strconv.Itoa(int(v))
	case n == 2 && page.Has(p.View(), e):
		page.Mut(p.View(), e).Secret = v
	case n == 3 && private.Has(p.View(), e):
		private.Set(p.View(), e, v)
	case n == 4:
		if err := say.Send(p.Net, strconv.Itoa(s.next())); err != nil {
			require.ErrorIs(s, err, facet.ErrNoLink) // it has just been cut
		}
	}
}

func (s *storm) mishap(i int) {
	p := s.players[i]
	switch n := s.rng.IntN(6); {
	case p.Role() == facet.Offline:
		s.connect(i)
	case p.Status() != facet.Online:
	case n == 0:
		p.Disconnect()
	case n == 1 && s.host.player(p) != nil:
		s.host.player(p).Kick("")
	case n == 2:
		p.Cut()
	default:
		p.Conn.Deaf = !p.Conn.Deaf
	}
}

func (s *storm) connect(i int) {
	p, join := s.players[i], facet.Join{Name: strconv.Itoa(i)}
	if i%2 == 0 {
		join.Hello = []byte(join.Name) // an account
	}
	require.NoError(s, p.BeginConnect(p.Dial, join))
}

// describe returns e's values in w. Unless it is the viewer's own, what is private is left out.
func describe(w *ecs.World, e ecs.Entity, withPrivate bool) string {
	leaf, hasPage := page.Get(w, e)
	own, hasOwn := private.Get(w, e)
	if !withPrivate {
		leaf.Secret = 0
		own = 0
		hasOwn = false
	}
	data := get(blob, w, e)
	return fmt.Sprint(aim.Has(w, e), get(aim, w, e), get(place, w, e), hasPage, leaf, hasOwn, own, string(data[max(len(data)-1, 0):]))
}

func (s *storm) requireConverged() {
	w := s.host.World()
	require.Len(s, s.host.Players(), len(s.players))
	for _, p := range s.players {
		require.Equal(s, s.host.Roster(), p.Roster())
		seen := 0
		for e := range w.Entities() {
			if owner := s.host.Owner(w, e); s.host.Server().Sees(p.Me().ID, e) {
				seen++
				require.Equal(s, describe(w, e, owner == p.Me().ID), describe(p.View(), p.copyOf(s.host, e), true), "%v of %v", e, p.Me())
				require.Equal(s, owner, p.Owner(p.View(), p.copyOf(s.host, e)))
			}
		}
		require.Equal(s, seen, p.View().Len())
		var order []int
		for _, text := range p.said {
			n, err := strconv.Atoi(text)
			require.NoError(s, err)
			order = append(order, n)
		}
		require.IsIncreasing(s, order, "no message is repeated or out of order")
	}
	require.Len(s, slices.Compact(slices.Sorted(slices.Values(s.host.heard))), len(s.host.heard))
	require.Zero(s, s.host.Stats().Refused.Malformed+s.host.Stats().Resyncs)
}

// calm mends every link, and brings back everyone who has left.
func (s *storm) calm() {
	for range 2 {
		for i, p := range s.players[1:] {
			p.Conn.Deaf = false
			if p.Role() == facet.Offline {
				s.connect(i + 1)
			}
		}
		s.run(4 * time.Second)
	}
}

func TestClientsThatComeGoAndWriteAtRandomConverge(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inLab(t, func(l *lab) {
				s := &storm{lab: l, rng: rand.New(rand.NewPCG(seed, 0))}
				s.host = l.offline(facet.Config{ResumeGrace: 3 * time.Second, PauseAt: 8 << 10, Accept: byHello, DatagramRate: pick(s.rng, []int{7, 20, 60})})
				require.NoError(l, s.host.Listen(l.listener("")))
				s.players = []*peer{s.host}
				for i := range 4 {
					s.players = append(s.players, l.offline(facet.Config{}))
					s.players[i+1].Condition(pick(s.rng, []transport.Conditions{{}, farLink, badLink}))
					s.connect(i + 1)
				}
				l.settle()
				for range 3 {
					for range 400 {
						s.serverActs()
						for _, p := range s.players {
							s.playerActs(p)
						}
						if s.rng.IntN(25) == 0 {
							s.mishap(1 + s.rng.IntN(4))
						}
						l.step()
					}
					s.calm()
					s.requireConverged()
				}
			})
		})
	}
}
