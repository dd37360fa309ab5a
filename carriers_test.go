package facet_test

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/wstransport"
)

func TestAWebSocketPlayerJoinsQUICOnesAndAcceptSeesItsHeadersAndCertificate(t *testing.T) {
	ln, err := wstransport.NewListener(wstransport.Config{})
	require.NoError(t, err)
	site := httptest.NewUnstartedServer(ln)
	site.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	site.StartTLS()
	defer site.Close()
	peers := make(chan transport.Peer, 2)
	srv, join := serveQUIC(t, facet.Config{Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
		peers <- a.Peer
		return facet.Admission{}, nil
	}}, ln)
	srv.OnJoin(func(p *facet.Player) { tank.Spawn(srv, p) })
	defer runInBackground(t, srv)()
	require.NoError(t, newClient(t).Connect(t.Context(), quictransport.Dialer(quictransport.Config{}), join))
	require.Empty(t, (<-peers).Certificates)

	cert, err := devcert.New()
	require.NoError(t, err)
	trust := site.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	trust.Certificates = []tls.Certificate{cert}
	ann := newClient(t)
	dial := wstransport.Dialer(wstransport.Config{TLS: trust, Header: http.Header{"Cookie": {"session=1"}}})
	require.NoError(t, ann.Connect(t.Context(), dial, facet.Join{Addr: site.URL}))
	require.Equal(t, 2, ann.View().Len())
	got := <-peers
	require.Equal(t, cert.Certificate, got.Certificates)
	require.Equal(t, []string{"session=1"}, got.Header["Cookie"])
	require.Contains(t, got.Addr, "127.0.0.1:")
}

func TestAPortThatIsTakenIsAnErrorThatNamesIt(t *testing.T) {
	taken, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	require.NoError(t, err)
	defer taken.Close()
	_, port, err := net.SplitHostPort(taken.Addr().String())
	require.NoError(t, err)
	_, printed, err := launch(t, loopbackQUIC(), "--server", "--port", port)
	require.ErrorContains(t, err, ":"+port)
	require.Empty(t, printed)
}
