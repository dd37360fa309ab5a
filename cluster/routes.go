package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/facet/facet/cluster/internal/directory"
	"github.com/facet/facet/cluster/internal/trunk"
)

const (
	// maxRoutes is how many rooms' owners a gateway remembers, besides those that it has players in.
	maxRoutes = 1 << 16
	// findAgain is the pause before another look for a room that is opening, or out of reach.
	findAgain = 50 * time.Millisecond
)

// routes is a gateway's knowledge of who owns which room. It never goes back to an older lease.
type routes struct {
	dir      *directory.Directory
	endpoint *trunk.Endpoint

	mu    sync.Mutex
	known *simplelru.LRU[string, heard]
}

type heard struct {
	trunk.Route
	at time.Time
}

func newRoutes(dir *directory.Directory, endpoint *trunk.Endpoint) *routes {
	known, _ := simplelru.NewLRU[string, heard](maxRoutes, nil) // it fails only for a size of 0
	return &routes{dir: dir, endpoint: endpoint, known: known}
}

// learn records a route unless a newer one is known, and returns the newer of the two. It ends any trunk
// to an older owner of the room.
func (rs *routes) learn(route trunk.Route) trunk.Route {
	rs.mu.Lock()
	// A route that has been known for longer than a lease gives way even to a lower number, in case the numbers have gone back.
	if old, ok := rs.known.Get(route.Room); ok && old.Lease >= route.Lease && time.Since(old.at) < rs.dir.Lease() {
		route = old.Route
	} else {
		rs.known.Add(route.Room, heard{route, time.Now()})
	}
	rs.mu.Unlock()
	rs.endpoint.Fence(route)
	return route
}

func (rs *routes) recall(name string) (heard, bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.known.Get(name)
}

// find returns where a room is. While the directory is out of reach it goes by memory, so that
// players can resume; an owner that has lost the room refuses them.
func (rs *routes) find(ctx context.Context, name string) (trunk.Route, error) {
	for {
		room, err := rs.dir.Find(ctx, name)
		old, known := rs.recall(name)
		if known && errors.Is(err, ErrNoRoom) { // a replica may be behind, and the refusal would be final
			room, err = rs.dir.Confirm(ctx, name)
		}
		switch {
		case err == nil && room.Lease != 0:
			return rs.learn(room.Route()), nil
		case known && errors.Is(err, ErrUnavailable):
			return old.Route, nil
		case err != nil && !errors.Is(err, ErrUnavailable):
			return trunk.Route{}, err
		}
		select {
		case <-ctx.Done():
			return trunk.Route{}, fmt.Errorf("%w: finding room %q: %w", ErrUnavailable, name, errors.Join(err, ctx.Err()))
		case <-time.After(findAgain):
		}
	}
}
