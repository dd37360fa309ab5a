package quictransport

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/internal/carrier/quicport"
	"github.com/facet/facet/transport"
)

// Dial connects to addr, a host name or IP address and a port. An empty or
// unspecified host, as in a listener's own address, means this machine. ctx bounds
// the dialling, not the connection.
func Dial(ctx context.Context, addr string, cfg Config) (transport.Conn, error) {
	qc, socket, err := quicport.Dial(ctx, addr, quicport.Protocol, quicport.Config(cfg))
	if err != nil {
		return nil, fmt.Errorf("quictransport: dial %q: %w", addr, err)
	}
	c, err := quicport.NewCarrier(qc, socket)
	if err != nil {
		return nil, fmt.Errorf("quictransport: dial %q: %w", addr, errors.Join(err, socket.Close()))
	}
	return framed.New(c, cfg.Limits.ForDialer()), nil
}

// Dialer returns Dial with cfg, for facet.Net's Connect. A fingerprint that it is given replaces cfg's.
func Dialer(cfg Config) transport.Dialer {
	return func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
		cfg := cfg
		cfg.Fingerprint = cmp.Or(fingerprint, cfg.Fingerprint)
		return Dial(ctx, addr, cfg)
	}
}
