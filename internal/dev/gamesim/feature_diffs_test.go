package gamesim

import (
	"strings"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

// Components with schema.Diff: numbers that are predicted, texts that are edited, and hidden fields.

var (
	trail  = ecs.NewComponent[place]("trail")
	glide  = ecs.NewComponent[place]("glide")
	scroll = ecs.NewComponent[string]("scroll")
	banner = ecs.NewComponent[string]("banner")
	shield = ecs.NewComponent[gear]("shield")
)

func init() {
	varints := schema.Serdes(serdes.Varint[place]())
	register(joinDiffs,
		schema.Share(trail, schema.Reliable, schema.Diff, varints),
		schema.Share(glide, schema.Acked, schema.Diff, varints),
		schema.Share(scroll, schema.Reliable, schema.Diff),
		schema.Share(banner, schema.Acked, schema.Diff),
		shareGear(shield, schema.Acked, schema.Diff),
	)
}

func joinDiffs(g *game) {
	walk := func(_ *thing, at place) place { return place{X: at.X + 100, Y: g.next()} }
	// edit drops the start of a long text, and puts a new word somewhere in it.
	edit := func(_ *thing, old string) string {
		const length = 200
		old = strings.Repeat(".", length) + old
		old = old[len(old)-length:]
		at := g.dice.IntN(length)
		return old[:at] + text(g.next(), true) + old[at:]
	}
	newColumn(g, trail).vary(g, 3, walk)
	newColumn(g, glide).vary(g, 3, walk)
	newColumn(g, scroll).vary(g, 2, edit)
	newColumn(g, banner).vary(g, 2, edit)
	newGearColumn(g, shield, 2)
}
