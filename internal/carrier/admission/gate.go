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

// A Gate counts connections from their first packet to their end. It is safe for concurrent use.
type Gate struct {
	limits         Limits
	exemptLoopback bool

	mu         sync.Mutex
	conns      int
	handshakes int
	perAddr    map[netip.Addr]int
}

// A Ticket is what one connection holds of a Gate's counts.
type Ticket struct {
	gate        *Gate
	addr        netip.Addr // invalid if ConnsPerAddr does not apply
	handshaking bool
	charged     bool // to addr
	returned    bool
}

// NewGate returns a Gate with no connections.
func NewGate(l Limits) *Gate {
	return &Gate{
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
func (g *Gate) WantsProof() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.handshakes >= min(maxUnproven, g.limits.Handshakes/2, g.limits.Conns/2)
}

// Admit counts a handshake from a client at an IP address, with or without a port. Any other
// kind of address is exempt from ConnsPerAddr.
func (g *Gate) Admit(client string, proven bool) (*Ticket, error) {
	t := &Ticket{gate: g, addr: Site(client, g.exemptLoopback), handshaking: true}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.conns >= g.limits.Conns || g.handshakes >= g.limits.Handshakes {
		return nil, errFull
	}
	// Charging an unproven address would let anyone lock its owner out.
	if proven {
		if err := g.charge(t); err != nil {
			return nil, err
		}
	}
	g.conns++
	g.handshakes++
	return t, nil
}

// Establish records a finished handshake, which proves the address. It can fail only if the
// address was unproven.
func (t *Ticket) Establish() error {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.returned {
		return nil
	}
	t.handshaking = false
	g.handshakes--
	return g.charge(t)
}

func (g *Gate) charge(t *Ticket) error {
	if t.charged || !t.addr.IsValid() {
		return nil
	}
	if g.perAddr[t.addr] >= g.limits.ConnsPerAddr {
		return errAddressFull
	}
	g.perAddr[t.addr]++
	t.charged = true
	return nil
}

// Release is called once, when the connection or its handshake has ended.
func (t *Ticket) Release() {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	t.returned = true
	g.conns--
	if t.handshaking {
		g.handshakes--
	}
	if t.charged {
		g.perAddr[t.addr]--
		if g.perAddr[t.addr] == 0 {
			delete(g.perAddr, t.addr)
		}
	}
}

// Site returns the IPv4 address or IPv6 /64 of a client at an IP address, with or without a port.
// It is invalid for any other kind of address, and for loopback if that is exempt.
func Site(client string, exemptLoopback bool) netip.Addr {
	addr, _ := netip.ParseAddr(client) // as a proxy's middleware leaves it; invalid otherwise
	if withPort, err := netip.ParseAddrPort(client); err == nil {
		addr = withPort.Addr()
	}
	switch addr = addr.Unmap(); {
	case exemptLoopback && addr.IsLoopback():
		return netip.Addr{}
	case addr.Is6():
		return netip.PrefixFrom(addr, ipv6SiteBits).Masked().Addr()
	}
	return addr
}
