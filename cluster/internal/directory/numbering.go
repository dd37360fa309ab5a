package directory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// announcement is a server's entry as it is written.
type announcement struct {
	Server
	// Clock says that the server can number leases by JetStream's clock.
	Clock bool `json:"clock"`
}

// A numbering gives leases their numbers. They follow JetStream's clock, in microseconds, since its
// revisions go back whenever it loses writes, and no process need be left to notice. A server whose
// entry lacks Clock goes by revisions all the same, so while there is one, the others do too.
type numbering struct {
	mu      sync.Mutex
	last    uint64          // the greatest that the clock has given here
	byClock map[string]bool // the subjects of servers that have Clock, or have withdrawn
}

// number returns the number for a claim that has been written at revision, and whose key is still held.
// The name's last owner had previous, if that is known. It matters when the clock stands or steps back.
func (d *Directory) number(ctx context.Context, revision, previous uint64) (uint64, error) {
	info, err := d.stream.Info(ctx, jetstream.WithSubjectFilter(d.subject(serverPrefix+"*")))
	if err != nil {
		return 0, err
	}
	if info.Config.MaxAge != d.Lease() { // the key could expire while its owner counted on it
		return 0, fmt.Errorf("bucket %s was made anew with a lease of %v, and this process has %v", d.bucket, info.Config.MaxAge, d.Lease())
	}
	switch all, err := d.allHaveClock(ctx, info.State.Subjects); {
	case err != nil:
		return 0, err
	case !all, info.TimeStamp.IsZero(): // NATS before 2.10 does not tell the time
		return revision, nil
	}
	n := &d.numbering
	n.mu.Lock()
	defer n.mu.Unlock()
	n.last = max(uint64(info.TimeStamp.UnixMicro()), previous+1, n.last+1)
	return n.last, nil
}

// allHaveClock reports whether every server numbers leases by the clock. It reads only the entries that it
// has not seen before.
func (d *Directory) allHaveClock(ctx context.Context, servers map[string]uint64) (bool, error) {
	n := &d.numbering
	n.mu.Lock()
	known := n.byClock // replaced, and never changed
	n.mu.Unlock()
	found := make(map[string]bool, len(servers))
	for subject := range servers {
		if known[subject] {
			found[subject] = true
		}
	}
	defer func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.byClock = found
	}()
	for subject := range servers {
		if found[subject] {
			continue
		}
		if has, err := d.hasClock(ctx, subject); err != nil || !has {
			return false, err
		}
		found[subject] = true
	}
	return true, nil
}

// hasClock reports whether the server whose entry is at subject numbers leases by the clock. A server that
// has gone counts as doing so.
func (d *Directory) hasClock(ctx context.Context, subject string) (bool, error) {
	msg, err := d.leader.GetLastMsg(d.streamName(), subject, nats.Context(ctx))
	if errors.Is(err, nats.ErrMsgNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	var entry announcement
	isEntry := json.Unmarshal(msg.Data, &entry) == nil
	return !isEntry || entry.Clock, nil
}
