package quicport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/carrier/dialrace"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/transport"
)

// maxAddresses is how many of a host name's addresses are tried.
const maxAddresses = 8

// Dial connects to addr for one application protocol. The caller closes the Socket after the
// connection.
func Dial(ctx context.Context, addr, protocol string, cfg Config) (*quic.Conn, *Socket, error) {
	host, addrs, err := resolve(ctx, addr)
	if err != nil {
		return nil, nil, err
	}
	tlsConf := copyTLS(cfg.TLS)
	tlsConf.NextProtos = []string{protocol}
	tlsConf.ServerName = cmp.Or(tlsConf.ServerName, host)
	if cfg.Fingerprint != "" {
		if err := devcert.Pin(tlsConf, cfg.Fingerprint); err != nil {
			return nil, nil, err
		}
	}
	socket, err := open(":0", cfg.PacketConn)
	if err != nil {
		return nil, nil, err
	}
	qc, err := race(ctx, addrs, func(ctx context.Context, to netip.AddrPort) (*quic.Conn, error) {
		udp := net.UDPAddrFromAddrPort(to)
		udp.IP = udp.IP.To16() // as from net.ResolveUDPAddr: a PacketConn may compare bytes
		return socket.Dial(ctx, udp, tlsConf, cfg.quic(dialerWindow, protocol != Protocol))
	})
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		err = fmt.Errorf("%w (a self-signed server needs its fingerprint, in --fingerprint, Join.Fingerprint or Config.Fingerprint)", err)
	}
	if e, ok := errors.AsType[*quic.TransportError](err); ok && e.Remote && e.ErrorCode == quic.ConnectionRefused {
		err = fmt.Errorf("%w: %w", transport.ErrBusy, err)
	}
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	return qc, socket, nil
}

// resolve returns the name that the certificate should have, and where to try.
func resolve(ctx context.Context, addr string) (string, []netip.AddrPort, error) {
	const form = "the address must be host:port, such as example.com:40000"
	if strings.Contains(addr, "/") {
		return "", nil, errors.New(form + "; a URL is for webdial")
	}
	host, service, err := net.SplitHostPort(addr)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", form, err)
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return "", nil, err
	}
	var ips []netip.Addr
	switch ip, err := netip.ParseAddr(host); {
	case host == "" || ip.IsUnspecified():
		host = "localhost"
		ips = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	case err == nil:
		ips = []netip.Addr{ip}
	default:
		if ips, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host); err != nil {
			return "", nil, err
		}
	}
	addrs := make([]netip.AddrPort, len(ips))
	for i, ip := range ips {
		addrs[i] = netip.AddrPortFrom(ip.Unmap(), uint16(port))
	}
	// Try the other family second, in case the preferred one is broken throughout.
	if i := slices.IndexFunc(addrs, func(a netip.AddrPort) bool { return a.Addr().Is4() != addrs[0].Addr().Is4() }); i > 1 {
		addrs[1], addrs[i] = addrs[i], addrs[1]
	}
	return host, addrs[:min(len(addrs), maxAddresses)], nil
}

// race returns the first connection made, or the first refusal.
func race(ctx context.Context, addrs []netip.AddrPort,
	attempt func(context.Context, netip.AddrPort) (*quic.Conn, error),
) (*quic.Conn, error) {
	ctx, refused := context.WithCancelCause(ctx)
	defer refused(nil)
	conn, err := dialrace.First(ctx, addrs, func(ctx context.Context, to netip.AddrPort) (*quic.Conn, error) {
		conn, err := attempt(ctx, to)
		if isAnswer(err) {
			refused(err)
		}
		return conn, err
	}, func(late *quic.Conn) { Abort(late, 0, "connected by another address") })
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return conn, nil
}

// isAnswer reports whether a server was reached, and one end refused the other.
// The host's other addresses would only say the same, or time out.
func isAnswer(err error) bool {
	e, ok := errors.AsType[*quic.TransportError](err)
	return ok && (e.Remote || e.ErrorCode.IsCryptoError())
}
