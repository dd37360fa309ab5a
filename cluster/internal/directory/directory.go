// Package directory keeps the rooms and room servers of a cell in a JetStream key-value bucket.
// Every key expires unless it is written again, and a room's key is its owner's lease.
package directory

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/facet/facet/cluster/internal/trunk"
)

// The errors that callers tell apart.
var (
	ErrTaken       = errors.New("cluster: a room has that name already")
	ErrNoRoom      = errors.New("cluster: no such room")
	ErrUnavailable = errors.New("cluster: the directory is unavailable")
)

// Room is a room's entry.
type Room struct {
	Name     string            `json:"name"`
	Pool     string            `json:"pool,omitempty"`
	Meta     map[string]string `json:"meta,omitempty"`
	Players  int               `json:"players"`
	Seats    int               `json:"seats"` // held for players on their way
	Capacity int               `json:"capacity"`
	Server   trunk.ID          `json:"server"`
	Host     string            `json:"host"` // the server's name
	// Lease is the revision at which the owner claimed the key, or 0 while the room is opening.
	Lease uint64 `json:"lease"`
}

// Route returns where the room is.
func (r Room) Route() trunk.Route { return trunk.Route{Room: r.Name, Server: r.Server, Lease: r.Lease} }

// Server is a room server's entry.
type Server struct {
	ID       trunk.ID `json:"id"`
	MaxRooms int      `json:"maxRooms"` // 0 while it drains
}

const roomPrefix, serverPrefix = "room.", "server."

// roomKey encodes the name, so that no name is a wildcard or reaches another key. The letter keeps
// the empty name's key valid.
func roomKey(name string) string {
	return roomPrefix + "n" + base64.RawURLEncoding.EncodeToString([]byte(name))
}

// Timing is a lease's length, from which a cell's other periods follow.
type Timing time.Duration

// DefaultLease outlasts a renewal period and then JetStream's slowest election, which takes 9 s.
const DefaultLease = 20 * time.Second

// Lease is how long a key lasts.
func (t Timing) Lease() time.Duration { return time.Duration(t) }

// Tenure is how long after sending a renewal an owner counts on it. The rest allows for clocks.
func (t Timing) Tenure() time.Duration { return t.Lease() * 9 / 10 }

// Renewal is the period of a room's renewals.
func (t Timing) Renewal() time.Duration { return t.Lease() / 4 }

// Beat is the period of a server's.
func (t Timing) Beat() time.Duration { return t.Lease() / 10 }

// Silence is how long a server or gateway goes unheard before it is given up.
func (t Timing) Silence() time.Duration { return t.Lease() * 7 / 20 }

const (
	// Attempt bounds one request. JetStream does not answer while it elects a leader.
	Attempt = time.Second
	// pause is the least time between two attempts, or two writes of one key.
	pause = 250 * time.Millisecond
	// Patience bounds the attempts, and covers an election.
	Patience = 15 * time.Second
)

// Directory is one process's handle on the bucket. It is safe for concurrent use.
type Directory struct {
	Timing
	js     jetstream.JetStream
	kv     jetstream.KeyValue
	leader nats.JetStreamManager // package jetstream has no read that passes the replicas by
	mirror mirror
}

// Open creates the bucket unless it exists. A lease of 0 takes the bucket's, or DefaultLease, and 0
// replicas the bucket's, or 3 in a NATS cluster.
func Open(ctx context.Context, nc *nats.Conn, bucket string, lease time.Duration, replicas int) (*Directory, error) {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	d := &Directory{js: js}
	if d.leader, err = nc.JetStream(); err != nil {
		return nil, err
	}
	cfg := jetstream.KeyValueConfig{Bucket: bucket, Description: "Facet's rooms", TTL: lease, Replicas: replicas}
	if lease == 0 {
		cfg.TTL = DefaultLease
	}
	if replicas == 0 {
		if cfg.Replicas = 1; nc.ConnectedClusterName() != "" {
			cfg.Replicas = 3
		}
	}
	var copies int
	err = retry(ctx, func(ctx context.Context) (err error) {
		if d.kv, err = js.KeyValue(ctx, bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
			d.kv, err = js.CreateKeyValue(ctx, cfg)
		}
		if err != nil {
			return err
		}
		info, err := d.info(ctx)
		if err == nil {
			d.Timing, copies = Timing(info.Config.MaxAge), info.Config.Replicas
		}
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("opening bucket %s, which needs JetStream on %d nodes: %w", bucket, cfg.Replicas, err)
	case d.Lease() == 0:
		return nil, fmt.Errorf("cluster: bucket %s keeps its keys for ever, so no lease would end", bucket)
	case lease != 0 && d.Lease() != lease:
		return nil, fmt.Errorf("cluster: Config.Lease is %v, but bucket %s was made with %v", lease, bucket, d.Lease())
	case replicas != 0 && copies != replicas:
		return nil, fmt.Errorf("cluster: Config.Replicas is %d, but bucket %s has %d", replicas, bucket, copies)
	}
	d.mirror.init(d)
	return d, nil
}

// Close stops following the bucket.
func (d *Directory) Close() { d.mirror.close() }

func (d *Directory) stream() string { return "KV_" + d.kv.Bucket() }

// info asks through a new handle, since a shared one's Info races with its reads.
func (d *Directory) info(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := d.js.Stream(ctx, d.stream())
	if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}

// retry calls attempt until it succeeds, ctx ends or Patience runs out.
func retry(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for {
		once, cancel := context.WithTimeout(ctx, 2*Attempt)
		err := attempt(once)
		if cancel(); err == nil {
			return nil
		}
		if errors.Is(err, nats.ErrConnectionClosed) || !sleep(ctx, pause) {
			return fmt.Errorf("%w: %w", ErrUnavailable, errors.Join(err, context.Cause(ctx)))
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Find reads a room's entry, in one attempt. Any replica may answer, also during an election, and one
// that is catching up may have an old entry or none.
func (d *Directory) Find(ctx context.Context, name string) (room Room, err error) {
	ctx, cancel := context.WithTimeout(ctx, Attempt)
	defer cancel()
	switch entry, err := d.kv.Get(ctx, roomKey(name)); {
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return room, fmt.Errorf("%w: %q", ErrNoRoom, name)
	case err != nil:
		return room, fmt.Errorf("%w: %w", ErrUnavailable, err)
	default:
		err = json.Unmarshal(entry.Value(), &room)
		return room, err
	}
}

// Confirm is Find, answered by the leader alone.
func (d *Directory) Confirm(ctx context.Context, name string) (Room, error) {
	room, _, err := d.latest(ctx, name)
	return room, err
}

// latest also returns the revision that a write must expect, which a deleted key has too.
func (d *Directory) latest(ctx context.Context, name string) (room Room, revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, Attempt)
	defer cancel()
	switch msg, err := d.leader.GetLastMsg(d.stream(), "$KV."+d.kv.Bucket()+"."+roomKey(name), nats.Context(ctx)); {
	case errors.Is(err, nats.ErrMsgNotFound):
		return room, 0, fmt.Errorf("%w: %q", ErrNoRoom, name)
	case err != nil:
		return room, 0, fmt.Errorf("%w: %w", ErrUnavailable, err)
	case len(msg.Data) == 0: // the marker of a deletion
		return room, msg.Sequence, fmt.Errorf("%w: %q", ErrNoRoom, name)
	default:
		err = json.Unmarshal(msg.Data, &room)
		return room, msg.Sequence, err
	}
}

// Announce writes a server's entry. Its rooms are listed while it does so every Beat.
func (d *Directory) Announce(ctx context.Context, s Server) error {
	return retry(ctx, func(ctx context.Context) error {
		_, err := d.kv.Put(ctx, serverPrefix+s.ID.String(), encode(s))
		return err
	})
}

// Withdraw deletes a server's entry, which would otherwise expire.
func (d *Directory) Withdraw(id trunk.ID) {
	ctx, cancel := context.WithTimeout(context.Background(), Attempt)
	defer cancel()
	_ = d.kv.Delete(ctx, serverPrefix+id.String())
}

func encode[T Room | Server](entry T) []byte {
	data, _ := json.Marshal(entry) // neither holds anything that can fail
	return data
}
