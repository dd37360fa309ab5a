//go:build !js

package webtransport_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/testutils/simnet"
	wt "github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
	"github.com/facet/facet/webtransport"
)

// A site is a listener, on quic-go's simulated network unless sim is nil.
type site struct {
	t     *testing.T
	sim   *simnet.Simnet
	ln    *webtransport.Listener
	ports int
}

func newSite(t *testing.T, virtual bool, cfg webtransport.Config) *site {
	s := &site{t: t}
	if virtual {
		s.sim = &simnet.Simnet{Router: new(simnet.PerfectRouter)}
		t.Cleanup(func() { s.sim.Close() })
	}
	cfg.PacketConn = s.socket()
	var err error
	s.ln, err = webtransport.Listen("127.0.0.1:0", cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.ln.Close()) })
	return s
}

func simulate(t *testing.T, cfg webtransport.Config, test func(*testing.T, *site)) {
	synctest.Test(t, func(t *testing.T) { test(t, newSite(t, true, cfg)) })
}

func (s *site) socket() net.PacketConn {
	if s.sim == nil {
		return nil
	}
	s.ports++
	c := s.sim.NewEndpoint(&net.UDPAddr{IP: net.IPv4(192, 0, 2, 1), Port: s.ports}, simnet.NodeBiDiLinkSettings{Latency: 10 * time.Millisecond})
	s.t.Cleanup(func() { c.Close() })
	return c
}

func (s *site) url() string { return "https://" + s.ln.Addr().String() }

func (s *site) fingerprints() string {
	fingerprints, err := s.ln.BrowserFingerprints()
	require.NoError(s.t, err)
	return fingerprints
}

func (s *site) dial(ctx context.Context, cfg webtransport.Config) (transport.Conn, error) {
	cfg.PacketConn = s.socket()
	return s.closeAtEnd(webtransport.Dialer(cfg)(ctx, s.url(), ""))
}

func (s *site) dialNative(ctx context.Context, cfg quictransport.Config) (transport.Conn, error) {
	cfg.PacketConn = s.socket()
	cfg.Fingerprint = s.ln.Fingerprint()
	return s.closeAtEnd(quictransport.Dial(ctx, s.ln.Addr().String(), cfg))
}

func (s *site) closeAtEnd(c transport.Conn, err error) (transport.Conn, error) {
	if err == nil {
		s.t.Cleanup(func() {
			c.Close(0, "")
			transport.Linger(context.Background(), c)
		})
	}
	return c, err
}

// dialH3 connects with the bare libraries, which send any header and need open no session.
func (s *site) dialH3() (*quic.Conn, *wt.ClientConn) {
	tr := &quic.Transport{Conn: s.socket()}
	s.t.Cleanup(func() { tr.Close() })
	conn, err := tr.Dial(s.t.Context(), s.ln.Addr(), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h3"}},
		&quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true})
	require.NoError(s.t, err)
	client, err := new(wt.Transport).NewClientConn(conn)
	require.NoError(s.t, err)
	return conn, client
}

func TestConforms(t *testing.T) {
	for name, c := range map[string]struct{ virtual, native bool }{
		"Sockets":       {},
		"Simnet":        {virtual: true},
		"NativePlayers": {virtual: true, native: true},
	} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, transporttest.Config{
				Virtual: c.virtual,
				Lossy:   !c.native, // HTTP/3 drops what a burst has beyond 32
				Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
					s := newSite(t, c.virtual, webtransport.Config{Limits: limits})
					return s.ln, func(ctx context.Context, _, _ string) (transport.Conn, error) {
						if c.native {
							return s.dialNative(ctx, quictransport.Config{Limits: limits})
						}
						return s.dial(ctx, webtransport.Config{Limits: limits, Fingerprint: s.fingerprints()})
					}
				},
			})
		})
	}
}

func TestBothKindsOfPlayerShareThePortsLimits(t *testing.T) {
	simulate(t, webtransport.Config{MaxConnsPerAddr: 2}, func(t *testing.T, s *site) {
		cfg := webtransport.Config{Fingerprint: s.fingerprints()}
		_, err := s.dialNative(t.Context(), quictransport.Config{})
		require.NoError(t, err)
		_, err = s.dial(t.Context(), cfg)
		require.NoError(t, err)
		_, err = s.dial(t.Context(), cfg)
		var closed *transport.CloseError
		require.ErrorAs(t, err, &closed)
		assert.Equal(t, transport.CodeBusy, closed.Code)
	})
}

func TestConfigHasEveryFieldOfQUICs(t *testing.T) {
	for quic := range reflect.TypeFor[quictransport.Config]().Fields() {
		field, _ := reflect.TypeFor[webtransport.Config]().FieldByName(quic.Name)
		assert.Equal(t, quic.Type, field.Type, quic.Name)
	}
}

func TestOnlyBrowsersCertificatesRotate(t *testing.T) {
	simulate(t, webtransport.Config{}, func(t *testing.T, s *site) {
		old := s.fingerprints()
		time.Sleep(20 * 24 * time.Hour)
		_, err := s.dial(t.Context(), webtransport.Config{Fingerprint: old})
		require.ErrorIs(t, err, transport.ErrFingerprint)
		_, err = s.dial(t.Context(), webtransport.Config{Fingerprint: s.fingerprints()})
		require.NoError(t, err)
		_, err = s.dialNative(t.Context(), quictransport.Config{})
		require.NoError(t, err)
	})
}

func TestBrowserTLSIsTrustedByItsAuthority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cert, err := devcert.New()
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(cert.Certificate[0])
		require.NoError(t, err)
		roots := x509.NewCertPool()
		roots.AddCert(leaf)
		s := newSite(t, true, webtransport.Config{BrowserTLS: &tls.Config{Certificates: []tls.Certificate{cert}}})
		assert.Empty(t, s.fingerprints())
		c, err := s.dial(t.Context(), webtransport.Config{TLS: &tls.Config{RootCAs: roots, ServerName: "localhost"}})
		require.NoError(t, err)
		assert.True(t, c.Peer().Verified)
	})
}

func TestOtherOriginsAreRefusedUnlessListed(t *testing.T) {
	simulate(t, webtransport.Config{Origins: []string{"https://listed.test"}}, func(t *testing.T, s *site) {
		for origin, status := range map[string]int{
			"https://other.test":             http.StatusForbidden,
			"http://192.0.2.1:8080":          http.StatusForbidden,
			"https://listed.test":            http.StatusOK,
			"http://" + s.ln.Addr().String(): http.StatusOK,
		} {
			_, client := s.dialH3()
			response, _, err := client.Dial(t.Context(), s.url(), http.Header{"Origin": {origin}}) //nolint:bodyclose // the body is the session
			require.Equal(t, status, response.StatusCode, origin)
			if err == nil {
				c, err := s.ln.Accept(t.Context())
				require.NoError(t, err)
				assert.Equal(t, []string{origin}, c.Peer().Header["Origin"])
			}
		}
	})
}

func TestConnectionWithoutASessionIsDropped(t *testing.T) {
	simulate(t, webtransport.Config{}, func(t *testing.T, s *site) {
		conn, _ := s.dialH3()
		start := time.Now()
		<-conn.Context().Done()
		require.ErrorContains(t, context.Cause(conn.Context()), "no WebTransport session")
		assert.InDelta(t, 10, time.Since(start).Seconds(), 0.1)
	})
}

func TestClosedSessionGivesItsReasonAndFreesItsConnection(t *testing.T) {
	simulate(t, webtransport.Config{}, func(t *testing.T, s *site) {
		conn, client := s.dialH3()
		_, session, err := client.Dial(t.Context(), s.url(), nil) //nolint:bodyclose // the body is the session
		require.NoError(t, err)
		require.NoError(t, session.CloseWithError(7, "tab closed"))
		c, err := s.ln.Accept(t.Context())
		require.NoError(t, err)
		_, err = c.Receive(t.Context())
		assert.Equal(t, &transport.CloseError{Code: 7, Reason: "tab closed", Remote: true}, err)
		<-conn.Context().Done()
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, cfg := range map[string]webtransport.Config{
		"scheme://host":  {Origins: []string{"example.com"}},
		"set BrowserTLS": {TLS: &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert}},
	} {
		_, err := webtransport.Listen("127.0.0.1:0", cfg)
		assert.ErrorContains(t, err, want)
	}
	simulate(t, webtransport.Config{}, func(t *testing.T, s *site) {
		_, err := webtransport.Dialer(webtransport.Config{})(t.Context(), strings.Replace(s.url(), "https", "http", 1), "")
		assert.ErrorContains(t, err, "must be an https URL")
		_, err = s.dial(t.Context(), webtransport.Config{Fingerprint: s.fingerprints() + ",12"})
		assert.ErrorContains(t, err, "64 hexadecimal digits")
	})
}

func TestDatagramWithoutItsZeroByteEndsTheConnection(t *testing.T) {
	simulate(t, webtransport.Config{}, func(t *testing.T, s *site) {
		for _, datagram := range [][]byte{{}, {1}} {
			_, client := s.dialH3()
			_, session, err := client.Dial(t.Context(), s.url(), nil) //nolint:bodyclose // the body is the session
			require.NoError(t, err)
			require.NoError(t, session.SendDatagram(datagram))
			c, err := s.ln.Accept(t.Context())
			require.NoError(t, err)
			_, err = c.Receive(t.Context())
			assert.ErrorContains(t, err, "does not start with a zero byte")
		}
	})
}
