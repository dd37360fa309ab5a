package gamesim

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/facet/facet/filter"
)

// A secret is a text between these marks, so that it can be found in whatever a server sends.
const secretOpens, secretCloses = "<#", "#>"

// secrets checks that no client is sent a secret that it was never allowed to see.
type secrets struct {
	game    *game
	current []*secret
	byText  map[string]*secret
	found   func()
}

type secret struct {
	text  string
	thing *thing
	// holds reports whether the text is still the thing's, and allows who may see it besides the thing.
	holds   func(text string) bool
	allows  func(filter.Player) bool
	allowed []*person // at any time so far
}

func newSecrets(g *game) *secrets {
	s := &secrets{game: g, byText: map[string]*secret{}, found: g.counter("a secret reaches a client that may see it")}
	g.everyTick = append(g.everyTick, s.admit, s.search)
	return s
}

// make returns a new secret of t.
func (s *secrets) make(t *thing, allows func(filter.Player) bool, holds func(text string) bool) string {
	made := &secret{text: fmt.Sprint(secretOpens, s.game.next(), secretCloses), thing: t, holds: holds, allows: allows}
	s.current = append(s.current, made)
	s.byText[made.text] = made
	return made.text
}

// admit notes who may see each secret at this moment.
func (s *secrets) admit() {
	s.current = slices.DeleteFunc(s.current, func(c *secret) bool { return c.thing.gone || !c.holds(c.text) })
	for _, c := range s.current {
		for _, seat := range c.thing.realm.seats {
			if !slices.Contains(c.allowed, seat.person) && c.thing.shown(seat.player) && c.allows(seat.player) {
				c.allowed = append(c.allowed, seat.person)
			}
		}
	}
}

func (s *secrets) search() {
	s.game.network.mu.Lock()
	defer s.game.network.mu.Unlock()
	for _, p := range s.game.people {
		for _, msg := range p.sent {
			s.searchMessage(p, msg)
		}
		p.sent = nil
	}
}

func (s *secrets) searchMessage(p *person, msg []byte) {
	for _, rest := range bytes.Split(msg, []byte(secretOpens))[1:] {
		number, _, closed := bytes.Cut(rest, []byte(secretCloses))
		switch c := s.byText[secretOpens+string(number)+secretCloses]; {
		case c == nil || !closed:
		case slices.Contains(c.allowed, p):
			s.found()
		default:
			s.game.failf("%v was sent %s of %v, which was always hidden from it", p, c.text, c.thing)
		}
	}
}
