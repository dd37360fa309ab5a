package quictransport_test

import (
	"context"
	"testing"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
)

func TestConformsOnSockets(t *testing.T) {
	transporttest.Run(t, transporttest.Config{
		Lossy: true, // the kernel may drop
		Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			ln := listen(t, "127.0.0.1:0", quictransport.Config{Limits: limits})
			return ln, quictransport.Dialer(quictransport.Config{Limits: limits, Fingerprint: ln.Fingerprint()})
		},
	})
}

func TestConformsOnSimnet(t *testing.T) {
	for name, loss := range map[string]float64{"Clean": 0, "Lossy": 0.05} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, transporttest.Config{
				Virtual: true,
				Lossy:   loss > 0,
				Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
					n := newNetwork(t, quictransport.Config{Limits: limits})
					n.setLoss(loss)
					return n.ln, func(ctx context.Context, _, _ string) (transport.Conn, error) {
						return n.dial(ctx, quictransport.Config{Limits: limits})
					}
				},
			})
		})
	}
}
