package cluster_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
)

func connect(t *testing.T, cfg cluster.Config) (*cluster.Cluster, error) {
	c, err := cluster.Connect(t.Context(), cfg)
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// outside starts a NATS server on loopback, and returns its address.
func outside(t *testing.T, opts *server.Options) string {
	opts.Host = "127.0.0.1"
	opts.Port = server.RANDOM_PORT
	opts.StoreDir = t.TempDir()
	return start(t, opts).Addr().String()
}

func start(t *testing.T, opts *server.Options) *server.Server {
	opts.NoLog = true
	opts.NoSigs = true
	s := must(server.NewServer(opts))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	require.True(t, s.ReadyForConnections(time.Minute))
	return s
}

// selfSigned returns a certificate for 127.0.0.1, and a client's configuration that trusts it.
func selfSigned() (tls.Certificate, *tls.Config) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(must(x509.ParseCertificate(der)))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, trust
}

func TestALoneNodeKeepsTheDirectoryWhateverItIsPartOf(t *testing.T) {
	hub := start(t, &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, LeafNode: server.LeafNodeOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT}})
	toHub := server.RoutesFromStr(fmt.Sprint("nats-leaf://127.0.0.1:", must(hub.Varz(nil)).LeafNode.Port))
	for name, opts := range map[string]*server.Options{
		"with a cluster's name": {JetStream: true, Cluster: server.ClusterOpts{Name: "game"}},
		"a leaf":                {JetStream: true, ServerName: "edge", LeafNode: server.LeafNodeOpts{Remotes: []*server.RemoteLeafOpts{{URLs: toHub}}}},
	} {
		t.Run(name, func(t *testing.T) {
			addr := outside(t, opts)
			must(connect(t, cluster.Config{URL: addr}))
			_, err := connect(t, cluster.Config{URL: addr, Replicas: 3})
			require.ErrorContains(t, err, "facet_main has 1")
		})
	}
}

func TestOtherProcessesNeedTheEmbeddedServersToken(t *testing.T) {
	first := must(connect(t, cluster.Config{Listen: "127.0.0.1:0", Lease: 30 * time.Second}))
	open := func(context.Context, *cluster.Room) (*facet.Net, error) {
		return facet.New(rules, facet.Config{Dedicated: true})
	}
	must(first.Serve(t.Context(), cluster.ServerConfig{Open: open}))
	must(must(connect(t, cluster.Config{URL: first.URL()})).Create(t.Context(), "dunes", nil))
	require.Len(t, must(first.Rooms(t.Context())), 1)
	require.Empty(t, must(must(connect(t, cluster.Config{URL: first.URL(), Cell: "other"})).Rooms(t.Context())))

	addr := must(url.Parse(first.URL())).Host
	_, err := connect(t, cluster.Config{URL: addr})
	require.ErrorContains(t, err, "Authorization Violation")
	_, err = connect(t, cluster.Config{URL: first.URL(), Lease: 5 * time.Second})
	require.ErrorContains(t, err, "was made with 30s")
	_, err = connect(t, cluster.Config{Listen: addr})
	require.ErrorContains(t, err, "address already in use")
}

func TestAnOutsideServerTakesCredentialsAndIsVerified(t *testing.T) {
	cert, trust := selfSigned()
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	resolver := &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		if key == account {
			claims.Limits.DiskStorage = jwt.NoLimit
		}
		require.NoError(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	creds := filepath.Join(t.TempDir(), "game.creds")
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	require.NoError(t, os.WriteFile(creds, must(jwt.FormatUserConfig(token, must(user.Seed()))), 0o600))
	addr := outside(t, &server.Options{
		JetStream: true, TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: resolver, SystemAccount: must(system.PublicKey()),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{cert}}, TLSTimeout: 60, AuthTimeout: 60,
	})

	_, err := connect(t, cluster.Config{URL: addr, Credentials: creds})
	require.ErrorContains(t, err, "unknown authority")
	_, err = connect(t, cluster.Config{URL: addr, TLS: trust})
	require.ErrorContains(t, err, "Authorization Violation")
	_, err = connect(t, cluster.Config{URL: addr, TLS: trust, Credentials: creds + ".missing"})
	require.ErrorContains(t, err, "game.creds.missing")
	require.Empty(t, must(must(connect(t, cluster.Config{URL: addr, TLS: trust, Credentials: creds})).Rooms(t.Context())))
}

func TestAnUnfitServerIsRefusedAtOnceByName(t *testing.T) {
	_, err := connect(t, cluster.Config{URL: outside(t, &server.Options{JetStream: true}), TLS: &tls.Config{}})
	require.ErrorContains(t, err, "offers no TLS")
	_, err = connect(t, cluster.Config{URL: outside(t, &server.Options{JetStream: true, MaxPayload: 1 << 16})})
	require.ErrorContains(t, err, "max_payload")
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, cfg := range map[string]cluster.Config{
		"Config.Cell":     {Cell: "a.b"},
		"Config.Lease":    {Lease: time.Second},
		"Config.Replicas": {Replicas: 6},
		"loopback":        {Listen: ":4222"},
		"a URL turns off": {URL: "localhost:1", Listen: "localhost:0"},
		"but no URL":      {Credentials: "game.creds"},
		"both TLS":        {URL: "localhost:1", TLS: &tls.Config{}, Plaintext: true},
		"Config.URL":      {URL: "nats://game:hunter2@[localhost"},
		"escapes":         {URL: "nats://game:hunter2/x@localhost"},
		"%2F":             {URL: "nats://hunter2#x@localhost"},
	} {
		_, err := connect(t, cfg)
		require.ErrorIs(t, err, facet.ErrMisuse)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
