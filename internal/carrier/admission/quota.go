// Package admission decides whom a listener lets in: how many connections, and from which pages.
package admission

import (
	"cmp"
	"errors"
	"net/netip"
	"sync"
)

const (
	defaultConns        = 10_000
	defaultHandshakes   = 1024
	defaultConnsPerAddr = 256

	// maxUnproven is how many handshakes may be under way before new clients must
	// prove their address, at the cost of a round trip. It bounds what forged
	// addresses can occupy.
	maxUnproven = 64
	// ipv6SiteBits is the prefix that counts as one address: a host picks the rest.
	ipv6SiteBits = 64
)

var (
	errFull        = errors.New("too many connections")
	errAddressFull = errors.New("too many connections from this address")
)

// Limits bounds a listener's connections. A number that is not positive takes its default.
type Limits struct {
	Conns        int // handshakes included
	Handshakes   int
	ConnsPerAddr int // by default, this machine's own clients are exempt
}

// A Quota counts connections from their first packet to their end. It is safe for concurrent use.
type Quota struct {
	limits         Limits
	exemptLoopback bool

	mu         sync.Mutex
	conns      int
	handshakes int
	perAddr    map[netip.Addr]int
}

// A Ticket is what one connection holds of a Quota's counts.
type Ticket struct {
	quota       *Quota
	addr        netip.Addr // invalid if ConnsPerAddr does not apply
	handshaking bool
	charged     bool // to addr
	returned    bool
}

// NewQuota returns a Quota with no connections.
func NewQuota(l Limits) *Quota {
	return &Quota{
		limits: Limits{
			Conns:        cmp.Or(max(l.Conns, 0), defaultConns),
			Handshakes:   cmp.Or(max(l.Handshakes, 0), defaultHandshakes),
			ConnsPerAddr: cmp.Or(max(l.ConnsPerAddr, 0), defaultConnsPerAddr),
		},
		exemptLoopback: l.ConnsPerAddr <= 0,
		perAddr:        map[netip.Addr]int{},
	}
}

// WantsProof reports whether new clients should prove their address before Admit.
func (q *Quota) WantsProof() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.handshakes >= min(maxUnproven, q.limits.Handshakes/2, q.limits.Conns/2)
}

// Admit counts a handshake from a client at an IP address, with or without a port. Any other
// kind of address is exempt from ConnsPerAddr.
func (q *Quota) Admit(client string, proven bool) (*Ticket, error) {
	t := &Ticket{quota: q, addr: Site(client, q.exemptLoopback), handshaking: true}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.conns >= q.limits.Conns || q.handshakes >= q.limits.Handshakes {
		return nil, errFull
	}
	// Charging an unproven address would let anyone lock its owner out.
	if proven {
		if err := q.charge(t); err != nil {
			return nil, err
		}
	}
	q.conns++
	q.handshakes++
	return t, nil
}

// Establish records a finished handshake, which proves the address. It can fail only if the
// address was unproven.
func (t *Ticket) Establish() error {
	q := t.quota
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.returned {
		return nil
	}
	t.handshaking = false
	q.handshakes--
	return q.charge(t)
}

func (q *Quota) charge(t *Ticket) error {
	if t.charged || !t.addr.IsValid() {
		return nil
	}
	if q.perAddr[t.addr] >= q.limits.ConnsPerAddr {
		return errAddressFull
	}
	q.perAddr[t.addr]++
	t.charged = true
	return nil
}

// Release is called once, when the connection or its handshake has ended.
func (t *Ticket) Release() {
	q := t.quota
	q.mu.Lock()
	defer q.mu.Unlock()
	t.returned = true
	q.conns--
	if t.handshaking {
		q.handshakes--
	}
	if t.charged {
		q.perAddr[t.addr]--
		if q.perAddr[t.addr] == 0 {
			delete(q.perAddr, t.addr)
		}
	}
}
