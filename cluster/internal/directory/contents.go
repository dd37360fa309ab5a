package directory

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// stamped is an entry with the time of its write, by JetStream's clock.
type stamped[T any] struct {
	entry   T
	written time.Time
}

// contents is the bucket as one watch has told it. JetStream tells watchers nothing of a key that
// expires, so contents works that out from the stamps.
type contents struct {
	rooms   catalogue
	servers map[string]stamped[Server] // by key

	revision uint64    // of the last write
	written  time.Time // the latest stamp of any
	pruned   time.Time
}

func newContents() *contents {
	return &contents{rooms: newCatalogue(), servers: map[string]stamped[Server]{}}
}

func (c *contents) apply(e jetstream.KeyValueEntry, timing Timing) {
	if key := e.Key(); strings.HasPrefix(key, roomPrefix) {
		if room, ok := decode[Room](e); ok {
			c.rooms.put(key, room)
		} else {
			c.rooms.remove(key)
		}
	} else if server, ok := decode[Server](e); ok && strings.HasPrefix(key, serverPrefix) {
		c.servers[key] = server
	} else {
		delete(c.servers, key)
	}
	c.revision = e.Revision()
	if e.Created().After(c.written) {
		c.written = e.Created()
	}
	// At the same write in every process, so that all find the same names free.
	if beat := e.Created().Truncate(timing.Beat()); beat.After(c.pruned) {
		expired := beat.Add(-timing.Lease())
		c.pruned = beat
		c.rooms.prune(expired)
		maps.DeleteFunc(c.servers, func(_ string, s stamped[Server]) bool { return s.written.Before(expired) })
	}
}

// contradicts reports whether JetStream has gone back to an earlier state, and is using revisions again
// that c has passed. A replica that is only behind has an earlier stamp too.
func (c *contents) contradicts(state jetstream.StreamState) bool {
	return 0 < state.LastSeq && state.LastSeq <= c.revision && state.LastTime.After(c.written)
}

// decode reads the entry in a write. It reports false for a deletion, or for a value that is not an entry.
func decode[T any](e jetstream.KeyValueEntry) (s stamped[T], ok bool) {
	s.written = e.Created()
	ok = e.Operation() == jetstream.KeyValuePut && json.Unmarshal(e.Value(), &s.entry) == nil
	return s, ok
}
