package capacity

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/workload"
)

// A Shape is some rooms that play one workload.
type Shape struct {
	Spec  workload.Spec
	Rooms int
	// Inputs makes every player send a datagram in each tick.
	Inputs bool
}

// A Host runs rooms for InRooms, in the server's process.
type Host struct {
	Addr, Fingerprint string
	// Open starts to run a Net as the room with this name.
	Open func(name string, n *facet.Net) error
}

// input is the size of a game's controls: a direction, an aim and some buttons.
var input = facet.NewMessage[[4]float32]("input", facet.ToServer, facet.Unreliable())

// Direct is the Host that serves QUIC itself, with facet.Rooms.
func Direct([]Endpoint) (Host, error) {
	listener, err := ListenQUIC()
	if err != nil {
		return Host{}, err
	}
	rooms, err := facet.NewRooms(listener)
	return Host{listener.Addr().String(), listener.Fingerprint(), func(name string, n *facet.Net) error {
		_, err := rooms.Open(name, n)
		return err
	}}, err
}

// InRooms serves a shape in rooms that run on their own goroutines and clocks. Two such loops
// differ only in their host and its helpers.
func InRooms(name string, shape Shape, newHost func(helpers []Endpoint) (Host, error), helpers ...Helper) Loop {
	shape.Spec.Shared = append(slices.Clone(shape.Spec.Shared), input.Entry())
	return Loop{Name: name, Helpers: helpers, Rooms: shape.Rooms, Dial: shape.dial, Listen: func(helpers []Endpoint) (Server, error) {
		host, err := newHost(helpers)
		if err != nil {
			return nil, err
		}
		s := &inRooms{at: Endpoint{host.Addr, host.Fingerprint, shape.Rooms * shape.Spec.Players}}
		opened := time.Now()
		for i := range shape.Rooms {
			spec := shape.Spec
			spec.Entities += i // so that no room's view passes for another's
			r, err := newRoom(spec)
			if err != nil {
				return nil, err
			}
			// Rooms that ticked together would share wake-ups and writes, which real ones do not.
			sleepToPhase(opened.Add(-part(i, shape.Rooms)))
			if err := host.Open(strconv.Itoa(i), r.net); err != nil {
				return nil, err
			}
			s.rooms = append(s.rooms, r)
		}
		return s, nil
	}}
}

// part returns i nths of a tick.
func part(i, n int) time.Duration { return time.Duration(i * int(step) / n) }

func (s Shape) dial(ctx context.Context, at Endpoint, player int) (Client, error) {
	var onTick func(*watcher)
	if s.Inputs {
		// Each player has a moment of its own in the tick, as one with its own clock has.
		delay := part(player, s.Rooms*s.Spec.Players)
		onTick = func(w *watcher) {
			time.AfterFunc(delay, func() {
				w.mu.Lock()
				defer w.mu.Unlock()
				_ = input.Send(w.net, [4]float32{0.6, 0.8, 1.5, 3}) // the server counts those that arrive
			})
		}
	}
	return watch(ctx, at, s.Spec, facet.Join{Room: strconv.Itoa(player % s.Rooms)}, onTick)
}

type inRooms struct {
	at    Endpoint
	rooms []*room
}

func (s *inRooms) Endpoint() Endpoint { return s.at }

func (s *inRooms) Admit(ctx context.Context) error {
	_, err := s.gather(ctx)
	return err
}

// Prepare has nothing to do, since all of this loop's work counts.
func (*inRooms) Prepare(int) {}

func (s *inRooms) Play(n int) (Sample, error) {
	for _, r := range s.rooms {
		r.turns <- n
	}
	defer time.Sleep(step) // the last tick's packets leave in the background
	return s.gather(context.Background())
}

// gather waits until every room rests, and adds up their turns.
func (s *inRooms) gather(ctx context.Context) (sum Sample, err error) {
	for i, r := range s.rooms {
		select {
		case t := <-r.rested:
			if err := r.Err(); err != nil {
				return sum, fmt.Errorf("room %d: %w", i, err)
			}
			sum.Began = append(sum.Began, t.began)
			sum.Bytes += t.bytes
			sum.Inputs += t.inputs
		case <-r.net.Done():
			return sum, fmt.Errorf("room %d has closed", i)
		case <-ctx.Done():
			return sum, ctx.Err()
		}
	}
	return sum, nil
}

func (s *inRooms) Visible(player int) workload.Checksum {
	return s.rooms[player%len(s.rooms)].Visible(player / len(s.rooms))
}
