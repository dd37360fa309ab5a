package directory

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// stamped is an entry with the time of its write, by JetStream's clock.
type stamped[T any] struct {
	entry   T
	written time.Time
}

// A mirror follows the bucket, from the first Sync on. JetStream tells watchers nothing of a key that
// expires, so the mirror works that out from the stamps.
type mirror struct {
	d        *Directory
	starting chan struct{} // held while the watch is replaced
	ctx      context.Context
	cancel   context.CancelFunc

	mu       sync.Mutex
	unwatch  context.CancelFunc // nil: no watch
	heard    time.Time          // when the watch began, or last delivered
	created  time.Time          // the bucket that it watches
	revision uint64
	// settled is the last revision that had none waiting behind it. Short of that a key may be missing,
	// since a watch skips a write that has been overwritten.
	settled  uint64
	advanced chan struct{} // closed and replaced when settled grows
	skew     time.Duration // JetStream's clock less this one
	elected  time.Time     // nobody could write before this
	pruned   time.Time
	rooms    catalogue
	servers  map[string]stamped[Server] // by key
}

func (m *mirror) init(d *Directory) {
	m.d, m.starting, m.advanced = d, make(chan struct{}, 1), make(chan struct{})
	m.rooms, m.servers = newCatalogue(), map[string]stamped[Server]{}
	m.ctx, m.cancel = context.WithCancel(context.Background())
}

func (m *mirror) close() { m.cancel() }

// Sync returns once Rooms and Servers reflect every write that was made before it.
func (d *Directory) Sync(ctx context.Context) error {
	m := &d.mirror
	return retry(ctx, func(ctx context.Context) error {
		info, err := d.info(ctx)
		if err != nil {
			return err
		}
		if !hasQuorum(info) {
			return errors.New("JetStream has no leader that a majority follows")
		}
		if err := m.follow(ctx, info); err != nil {
			return err
		}
		if info.State.Msgs == 0 {
			return nil
		}
		return m.reach(ctx, info.State.LastSeq)
	})
}

// hasQuorum reports whether servers can write. A replica with no leader also answers for its stream,
// as does a leader for up to 20 s after its followers have gone, and to both every server seems silent.
func hasQuorum(info *jetstream.StreamInfo) bool {
	const threeHeartbeats = 3 * time.Second
	if info.Cluster == nil {
		return true
	}
	votes := 1
	for _, peer := range info.Cluster.Replicas {
		if peer.Active > 0 && peer.Active < threeHeartbeats { // 0 is never
			votes++
		}
	}
	return info.Cluster.Leader != "" && votes > info.Config.Replicas/2
}

// follow starts a watch unless there is one.
func (m *mirror) follow(ctx context.Context, info *jetstream.StreamInfo) error {
	m.mu.Lock()
	if m.skew = time.Until(info.TimeStamp); info.Cluster != nil && info.Cluster.LeaderSince != nil {
		m.elected = *info.Cluster.LeaderSince
	}
	if !m.created.Equal(info.Created) {
		m.dropWatch()
		m.created, m.revision, m.settled = info.Created, 0, 0
		m.rooms = newCatalogue()
		clear(m.servers)
	}
	m.mu.Unlock()

	select {
	case m.starting <- struct{}{}:
		defer func() { <-m.starting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	m.mu.Lock()
	watching := m.unwatch != nil
	m.mu.Unlock()
	if watching {
		return nil
	}
	life, unwatch := context.WithCancel(m.ctx)
	keep := context.AfterFunc(ctx, unwatch) // ctx bounds the start alone
	watcher, err := m.d.kv.WatchAll(life)
	if keep(); err != nil {
		unwatch()
		return err
	}
	m.mu.Lock()
	m.unwatch, m.heard = unwatch, time.Now()
	m.mu.Unlock()
	go func() {
		for entry := range watcher.Updates() { // to the end, or the library's goroutine would block
			if entry != nil {
				m.apply(life, entry)
			}
		}
	}()
	return nil
}

func (m *mirror) dropWatch() {
	if m.unwatch != nil {
		m.unwatch()
		m.unwatch = nil
	}
}

// reach waits for a revision. A watch lives on one node, and takes many seconds to notice by itself
// that the node has gone, so one that makes no progress is dropped.
func (m *mirror) reach(ctx context.Context, revision uint64) error {
	for began := time.Now(); ; {
		m.mu.Lock()
		reached, advanced, left := m.settled >= revision, m.advanced, Attempt-min(time.Since(began), time.Since(m.heard))
		if !reached && left <= 0 {
			m.dropWatch()
		}
		m.mu.Unlock()
		if reached {
			return nil
		} else if left <= 0 {
			return errors.New("the watch has stalled")
		}
		select {
		case <-advanced:
		case <-time.After(left):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m *mirror) apply(watch context.Context, e jetstream.KeyValueEntry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if watch.Err() != nil {
		return
	}
	if m.heard = time.Now(); e.Delta() == 0 && e.Revision() > m.settled {
		close(m.advanced)
		m.settled, m.advanced = e.Revision(), make(chan struct{})
	}
	if e.Revision() <= m.revision { // a new watch begins with every key
		return
	}
	if key := e.Key(); strings.HasPrefix(key, roomPrefix) {
		if room, ok := decode[Room](e); ok {
			m.rooms.put(key, room)
		} else {
			m.rooms.remove(key)
		}
	} else if server, ok := decode[Server](e); ok && strings.HasPrefix(key, serverPrefix) {
		m.servers[key] = server
	} else {
		delete(m.servers, key)
	}
	m.revision = e.Revision()
	// At the same write in every process, so that all find the same names free.
	if beat := e.Created().Truncate(m.d.Beat()); beat.After(m.pruned) {
		expired := beat.Add(-m.d.Lease())
		m.pruned = beat
		m.rooms.prune(expired)
		maps.DeleteFunc(m.servers, func(_ string, s stamped[Server]) bool { return s.written.Before(expired) })
	}
}

// decode reports false for a deletion, or for what is not an entry.
func decode[T any](e jetstream.KeyValueEntry) (s stamped[T], ok bool) {
	s.written = e.Created()
	ok = e.Operation() == jetstream.KeyValuePut && json.Unmarshal(e.Value(), &s.entry) == nil
	return s, ok
}
