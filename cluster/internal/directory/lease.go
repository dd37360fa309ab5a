package directory

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/facet/facet/internal/queue"
)

// ErrLeaseLost is the cause of a Lease's context, unless the Lease was released.
var ErrLeaseLost = errors.New("cluster: the lease was lost")

// A Lease is the ownership of a room's name. It renews itself until it is lost or released.
type Lease struct {
	// Revision is greater than that of every earlier owner of the name.
	Revision uint64

	d       *Directory
	entry   func() Room
	ctx     context.Context
	end     context.CancelCauseFunc
	changed queue.Signal
	stopped chan struct{}
	expiry  *time.Timer
	until   atomic.Pointer[time.Time]

	writing chan struct{} // held across a write, and guards current
	current uint64        // the key's revision
}

// Claim takes the name in entry's result, or fails with ErrTaken. Each renewal writes entry's result
// of that moment. A server must not claim a name while it has a Lease on it or is claiming it.
func (d *Directory) Claim(ctx context.Context, entry func() Room) (*Lease, error) {
	l := &Lease{d: d, entry: entry, changed: queue.NewSignal(), stopped: make(chan struct{}), writing: make(chan struct{}, 1)}
	room := entry()
	var began time.Time
	// Not kv.Create, which asks any replica whether the key has been deleted.
	err := retry(ctx, func(ctx context.Context) (err error) {
		began = time.Now()
		if l.current, err = d.kv.Update(ctx, roomKey(room.Name), encode(room), 0); !isConflict(err) {
			return err
		}
		held, revision, err := d.latest(ctx, room.Name)
		// A key of this server's own is left from a claim whose answer was lost, or a failed release.
		if errors.Is(err, ErrNoRoom) || err == nil && held.Server == room.Server {
			l.current, err = d.kv.Update(ctx, roomKey(room.Name), encode(room), revision)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if l.Revision = l.current; l.Revision == 0 {
		return nil, fmt.Errorf("%w: %q", ErrTaken, room.Name)
	}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.expiry = time.AfterFunc(d.Tenure(), func() { l.end(fmt.Errorf("%w: it could not be renewed in time", ErrLeaseLost)) })
	l.extend(began)
	go l.renew()
	return l, nil
}

// isConflict is also true of a write that came while another to its key was being replicated.
func isConflict(err error) bool { return errors.Is(err, jetstream.ErrKeyRevisionMismatch) }

// extend counts from before the write was sent, so the lease ends here before the key expires there.
func (l *Lease) extend(began time.Time) {
	until := began.Add(l.d.Tenure())
	l.until.Store(&until)
	l.expiry.Reset(time.Until(until))
}

// Context ends with the Lease.
func (l *Lease) Context() context.Context { return l.ctx }

// Held reads the clock, and so is right even in a process that has just been woken.
func (l *Lease) Held() bool { return l.ctx.Err() == nil && time.Now().Before(*l.until.Load()) }

// Changed has the entry written soon.
func (l *Lease) Changed() { l.changed.Notify() }

func (l *Lease) renew() {
	defer close(l.stopped)
	defer l.expiry.Stop()
	for sleep(l.ctx, pause) {
		select {
		case <-l.ctx.Done():
			return
		case <-l.changed:
		case <-time.After(l.d.Renewal() - pause):
		}
		l.Write()
	}
}

// Write writes the entry now. If that fails, it is tried again in the background.
func (l *Lease) Write() {
	l.writing <- struct{}{}
	defer func() { <-l.writing }()
	if !l.Held() {
		return
	}
	// Not l.ctx: a write given up half way would leave Release without the key's revision.
	ctx, cancel := context.WithTimeout(context.Background(), Attempt)
	defer cancel()
	room, began := l.entry(), time.Now()
	revision, err := l.d.kv.Update(ctx, roomKey(room.Name), encode(room), l.current)
	if err == nil {
		if l.current = revision; l.Held() {
			l.extend(began)
		}
		return
	}
	if l.Changed(); isConflict(err) {
		l.resolve(l.ctx, room)
	}
}

// resolve reports whether a conflict came of a write of this Lease's whose answer was lost, and then
// takes up its revision.
func (l *Lease) resolve(ctx context.Context, mine Room) bool {
	switch held, revision, err := l.d.latest(ctx, mine.Name); {
	case errors.Is(err, ErrNoRoom), err == nil && held.Server != mine.Server:
		l.end(fmt.Errorf("%w: its key is gone, or another server's", ErrLeaseLost))
	case err == nil:
		l.current = revision
		return true
	}
	return false
}

// Release frees the name, unless another owner has it by now.
func (l *Lease) Release() {
	l.end(nil)
	<-l.stopped
	l.writing <- struct{}{}
	defer func() { <-l.writing }()
	ctx, cancel := context.WithTimeout(context.Background(), Attempt)
	defer cancel()
	room := l.entry()
	remove := func() error { return l.d.kv.Delete(ctx, roomKey(room.Name), jetstream.LastRevision(l.current)) }
	if isConflict(remove()) && l.resolve(ctx, room) {
		_ = remove() // or it expires
	}
}
