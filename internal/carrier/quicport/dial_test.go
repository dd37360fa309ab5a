package quicport

import (
	"context"
	"net/netip"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/assert"

	"github.com/facet/facet/internal/carrier/dialrace"
)

func TestSilentAddressCostsOnlyItsHeadStart(t *testing.T) {
	silent, second := netip.MustParseAddrPort("[2001:db8::1]:1"), netip.MustParseAddrPort("192.0.2.1:1")
	for name, want := range map[string]struct {
		conn *quic.Conn
		err  error
	}{
		"Connected": {conn: new(quic.Conn)},
		"Refused":   {err: &quic.TransportError{Remote: true, ErrorCode: quic.ConnectionRefused}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				conn, err := race(t.Context(), []netip.AddrPort{silent, second},
					func(ctx context.Context, to netip.AddrPort) (*quic.Conn, error) {
						if to == silent {
							<-ctx.Done()
							return nil, os.ErrDeadlineExceeded
						}
						return want.conn, want.err
					})
				assert.Same(t, want.conn, conn)
				assert.ErrorIs(t, err, want.err)
				assert.Equal(t, dialrace.HeadStart, time.Since(start))
			})
		})
	}
}

// A machine with no route for one family fails at once there, which must not hide the other's fault.
func TestUnroutableAddressCostsNothingAndHidesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := race(t.Context(), []netip.AddrPort{netip.MustParseAddrPort("[2001:db8::1]:1"), netip.MustParseAddrPort("192.0.2.1:1")},
			func(_ context.Context, to netip.AddrPort) (*quic.Conn, error) {
				if to.Addr().Is6() {
					return nil, os.ErrInvalid
				}
				return nil, os.ErrDeadlineExceeded
			})
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.Zero(t, time.Since(start))
	})
}
