package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster/internal/directory"
)

// open carries out an order: it reserves the name here, claims it in the directory, builds the game and
// starts it.
func (s *Server) open(ctx context.Context, o order) (directory.Room, error) {
	r, err := s.reserve(o)
	if err != nil {
		return directory.Room{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	lease, err := s.c.dir.Claim(ctx, r.snapshot)
	if err != nil {
		s.forget(r)
		return directory.Room{}, err
	}
	defer context.AfterFunc(lease.Context(), cancel)()
	game, err := s.start(ctx, r, lease)
	if err != nil {
		lease.Release()
		s.forget(r)
		return directory.Room{}, fmt.Errorf("cluster: opening room %q: %w", o.Name, err)
	}
	s.mu.Lock()
	s.leases[lease.Number] = lease
	s.mu.Unlock()
	entry := r.begin(lease, game)
	go s.host(r, lease, game)
	lease.Write()
	news, _ := json.Marshal(entry)                  // an entry has no field that can fail to encode
	_ = s.c.nc.Publish(s.c.subjects.owners(), news) // a gateway that misses it learns at the next join
	return entry, nil
}

// reserve takes a room's name and one of MaxRooms on this server. The caller gives both back with forget.
func (s *Server) reserve(o order) (*room, error) {
	if err := checkRoom(o.Name, o.Meta); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.draining:
		return nil, fmt.Errorf("%w: this one is draining or closed", ErrNoServer)
	case s.rooms[o.Name] != nil:
		return nil, fmt.Errorf("%w: %q", ErrTaken, o.Name)
	case len(s.rooms) >= s.cfg.MaxRooms:
		return nil, fmt.Errorf("%w: this one has its %d", ErrNoServer, s.cfg.MaxRooms)
	}
	r := newRoom(directory.Room{Name: o.Name, Pool: o.Pool, Meta: maps.Clone(o.Meta), Server: s.id, Host: s.cfg.Name}, s.endpoint)
	s.rooms[o.Name] = r
	s.hosting.Add(1)
	return r, nil
}

func (s *Server) forget(r *room) {
	s.mu.Lock()
	delete(s.rooms, r.name)
	s.mu.Unlock()
	close(r.gone)
	s.hosting.Done()
}

// start has the game build the room, and runs it.
func (s *Server) start(ctx context.Context, r *room, lease *directory.Lease) (*facet.Room, error) {
	handle := &Room{listingOf(r.snapshot()), r}
	handle.Lease = lease.Number
	n, err := guarded(func() (*facet.Net, error) { return s.cfg.Open(ctx, handle) })
	switch {
	case err != nil:
		return nil, openError{err}
	case n == nil:
		return nil, misuse("ServerConfig.Open returned no Net")
	case s.ctx.Err() != nil:
		n.Close()
		return nil, facet.ErrClosed
	case !lease.Held():
		n.Close()
		return nil, ErrLeaseLost
	}
	r.count(n)
	return s.games.Open(r.name, n)
}

// host looks after an open room. It returns once the room has closed and its name is free again.
func (s *Server) host(r *room, lease *directory.Lease, game *facet.Room) {
	s.watch(r, lease, game)
	if cause := context.Cause(lease.Context()); errors.Is(cause, ErrLeaseLost) {
		s.endpoint.Disown(lease.Number) // before the room closes, so that not even a goodbye goes out
		s.c.cfg.OnError(fmt.Errorf("room %q closes: %w", r.name, cause))
	}
	game.Close()
	_ = game.Wait() // Rooms has logged a panic
	s.mu.Lock()
	delete(s.leases, lease.Number)
	s.mu.Unlock()
	s.endpoint.Disown(lease.Number)
	lease.Release()
	s.forget(r)
}

// watch returns when the room has closed, or when it must close because the lease or the server has ended.
func (s *Server) watch(r *room, lease *directory.Lease, game *facet.Room) {
	clock := time.NewTicker(time.Second)
	defer clock.Stop()
	for {
		select {
		case <-clock.C:
			if lease.Held() { // Held reads the clocks; the lease's own timer stops while the machine is suspended
				r.tidy(s.cfg.KeepEmpty)
				continue
			}
		case <-game.Net().Done():
		case <-lease.Context().Done():
		case <-s.ctx.Done():
		}
		return
	}
}
