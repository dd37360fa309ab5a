package interest

import (
	"errors"
	"maps"
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/server"
)

// key is a cell's lowest corner, in cells.
type key [3]int64

// The two ways in which a viewpoint covers a cell.
const (
	inView = iota
	nearby
	layers
)

// cell exists while an entity is in it or a viewpoint covers it.
type cell struct {
	key      key
	entities int
	crowds   [layers]crowd
}

// holds reports whether p is in the cell grown by margin. It is false for NaN.
func (c *cell) holds(p Point, margin float64) bool {
	x, y, z := float64(c.key[0]), float64(c.key[1]), float64(c.key[2])
	return p.X >= x-margin && p.X < x+1+margin && p.Y >= y-margin && p.Y < y+1+margin &&
		p.Z >= z-margin && p.Z < z+1+margin
}

// crowd is the audiences whose viewpoints cover one cell. Its filter stays the same node as they come and go, so
// moving a viewpoint costs nothing for each entity.
type crowd struct {
	watchers []watcher
	// The filter is made when an entity first needs it. Single players are in the source, which is
	// cheap to write; other audiences are in the group whose key is the crowd.
	players *filter.Source
	all     *filter.Node
	stale   bool // on cells.stale
}

// watcher is an audience in a crowd, with the number of its viewpoints that cover the cell.
type watcher struct {
	*audience
	viewpoints int
}

// filter returns the node of the crowd's players, and makes it the first time.
func (c *crowd) filter(in *cells) *filter.Node {
	if c.all == nil {
		c.players = in.srv.Filter()
		c.all = c.players.Extend(filter.Group(c))
		for _, w := range c.watchers {
			in.publish(c, w.audience, true)
		}
	}
	return c.all
}

// cells holds the cells in use.
type cells struct {
	srv   *server.Server
	byKey map[key]*cell
	peak  int      // the most that byKey has held
	spare []*cell  // empty, with their filters, for reuse
	stale []*crowd // whose group must be set again
}

// at returns the cell at k, and makes it if need be. The caller must occupy or cover it.
func (cs *cells) at(k key) *cell {
	c := cs.byKey[k]
	if c != nil {
		return c
	}
	if last := len(cs.spare) - 1; last >= 0 {
		c = cs.spare[last]
		cs.spare = slices.Delete(cs.spare, last, last+1)
	} else {
		c = &cell{}
	}
	c.key = k
	cs.byKey[k] = c
	cs.peak = max(cs.peak, len(cs.byKey))
	return c
}

func (cs *cells) dropIfUnused(c *cell) {
	if c.entities > 0 || len(c.crowds[inView].watchers) > 0 || len(c.crowds[nearby].watchers) > 0 {
		return
	}
	delete(cs.byKey, c.key)
	if len(cs.spare) < maxKept {
		cs.spare = append(cs.spare, c)
	}
}

func (cs *cells) occupy(k key) *cell {
	c := cs.at(k)
	c.entities++
	return c
}

// vacate undoes an occupy. It does nothing for nil.
func (cs *cells) vacate(c *cell) {
	if c != nil {
		c.entities--
		cs.dropIfUnused(c)
	}
}

// cover counts one more of a's viewpoints on a cell.
func (cs *cells) cover(k key, layer int, a *audience) *cell {
	c := cs.at(k)
	crowd := &c.crowds[layer]
	if i := crowd.find(a); i >= 0 {
		crowd.watchers[i].viewpoints++
	} else {
		crowd.watchers = append(crowd.watchers, watcher{a, 1})
		cs.publish(crowd, a, true)
	}
	return c
}

// uncover undoes a cover.
func (cs *cells) uncover(c *cell, layer int, a *audience) {
	crowd := &c.crowds[layer]
	i := crowd.find(a)
	crowd.watchers[i].viewpoints--
	if crowd.watchers[i].viewpoints == 0 {
		crowd.watchers = slices.Delete(crowd.watchers, i, i+1)
		cs.publish(crowd, a, false)
		cs.dropIfUnused(c)
	}
}

func (c *crowd) find(a *audience) int {
	return slices.IndexFunc(c.watchers, func(w watcher) bool { return w.audience == a })
}

// publish tells a crowd's filter that a has come or gone.
func (cs *cells) publish(c *crowd, a *audience, came bool) {
	switch {
	case c.all == nil:
	case a.group != nil:
		if !c.stale {
			c.stale = true
			cs.stale = append(cs.stale, c)
		}
	case came:
		c.players.Add(a.player)
	default:
		c.players.Remove(a.player)
	}
}

// settle sets the group of each crowd that has changed, once. It also rebuilds byKey if most of its cells have
// gone, since a map never shrinks.
func (cs *cells) settle() error {
	var err error
	var groups []filter.Input
	for _, c := range cs.stale {
		c.stale = false
		groups = groups[:0]
		for _, w := range c.watchers {
			if w.group != nil {
				groups = append(groups, w.group)
			}
		}
		var members filter.Input
		if len(groups) > 0 {
			members = filter.AnyOf(groups...)
		}
		err = errors.Join(err, cs.srv.SetGroup(c, members))
	}
	cs.stale = emptied(cs.stale)
	if cs.peak > maxKept && len(cs.byKey) < cs.peak/4 {
		cs.byKey, cs.peak = maps.Collect(maps.All(cs.byKey)), len(cs.byKey)
	}
	return err
}
