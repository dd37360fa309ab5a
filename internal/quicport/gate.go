package quicport

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"

	"github.com/quic-go/quic-go"
)

const (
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

// Limits bounds a Port's connections. Every number must be positive.
type Limits struct {
	Conns        int // handshakes included
	Handshakes   int
	ConnsPerAddr int
	// ExemptLoopback lifts ConnsPerAddr for this machine's own clients.
	ExemptLoopback bool
}

// A gate counts connections from their first packet to their end.
type gate struct {
	limits Limits

	mu         sync.Mutex
	conns      int
	handshakes int
	perAddr    map[netip.Addr]int
}

// A ticket is what one connection holds of the gate's counts.
type ticket struct {
	addr        netip.Addr // invalid if ConnsPerAddr does not apply
	handshaking bool
	charged     bool // to addr
	returned    bool
}

type ticketKey struct{}

func newGate(limits Limits) *gate {
	return &gate{limits: limits, perAddr: map[netip.Addr]int{}}
}

// wantsProof is a quic.Transport's VerifySourceAddress.
func (g *gate) wantsProof(net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.handshakes >= min(maxUnproven, g.limits.Handshakes/2, g.limits.Conns/2)
}

// admit is a quic.Transport's ConnContext: ctx ends with the connection.
func (g *gate) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.conns >= g.limits.Conns || g.handshakes >= g.limits.Handshakes {
		return nil, errFull
	}
	t := &ticket{addr: g.site(client.RemoteAddr), handshaking: true}
	// Charging an unproven address would let anyone lock its owner out.
	if client.AddrVerified {
		if err := g.charge(t); err != nil {
			return nil, err
		}
	}
	g.conns++
	g.handshakes++
	context.AfterFunc(ctx, func() { g.release(t) })
	return context.WithValue(ctx, ticketKey{}, t), nil
}

// establish records a finished handshake, which proves the address. ctx is the
// connection's.
func (g *gate) establish(ctx context.Context) error {
	t := ctx.Value(ticketKey{}).(*ticket)
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.returned {
		return nil
	}
	t.handshaking = false
	g.handshakes--
	return g.charge(t)
}

func (g *gate) charge(t *ticket) error {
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

func (g *gate) release(t *ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t.returned = true
	g.conns--
	if t.handshaking {
		g.handshakes--
	}
	if t.charged {
		if g.perAddr[t.addr]--; g.perAddr[t.addr] == 0 {
			delete(g.perAddr, t.addr)
		}
	}
}

// site returns the address to which a client's connections are charged, if any.
func (g *gate) site(client net.Addr) netip.Addr {
	udp, ok := client.(*net.UDPAddr)
	if !ok || g.limits.ExemptLoopback && udp.IP.IsLoopback() {
		return netip.Addr{}
	}
	addr := udp.AddrPort().Addr().Unmap()
	if addr.Is6() {
		return netip.PrefixFrom(addr, ipv6SiteBits).Masked().Addr()
	}
	return addr
}
