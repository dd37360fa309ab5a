package directory

import (
	"context"
	"io/fs"
	"net"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/cluster/internal/trunk"
)

const bucket = "test"

// lab is a NATS server on virtual time, and a Directory whose traffic with it can be spoilt.
type lab struct {
	*testing.T
	nats  *server.Server
	disk  string // its store
	port  port
	nc    *nats.Conn
	dir   *Directory
	store *faultyStore
}

// A port leads to whichever server is running.
type port struct{ atomic.Pointer[server.Server] }

func (p *port) InProcessConn() (net.Conn, error) {
	if s := p.Load(); s != nil {
		return s.InProcessConn()
	}
	return nil, net.ErrClosed
}

func withNATS(t *testing.T, test func(*lab)) {
	// A reconnect leaves a timer in a sync.Pool of nats.go's, and no other bubble may use it. Two
	// collections empty the pool.
	defer runtime.GC()
	defer runtime.GC()
	disk := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		l := &lab{T: t, disk: disk}
		l.start()
		t.Cleanup(func() {
			l.stop()
			time.Sleep(time.Minute) // for its timers
		})
		var err error
		l.nc, err = nats.Connect("", nats.InProcessServer(&l.port), nats.ReconnectWait(pause), nats.ReconnectJitter(0, 0),
			nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		require.NoError(t, err)
		t.Cleanup(l.nc.Close)
		test(l)
	})
}

func (l *lab) start() {
	var err error
	l.nats, err = server.NewServer(&server.Options{JetStream: true, StoreDir: l.disk, DontListen: true, NoSigs: true})
	require.NoError(l, err)
	l.nats.Start()
	l.port.Store(l.nats)
}

func (l *lab) stop() {
	l.port.Store(nil)
	l.nats.Shutdown()
	l.nats.WaitForShutdown()
}

// restart runs meanwhile while NATS is down, and returns once the connection is back.
func (l *lab) restart(meanwhile func()) {
	l.stop()
	meanwhile()
	l.start()
	time.Sleep(2 * pause)
	require.True(l, l.nc.IsConnected())
}

// snapshot returns a copy of the store.
func (l *lab) snapshot() fs.FS {
	dir := l.TempDir()
	l.restart(func() { require.NoError(l, os.CopyFS(dir, os.DirFS(l.disk))) })
	return os.DirFS(dir)
}

// rewind has NATS come back with another store.
func (l *lab) rewind(to fs.FS) {
	l.restart(func() {
		require.NoError(l, os.RemoveAll(l.disk))
		require.NoError(l, os.CopyFS(l.disk, to))
	})
}

func inLab(t *testing.T, test func(*lab)) {
	withNATS(t, func(l *lab) {
		l.dir = l.open()
		l.store = &faultyStore{KeyValue: l.dir.kv}
		l.dir.kv = l.store
		l.dir.js = faultyJetStream{l.dir.js, &l.store.cut}
		test(l)
	})
}

func (l *lab) open() *Directory {
	d, err := Open(l.Context(), l.nc, bucket, 0, 1)
	require.NoError(l, err)
	l.Cleanup(d.Close)
	return d
}

func (l *lab) try(name string, by trunk.ID) (*Lease, error) {
	lease, err := l.dir.Claim(l.Context(), func() Room { return Room{Name: name, Server: by} })
	if err == nil {
		l.Cleanup(lease.Release)
	}
	return lease, err
}

func (l *lab) claim(name string, by trunk.ID) *Lease {
	lease, err := l.try(name, by)
	require.NoError(l, err)
	return lease
}

// put writes an entry that nobody renews.
func (l *lab) put(room Room) {
	_, err := l.store.Put(l.Context(), roomKey(room.Name), encode(room))
	require.NoError(l, err)
}

func (l *lab) announce(id trunk.ID) {
	require.NoError(l, l.dir.Announce(l.Context(), Server{ID: id, MaxRooms: 1}))
}

func (l *lab) list() (names []string) {
	require.NoError(l, l.dir.Sync(l.Context()))
	for _, room := range l.dir.Rooms() {
		names = append(names, room.Name)
	}
	slices.Sort(names)
	return names
}

// lag has direct gets answered from now on by a replica that has no keys yet.
func (l *lab) lag() {
	_, err := l.nc.Subscribe("behind.>", func(m *nats.Msg) {
		_ = m.RespondMsg(&nats.Msg{Header: nats.Header{"Status": {"404"}}}) // the caller would time out
	})
	require.NoError(l, err)
	require.NoError(l, l.nats.GlobalAccount().AddMapping("$JS.API.DIRECT.GET.>", "behind.>"))
}

// faultyStore is the real bucket, behind a bad network.
type faultyStore struct {
	jetstream.KeyValue
	cut         atomic.Bool  // no write arrives
	lostAnswers atomic.Int32 // of the next updates that succeed
	beforeWatch func()
	watches     atomic.Int32
	deadWatches atomic.Int32 // the first so many deliver no more
	perEntry    time.Duration
}

func (s *faultyStore) Update(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if !s.cut.Load() {
		revision, err := s.KeyValue.Update(ctx, key, value, revision)
		if err != nil || s.lostAnswers.Load() == 0 {
			return revision, err
		}
		s.lostAnswers.Add(-1)
	}
	<-ctx.Done()
	return 0, ctx.Err()
}

// faultyJetStream is the way of a release.
type faultyJetStream struct {
	jetstream.JetStream
	cut *atomic.Bool
}

func (js faultyJetStream) PublishMsg(ctx context.Context, msg *nats.Msg, opts ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	if js.cut.Load() {
		return nil, nats.ErrTimeout
	}
	return js.JetStream.PublishMsg(ctx, msg, opts...)
}

type faultyWatcher struct {
	jetstream.KeyWatcher
	updates chan jetstream.KeyValueEntry
}

func (w faultyWatcher) Updates() <-chan jetstream.KeyValueEntry { return w.updates }

func (s *faultyStore) WatchAll(ctx context.Context, opts ...jetstream.WatchOpt) (jetstream.KeyWatcher, error) {
	if s.beforeWatch != nil {
		s.beforeWatch()
	}
	watcher, err := s.KeyValue.WatchAll(ctx, opts...)
	if err != nil {
		return nil, err
	}
	w, number := faultyWatcher{watcher, make(chan jetstream.KeyValueEntry)}, s.watches.Add(1)
	go func() {
		defer close(w.updates)
		for entry := range watcher.Updates() {
			time.Sleep(s.perEntry)
			if number > s.deadWatches.Load() {
				w.updates <- entry
			}
		}
	}()
	return w, nil
}
