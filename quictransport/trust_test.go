package quictransport_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// newAuthority returns a certificate for localhost, and a pool that trusts it.
func newAuthority(t *testing.T) ([]tls.Certificate, *x509.CertPool) {
	cert, err := devcert.New()
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(cert.Certificate[0])
	require.NoError(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(leaf)
	return []tls.Certificate{cert}, pool
}

func TestUntrustedCertificateIsRefused(t *testing.T) {
	ln := listen(t, "127.0.0.1:0", quictransport.Config{})
	_, err := quictransport.Dial(t.Context(), ln.Addr().String(), quictransport.Config{})
	var untrusted *tls.CertificateVerificationError
	require.ErrorAs(t, err, &untrusted)
	assert.ErrorContains(t, err, "needs its fingerprint, in --fingerprint, Join.Fingerprint")
}

func TestFingerprintDecides(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		_, err := n.dial(t.Context(), quictransport.Config{
			Fingerprint: strings.Repeat("0", 64), TLS: &tls.Config{InsecureSkipVerify: true},
		})
		require.ErrorIs(t, err, transport.ErrFingerprint)
		assert.ErrorContains(t, err, "changes at each restart")

		_, err = n.dial(t.Context(), quictransport.Config{Fingerprint: " "})
		require.ErrorContains(t, err, "64 hexadecimal digits")

		veto := errors.New("veto")
		_, err = n.dial(t.Context(), quictransport.Config{
			Fingerprint: n.ln.Fingerprint(),
			TLS:         &tls.Config{VerifyConnection: func(tls.ConnectionState) error { return veto }},
		})
		require.ErrorIs(t, err, veto)

		server, client := n.pair(quictransport.Config{Fingerprint: strings.ToUpper(n.ln.Fingerprint()) + "\n"})
		relay(t, client, server)
	})
}

func TestRootsCheckTheHostName(t *testing.T) {
	certs, roots := newAuthority(t)
	ln := listen(t, "127.0.0.1:0", quictransport.Config{TLS: &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			assert.Contains(t, []string{"localhost", "other.test"}, hello.ServerName)
			return &tls.Config{Certificates: certs}, nil
		},
	}})
	assert.Empty(t, ln.Fingerprint())
	addr := strings.Replace(ln.Addr().String(), "127.0.0.1", "localhost", 1)

	conf := &tls.Config{RootCAs: roots}
	client, err := quictransport.Dial(t.Context(), addr, quictransport.Config{TLS: conf})
	require.NoError(t, err)
	closeAtEnd(t, client)
	assert.True(t, client.Peer().Verified)
	assert.Empty(t, conf.NextProtos, "the caller's config is left alone")

	conf.ServerName = "other.test"
	_, err = quictransport.Dial(t.Context(), addr, quictransport.Config{TLS: conf})
	require.ErrorAs(t, err, new(x509.HostnameError))
}

func TestClientCertificatesReachPeer(t *testing.T) {
	for auth, verified := range map[tls.ClientAuthType]bool{tls.RequireAndVerifyClientCert: true, tls.RequestClientCert: false} {
		synctest.Test(t, func(t *testing.T) {
			certs, roots := newAuthority(t)
			n := newNetwork(t, quictransport.Config{TLS: &tls.Config{ClientAuth: auth, ClientCAs: roots}})
			server, _ := n.pair(quictransport.Config{Fingerprint: n.ln.Fingerprint(), TLS: &tls.Config{Certificates: certs}})
			assert.Equal(t, certs[0].Certificate, server.Peer().Certificates)
			assert.Equal(t, verified, server.Peer().Verified)
		})
	}
}
