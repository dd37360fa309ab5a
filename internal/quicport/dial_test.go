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
				assert.Equal(t, headStart, time.Since(start))
			})
		})
	}
}
