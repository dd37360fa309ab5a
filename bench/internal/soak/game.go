package soak

import (
	"math/rand/v2"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

const teams, things = 4, 200

// A spot's Y follows from its X, so a client can tell a delta that met the wrong base.
type spot struct{ X, Y int32 }

func spotAt(x int32) spot { return spot{x, x * x % 1009} }

var (
	value  = ecs.NewComponent[uint32]("value")
	place  = ecs.NewComponent[spot]("place")
	ledger = ecs.NewComponent[uint32]("ledger") // the sum of the values that its viewers see
	avatar = ecs.NewComponent[uint32]("avatar") // its player's id
	team   = ecs.NewComponent[int]("team")      // the server's own record of who sees an entity

	count = facet.NewMessage[uint32]("count", facet.BothWays)

	shared = schema.Must(
		schema.Share(value, schema.Reliable), schema.Share(ledger, schema.Reliable), schema.Share(avatar, schema.Once),
		schema.Share(place, schema.Acked, schema.Delta, schema.Serdes(serdes.Varint[spot]())),
		count.Entry(),
	)
)

// A game is the server's side: things that change, die and change team, as players do.
type game struct {
	*facet.Net
	rng     *rand.Rand
	teams   [teams]*filter.Source
	ledgers [teams]ecs.Entity
	things  [things]ecs.Entity
	resting bool
	note    func(error)
}

type seat struct {
	team int
	tally
}

func newGame(n *facet.Net, rng *rand.Rand, result *Result, note func(error)) *game {
	g := &game{Net: n, rng: rng, note: note}
	for t := range teams {
		g.teams[t] = n.Server().Filter()
		g.ledgers[t] = n.World().Spawn()
		g.show(g.ledgers[t], t)
	}
	for i := range g.things {
		g.replace(i)
	}
	g.balance()
	n.OnError(note)
	n.OnJoin(g.join)
	n.OnSuspend(func(p *facet.Player) { p.Data.(*seat).broken = true })
	n.OnTick(g.tick)
	count.Handle(n, func(p *facet.Player, number uint32) { p.Data.(*seat).receive(number, result) })
	return g
}

func (g *game) join(p *facet.Player) {
	s := &seat{team: g.rng.IntN(teams)}
	e := g.World().Spawn()
	p.Data = s
	g.teams[s.team].Add(p.ID())
	avatar.Set(g.World(), e, uint32(p.ID()))
	g.note(g.Server().SetNetworked(e, nil))
	g.note(g.Server().SetOwner(e, p.ID()))
}

func (g *game) tick(time.Duration) {
	if g.resting {
		return
	}
	w := g.World()
	pick := func() ecs.Entity { return g.things[g.rng.IntN(things)] }
	for range 20 {
		value.Set(w, pick(), g.rng.Uint32())
		at := place.Mut(w, pick())
		*at = spotAt((at.X + 1 + g.rng.Int32N(9)) % 10_000)
	}
	g.show(pick(), g.rng.IntN(teams))
	g.replace(g.rng.IntN(things))
	g.balance()
	for _, p := range g.Players() {
		s := p.Data.(*seat)
		if g.rng.IntN(20*rate) == 0 {
			g.teams[s.team].Remove(p.ID())
			s.team = g.rng.IntN(teams)
			g.teams[s.team].Add(p.ID())
		}
		s.sent++
		g.note(count.SendTo(g.Net, p.ID(), s.sent))
	}
}

func (g *game) show(e ecs.Entity, t int) {
	team.Set(g.World(), e, t)
	g.note(g.Server().SetNetworked(e, g.teams[t]))
}

func (g *game) replace(i int) {
	w := g.World()
	w.Delete(g.things[i])
	g.things[i] = w.Spawn()
	value.Set(w, g.things[i], g.rng.Uint32())
	place.Set(w, g.things[i], spotAt(g.rng.Int32N(10_000)))
	g.show(g.things[i], g.rng.IntN(teams))
}

func (g *game) balance() {
	for t, e := range g.ledgers {
		ledger.Set(g.World(), e, g.visible(t).values)
	}
}

// visible sums up what a team should see, from the game's records and not from the filters under test.
func (g *game) visible(t int) digest {
	return digestOf(g.World(), func(e ecs.Entity) bool {
		of, some := team.Get(g.World(), e)
		return !some || of == t
	})
}
