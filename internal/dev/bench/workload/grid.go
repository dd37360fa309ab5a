package workload

import "github.com/facet/facet/filter"

// A grid is spatial interest written by hand: one source for each zone, holding
// the players who see it. Zones are numbered row by row, and wrap both ways.
type grid struct {
	columns, rows int
	watchers      []*filter.Source // by zone
	entityZone    []int
	playerZone    []int
}

func newGrid(game *Game) *grid {
	g := &grid{
		columns:    game.spec.Columns,
		rows:       game.spec.Rows,
		watchers:   make([]*filter.Source, game.spec.Columns*game.spec.Rows),
		entityZone: make([]int, len(game.Entities)),
		playerZone: make([]int, len(game.Players)),
	}
	for zone := range g.watchers {
		g.watchers[zone] = game.Server.Filter()
	}
	for i := range g.entityZone {
		g.entityZone[i] = i % len(g.watchers)
	}
	for p, player := range game.Players {
		g.playerZone[p] = game.rng.pick(len(g.watchers))
		for _, zone := range g.around(p) {
			g.watchers[zone].Add(player)
		}
	}
	return g
}

func (g *grid) shift(zone, east, south int) int {
	return (zone/g.columns+south+g.rows)%g.rows*g.columns + (zone+east+g.columns)%g.columns
}

// around returns the zones that player p sees.
func (g *grid) around(p int) (zones [9]int) {
	for i := range zones {
		zones[i] = g.shift(g.playerZone[p], i%3-1, i/3-1)
	}
	return zones
}

func (g *grid) watchersOf(entity int) *filter.Source { return g.watchers[g.entityZone[entity]] }

// stepEntity moves an entity east and returns who sees it there.
func (g *grid) stepEntity(entity int) *filter.Source {
	g.entityZone[entity] = g.shift(g.entityZone[entity], 1, 0)
	return g.watchersOf(entity)
}

func (g *grid) stepPlayer(p int, player filter.Player) {
	from := g.playerZone[p]
	for south := -1; south <= 1; south++ {
		g.watchers[g.shift(from, -1, south)].Remove(player)
		g.watchers[g.shift(from, 2, south)].Add(player)
	}
	g.playerZone[p] = g.shift(from, 1, 0)
}
