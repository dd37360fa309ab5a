package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/facet/facet/cluster/internal/directory"
	"github.com/facet/facet/cluster/internal/trunk"
)

// Rule says which rooms will do for a player, and what to create if none has a seat.
type Rule struct {
	// Pool names a family of rooms, in up to 100 bytes. Only its own rooms are considered, and a new
	// one is named Pool, a hyphen and a number that no other room has at the time.
	Pool string
	// Meta is a new room's.
	Meta Meta
	// Fits reports whether a room will do. By default it must have all of Meta.
	Fits func(Listing) bool
}

const maxPool = 100

func (r Rule) fits(room directory.Room) bool {
	if r.Fits != nil {
		return r.Fits(listingOf(room))
	}
	for key, want := range r.Meta {
		if got, ok := room.Meta[key]; !ok || got != want {
			return false
		}
	}
	return true
}

// A booking asks a room's owner for a seat, on condition that Meta is still what the rule saw.
type booking struct {
	Name string `json:"name"`
	Pool string `json:"pool"`
	Meta Meta   `json:"meta,omitempty"`
}

// JoinOrCreate finds a player a seat: in the fullest room that fits the rule, or else in a new one,
// placed as by Create. The room holds the seat for ten seconds, for whoever joins it next, so a
// crowd fills one room after another. It holds it for longer while a client that has arrived is
// waiting for its turn to join. Send the player there with the Listing's Name, as Join.Room
// or in a Redirect.
func (c *Cluster) JoinOrCreate(ctx context.Context, rule Rule) (Listing, error) {
	return listed(c.joinOrCreate(ctx, rule))
}

func (c *Cluster) joinOrCreate(ctx context.Context, rule Rule) (directory.Room, error) {
	if rule.Pool == "" {
		return directory.Room{}, misuse("Rule.Pool is empty")
	}
	if err := errors.Join(checkText("Rule.Pool", rule.Pool, maxPool), checkRoom("", rule.Meta)); err != nil {
		return directory.Room{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*directory.Patience)
	defer cancel()
	s := search{c: c, rule: rule, silent: map[trunk.ID]bool{}}
	if room, ok := s.book(ctx); ok {
		return room, nil
	}
	// One caller of a pool goes on at a time, since the room that it creates will seat the next.
	// Between processes the name does the same: all pick one, and those that lose it look again.
	end, err := c.creating.take(ctx, rule.Pool)
	if err != nil {
		return directory.Room{}, err
	}
	defer end()
	for number := 1; ; number++ {
		if err := c.dir.Sync(ctx); err != nil {
			return directory.Room{}, err
		}
		number = c.dir.FreeNumber(rule.Pool, number) // before booking: a room that appears later is then either booked or has this name
		if room, ok := s.book(ctx); ok {
			return room, nil
		}
		room, err := c.place(ctx, order{Name: directory.PoolName(rule.Pool, number), Pool: rule.Pool, Meta: rule.Meta})
		if !errors.Is(err, ErrTaken) {
			return room, err
		}
	}
}

// search is what one JoinOrCreate has found out.
type search struct {
	c      *Cluster
	rule   Rule
	silent map[trunk.ID]bool
}

// book asks the owners of the rooms that seem to have a seat, the fullest first.
func (s *search) book(ctx context.Context) (directory.Room, bool) {
	rooms := s.c.dir.Vacant(s.rule.Pool)
	slices.SortFunc(rooms, func(a, b directory.Room) int {
		return cmp.Or(cmp.Compare(b.Players+b.Seats, a.Players+a.Seats), strings.Compare(a.Name, b.Name))
	})
	for _, seen := range rooms {
		if s.silent[seen.Server] || !s.rule.fits(seen) {
			continue
		}
		room, err := s.ask(ctx, seen)
		if errors.Is(err, errNoSeat) && room.Pool == s.rule.Pool && room.Players+room.Seats < room.Capacity && s.rule.fits(room) {
			room, err = s.ask(ctx, room) // its Meta had changed, but it still fits
		}
		if err == nil || errors.Is(err, errNoSeat) {
			s.c.dir.Learn(room)
		}
		if err == nil {
			return room, true
		}
		s.silent[seen.Server] = errors.Is(err, ErrUnavailable)
	}
	return directory.Room{}, false
}

// ask asks a room's owner to book a seat.
func (s *search) ask(ctx context.Context, room directory.Room) (directory.Room, error) {
	patience := directory.Attempt
	if room.Lease == 0 && s.c.answers(ctx, room.Server) { // it is still opening
		patience = directory.Patience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return call(ctx, s.c, s.c.subjects.seat(room.Server), booking{room.Name, room.Pool, room.Meta})
}
