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

// testbed is a NATS server on virtual time, and a Directory whose traffic with it can be spoilt.
type testbed struct {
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

func withNATS(t *testing.T, test func(*testbed)) {
	// A reconnect leaves a timer in a sync.Pool of nats.go's, and no other bubble may use it. Two
	// collections empty the pool.
	defer runtime.GC()
	defer runtime.GC()
	disk := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		bed := &testbed{T: t, disk: disk}
		bed.start()
		t.Cleanup(func() {
			bed.stop()
			time.Sleep(time.Minute) // for its timers
		})
		var err error
		bed.nc, err = nats.Connect("", nats.InProcessServer(&bed.port), nats.ReconnectWait(pause), nats.ReconnectJitter(0, 0),
			nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		require.NoError(t, err)
		t.Cleanup(bed.nc.Close)
		test(bed)
	})
}

func (bed *testbed) start() {
	var err error
	bed.nats, err = server.NewServer(&server.Options{JetStream: true, StoreDir: bed.disk, DontListen: true, NoSigs: true})
	require.NoError(bed, err)
	bed.nats.Start()
	bed.port.Store(bed.nats)
}

func (bed *testbed) stop() {
	bed.port.Store(nil)
	bed.nats.Shutdown()
	bed.nats.WaitForShutdown()
}

// restart runs meanwhile while NATS is down, and returns once the connection is back.
func (bed *testbed) restart(meanwhile func()) {
	bed.stop()
	meanwhile()
	bed.start()
	time.Sleep(2 * pause)
	require.True(bed, bed.nc.IsConnected())
}

// snapshot returns a copy of the store.
func (bed *testbed) snapshot() fs.FS {
	dir := bed.TempDir()
	bed.restart(func() { require.NoError(bed, os.CopyFS(dir, os.DirFS(bed.disk))) })
	return os.DirFS(dir)
}

// rewind has NATS come back with another store.
func (bed *testbed) rewind(to fs.FS) {
	bed.restart(func() {
		require.NoError(bed, os.RemoveAll(bed.disk))
		require.NoError(bed, os.CopyFS(bed.disk, to))
	})
}

func inTestbed(t *testing.T, test func(*testbed)) {
	withNATS(t, func(bed *testbed) {
		bed.dir = bed.open()
		bed.store = &faultyStore{KeyValue: bed.dir.kv}
		bed.dir.kv = bed.store
		bed.dir.js = faultyJetStream{bed.dir.js, &bed.store.cut}
		test(bed)
	})
}

func (bed *testbed) open() *Directory {
	d, err := Open(bed.Context(), bed.nc, bucket, 0, 1)
	require.NoError(bed, err)
	bed.Cleanup(d.Close)
	return d
}

func (bed *testbed) try(name string, by trunk.ID) (*Lease, error) {
	lease, err := bed.dir.Claim(bed.Context(), func() Room { return Room{Name: name, Server: by} })
	if err == nil {
		bed.Cleanup(lease.Release)
	}
	return lease, err
}

func (bed *testbed) claim(name string, by trunk.ID) *Lease {
	lease, err := bed.try(name, by)
	require.NoError(bed, err)
	return lease
}

// put writes an entry that nobody renews.
func (bed *testbed) put(room Room) {
	_, err := bed.store.Put(bed.Context(), roomKey(room.Name), encode(room))
	require.NoError(bed, err)
}

func (bed *testbed) announce(id trunk.ID) {
	require.NoError(bed, bed.dir.Announce(bed.Context(), Server{ID: id, MaxRooms: 1}))
}

func (bed *testbed) list() (names []string) {
	require.NoError(bed, bed.dir.Sync(bed.Context()))
	for _, room := range bed.dir.Rooms() {
		names = append(names, room.Name)
	}
	slices.Sort(names)
	return names
}

// lag has direct gets answered from now on by a replica that has no keys yet.
func (bed *testbed) lag() {
	_, err := bed.nc.Subscribe("behind.>", func(m *nats.Msg) {
		_ = m.RespondMsg(&nats.Msg{Header: nats.Header{"Status": {"404"}}}) // the caller would time out
	})
	require.NoError(bed, err)
	require.NoError(bed, bed.nats.GlobalAccount().AddMapping("$JS.API.DIRECT.GET.>", "behind.>"))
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
