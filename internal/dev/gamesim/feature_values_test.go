package gamesim

import (
	"strings"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
)

// Components of every mode, with and without deltas and hidden fields, and bursts of large ones.

type place struct{ X, Y int32 }

var (
	score   = ecs.NewComponent[int32]("score")
	tally   = ecs.NewComponent[place]("tally")
	heading = ecs.NewComponent[int32]("heading")
	spot    = ecs.NewComponent[place]("spot")
	breed   = ecs.NewComponent[int32]("breed")
	flagged = ecs.NewTag("flagged")
	diary   = ecs.NewComponent[string]("diary")
	cargo   = ecs.NewComponent[string]("cargo")
	armour  = ecs.NewComponent[gear]("armour")
	pouch   = ecs.NewComponent[gear]("pouch")
)

func init() {
	register(joinValues,
		schema.Share(score, schema.Reliable),
		schema.Share(tally, schema.Reliable, schema.Delta),
		schema.Share(heading, schema.Unreliable),
		schema.Share(spot, schema.Acked, schema.Delta),
		schema.Share(breed, schema.Once),
		schema.Share(flagged, schema.Reliable),
		schema.Share(diary, schema.Acked, schema.To(filter.Owner)),
		schema.Share(cargo, schema.Reliable),
		shareGear(armour, schema.Acked, schema.Delta),
		shareGear(pouch, schema.Reliable),
	)
}

func joinValues(g *game) {
	number := func(*thing, int32) int32 { return g.next() }
	move := func(_ *thing, at place) place {
		*pickOne(g, []*int32{&at.X, &at.Y}) = g.next()
		return at
	}
	newColumn(g, score).vary(g, 2, number)
	newColumn(g, tally).vary(g, 3, move)
	newColumn(g, spot).vary(g, 4, move)
	newColumn(g, flagged).vary(g, 1, func(*thing, struct{}) struct{} { return struct{}{} })
	newGearColumn(g, armour, 4)
	newGearColumn(g, pouch, 2)

	// An unreliable value is sent all the time, which would hide what goes wrong in silence, so few things have one.
	headings := newColumn(g, heading)
	g.thingAction("set heading", 1, func(t *thing) bool {
		headings.set(t, g.next())
		return true
	})
	g.thingAction("remove heading", 2, headings.remove)

	breeds := newColumn(g, breed)
	g.newThing = append(g.newThing, func(t *thing) { breeds.set(t, g.next()) })

	diaries := newColumn(g, diary)
	diaries.seenAs = func(t *thing, p filter.Player, v string) (string, bool) { return v, t.ownedBy(p) }
	diaries.vary(g, 2, func(t *thing, _ string) string {
		return g.secrets.make(t, t.ownedBy, func(text string) bool { return diaries.values[t] == text })
	})

	cargoes := newColumn(g, cargo)
	g.thingAction("set a large value", 1, func(t *thing) bool {
		cargoes.set(t, text(g.next(), true)+strings.Repeat(".", g.dice.IntN(maxBurst>>g.dice.IntN(4))))
		return true
	})
	g.thingAction("remove a large value", 4, cargoes.remove)
}

// maxBurst is the most bytes in one large value: eight seconds of a narrow link, and over its IdleTimeout.
const maxBurst = 512 << 10
