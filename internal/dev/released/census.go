//go:build !js

package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
)

// census describes a world as lines of text, without any of Facet's codecs or filters.
type census struct {
	net   *facet.Net
	world *ecs.World
	// viewer, unless it is 0, leaves out what the rules hide from that player.
	viewer filter.Player
}

func (c census) shows(e ecs.Entity) bool { return c.viewer == 0 || !sealed.Has(c.world, e) }

// values has a line for each entity, and for each of its components and pairs.
func (c census) values() string {
	var lines []string
	for e := range c.world.Entities() {
		if !c.shows(e) {
			continue
		}
		name, _ := label.Get(c.world, e)
		for _, fact := range c.facts(e) {
			lines = append(lines, name+": "+fact)
		}
	}
	return sorted(lines)
}

func (c census) facts(e ecs.Entity) []string {
	w := c.world
	facts := slices.Concat([]string{"exists"},
		fact(w, e, cargo), fact(w, e, wind), fact(w, e, drift), fact(w, e, dial), fact(w, e, distance),
		fact(w, e, sealed), fact(w, e, lit), fact(w, e, hero.Tag()))
	if v, ok := purse.Get(w, e); ok {
		if c.viewer != 0 && c.net.Owner(w, e) != c.viewer {
			v.Gold = 0
		}
		facts = append(facts, fmt.Sprint("purse ", v))
	}
	if v, ok := terrain.Get(w, e); ok {
		facts = append(facts, fmt.Sprint("terrain ", len(v), crc32.ChecksumIEEE(v)))
	}
	for target, v := range guards.Targets(w, e) {
		if c.shows(target) {
			name, _ := label.Get(w, target)
			facts = append(facts, fmt.Sprint("guards ", name, " ", v))
		}
	}
	return facts
}

// fact is a component's value as JSON, or nothing if e has none.
func fact[T any](w *ecs.World, e ecs.Entity, c ecs.Component[T]) []string {
	v, ok := c.Get(w, e)
	if !ok {
		return nil
	}
	return []string{c.Name() + " " + string(must(json.Marshal(v)))}
}

// withPlayers is values, and also what only a live game knows: the roster and the owners.
func (c census) withPlayers(roster []facet.Member) string {
	lines := []string{c.values(), fmt.Sprint("roster ", roster)}
	for e, name := range label.All(c.world) {
		if c.shows(e) {
			lines = append(lines, fmt.Sprint(name, ": owner ", c.net.Owner(c.world, e)))
		}
	}
	return sorted(lines)
}

func sorted(lines []string) string {
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// comparison is two censuses that should be equal.
type comparison struct{ stage, got, want string }

// String lists the first lines that only one of the two has.
func (c *comparison) String() string {
	return fmt.Sprintf("the view %s\nmissing:\n%s\nunexpected:\n%s", c.stage, only(c.want, c.got), only(c.got, c.want))
}

func only(in, notIn string) string {
	others := strings.Split(notIn, "\n")
	lines := slices.DeleteFunc(strings.Split(in, "\n"), func(line string) bool { return slices.Contains(others, line) })
	return sorted(lines[:min(len(lines), 10)])
}
