package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

const (
	asCommand = "FACET_TEST_AS_GATEWAY"
	secret    = "hunter2"
	patience  = 30 * time.Second
)

var (
	echo  = facet.NewRequest[string, string]("echo", facet.ToServer)
	rules = schema.Must(echo.Entry())
	local = []string{"--bind", "127.0.0.1", "--port", "0", "--monitor", "127.0.0.1:0"}
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	_ = os.Unsetenv(urlVariable) // no test may reach the developer's own NATS
	os.Exit(m.Run())
}

// A process is the command, run as a program of its own.
type process struct {
	t   *testing.T
	cmd *exec.Cmd
	mu  sync.Mutex
	out bytes.Buffer
}

func start(t *testing.T, natsURL string, args ...string) *process {
	p := &process{t: t, cmd: exec.Command(os.Args[0], slices.Concat(local, args)...)}
	p.cmd.Env = append(os.Environ(), asCommand+"=1", urlVariable+"="+natsURL, "TMPDIR="+t.TempDir())
	p.cmd.Stdout = p
	p.cmd.Stderr = p
	require.NoError(t, p.cmd.Start())
	t.Cleanup(func() {
		_, _ = p.cmd.Process.Kill(), p.cmd.Wait() // it may have ended
		if t.Failed() {
			t.Log(p.printed())
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Write(b)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.String()
}

// after waits for the process to print the words, and returns the next.
func (p *process) after(words string) string {
	next := regexp.MustCompile(words + ` (\S+)\s`)
	require.Eventually(p.t, func() bool { return next.MatchString(p.printed()) }, patience, 5*time.Millisecond)
	return next.FindStringSubmatch(p.printed())[1]
}

func (p *process) get(path string) (status int, body string) {
	resp, err := http.Get(p.after("metrics are at") + path)
	require.NoError(p.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(p.t, err)
	return resp.StatusCode, string(text)
}

// serveRoom opens the room with the empty name.
func serveRoom(t *testing.T, cfg cluster.Config) {
	cfg.OnError = func(error) {} // NATS may end first
	c, err := cluster.Connect(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	s, err := c.Serve(t.Context(), cluster.ServerConfig{Open: func(context.Context, *cluster.Room) (*facet.Net, error) {
		n, err := facet.New(rules, facet.Config{Dedicated: true, ResumeGrace: patience})
		if err == nil {
			echo.Handle(n, func(from *facet.Player, text string, reply func(string, error)) { reply(from.Name()+text, nil) })
		}
		return n, err
	}})
	require.NoError(t, err)
	_, err = s.Open(t.Context(), "", nil)
	require.NoError(t, err)
}

func join(t *testing.T, dial transport.Dialer, to facet.Join) *facet.Net {
	n, err := facet.New(rules, facet.Config{})
	require.NoError(t, err)
	t.Cleanup(n.Close)
	require.NoError(t, n.Connect(t.Context(), dial, to))
	requireEcho(t, n, to.Name)
	return n
}

func requireEcho(t *testing.T, n *facet.Net, name string) {
	answered := false
	require.NoError(t, echo.Send(n, "!", func(text string, err error) {
		require.NoError(t, err)
		require.Equal(t, name+"!", text)
		answered = true
	}))
	playUntil(t, n, &answered)
}

func playUntil(t *testing.T, n *facet.Net, done *bool) {
	const step = 5 * time.Millisecond
	for deadline := time.Now().Add(patience); !*done; time.Sleep(step) {
		require.NoError(t, n.Update(step))
		require.True(t, time.Now().Before(deadline), "it never happened")
	}
}

// newCertificate writes a certificate for localhost, and returns a config that shows and trusts it.
func newCertificate(t *testing.T) (keyPair, *tls.Config) {
	files := keyPair{filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")}
	cert, err := devcert.Keep(files.cert, files.key)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(cert.Certificate[0])
	require.NoError(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(leaf)
	return files, &tls.Config{Certificates: []tls.Certificate{cert}, RootCAs: pool}
}

func TestItEmbedsNATSAndServesEveryCarrier(t *testing.T) {
	t.Parallel()
	p := start(t, "", "--web", "127.0.0.1:0")
	serveRoom(t, cluster.Config{URL: p.after("room servers connect to")})
	page := p.after("pages connect to")
	join(t, quictransport.Dialer(quictransport.Config{}), facet.Join{Name: "quic", Addr: p.after("listening on"), Fingerprint: p.after("--fingerprint")})
	join(t, wstransport.Dialer(wstransport.Config{}), facet.Join{Name: "websocket", Addr: page})
	join(t, webdial.Dialer(webdial.Config{Patience: patience, OnFallback: func(why error) { t.Error(why) }}), facet.Join{Name: "webtransport", Addr: page})

	for _, path := range []string{"/healthz", "/readyz"} {
		status, _ := p.get(path)
		require.Equal(t, http.StatusOK, status)
	}
	_, metrics := p.get("/metrics")
	for _, line := range []string{"facet_gateway_players 3\n", "facet_gateway_routed_total 3\n", "go_goroutines ", "process_cpu_seconds_total "} {
		require.Contains(t, metrics, "\n"+line)
	}
	resp, err := http.Get(strings.TrimSuffix(page, playPath) + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	require.Equal(t, http.StatusNotFound, resp.StatusCode, "players are not shown the metrics")
}

func TestAGatewayThatStartsFirstCanSetTheLease(t *testing.T) {
	serveRoom(t, cluster.Config{URL: start(t, "", "--lease", "5m").after("room servers connect to"), Lease: 5 * time.Minute})
}

func TestAfterSIGTERMPlayersResumeThroughAnotherGateway(t *testing.T) {
	t.Parallel()
	shared := []string{"--cell", "blue", "--cert", filepath.Join(t.TempDir(), "c"), "--key", filepath.Join(t.TempDir(), "k")}
	stays := start(t, "", shared...)
	url := stays.after("room servers connect to")
	serveRoom(t, cluster.Config{URL: url, Cell: "blue"})
	goes := start(t, url, shared...)

	addrs, quic := goes.after("listening on"), transport.Failover(quictransport.Dialer(quictransport.Config{}))
	ann := join(t, func(ctx context.Context, _, fingerprint string) (transport.Conn, error) {
		return quic(ctx, addrs, fingerprint)
	}, facet.Join{Name: "ann", Fingerprint: goes.after("--fingerprint")})
	addrs += "," + stays.after("listening on")
	resumed := false
	ann.OnReconnect(func(same bool) { resumed = same })

	require.NoError(t, goes.cmd.Process.Signal(syscall.SIGTERM))
	playUntil(t, ann, &resumed)
	requireEcho(t, ann, "ann")
	require.NoError(t, goes.cmd.Wait())
	require.NotContains(t, goes.printed(), "nats://")
}

func TestBrowsersGetTheirCertificateAndTheOriginsAndLimitsHold(t *testing.T) {
	t.Parallel()
	files, trust := newCertificate(t)
	for _, limit := range []string{"--max-conns", "--max-conns-per-addr"} {
		p := start(t, "", "--web", "127.0.0.1:0", "--web-cert", files.cert, "--web-key", files.key, "--origin", "https://game.example", limit, "1")
		serveRoom(t, cluster.Config{URL: p.after("room servers connect to")})
		page, udp := p.after("pages connect to"), "https://"+p.after("listening on")
		from := func(origin string) transport.Dialer {
			return wstransport.Dialer(wstransport.Config{TLS: trust, Header: http.Header{"Origin": {origin}}})
		}
		_, err := from("https://other.example")(t.Context(), page, "")
		require.ErrorContains(t, err, "403")
		join(t, from("https://game.example"), facet.Join{Addr: page})
		_, err = from("https://game.example")(t.Context(), page, "")
		require.ErrorContains(t, err, "503")

		dial := webtransport.Dialer(webtransport.Config{TLS: trust})
		join(t, dial, facet.Join{Addr: udp})
		_, err = dial(t.Context(), udp, "")                              // a Net would dial again until the first player had timed out
		if closed, ok := errors.AsType[*transport.CloseError](err); ok { // the limit for an address applies after the handshake
			require.Equal(t, transport.CodeBusy, closed.Code)
		} else {
			require.ErrorIs(t, err, transport.ErrBusy)
		}
	}
}

func TestItUsesAnOutsideNATSWithTLSAndIsReadyOnlyWithIt(t *testing.T) {
	t.Parallel()
	files, conf := newCertificate(t)
	conf.ClientAuth = tls.RequireAnyClientCert
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		Authorization: secret, TLSConfig: conf, TLSTimeout: patience.Seconds(),
	})
	require.NoError(t, err)
	nats.Start()
	defer nats.Shutdown()
	require.True(t, nats.ReadyForConnections(patience))
	url, identity := "nats://"+secret+"@"+nats.Addr().String(), []string{"--nats-cert", files.cert, "--nats-key", files.key}

	require.Contains(t, failure(t, append(identity, "--nats", url)...), "unknown authority")
	require.Contains(t, failure(t, "--nats", url, "--nats-ca", files.cert), "connecting to NATS")
	require.Contains(t, failure(t, append(identity, "--nats", url, "--nats-ca", files.cert, "--nats-creds", "missing.creds")...), "missing.creds")

	p := start(t, url, append(identity, "--nats-ca", files.cert)...)
	status, _ := p.get("/readyz")
	require.Equal(t, http.StatusOK, status)
	nats.Shutdown()
	p.after("NATS broke:")
	status, why := p.get("/readyz")
	require.Equal(t, http.StatusServiceUnavailable, status)
	status, _ = p.get("/healthz")
	require.Equal(t, http.StatusOK, status)
	require.NotContains(t, p.printed()+why, secret)
}

func TestTheMonitorNamesEachCounterAndIsNotReadyWhileShuttingDown(t *testing.T) {
	running, stop := context.WithCancel(t.Context())
	handler := monitor(running, func(context.Context) error { return nil }, func() cluster.GatewayStats {
		return cluster.GatewayStats{Players: 1, Routed: 2, Matched: 3, Refused: 4, Breaks: 5, MessagesReceived: 6, MessagesSent: 7, BytesReceived: 8, BytesSent: 9}
	})
	get := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w
	}
	for _, line := range []string{
		"players 1", "routed_total 2", "matched_total 3", "refused_total 4", "breaks_total 5",
		"received_messages_total 6", "sent_messages_total 7", "received_bytes_total 8", "sent_bytes_total 9",
	} {
		require.Contains(t, get("/metrics").Body.String(), "\nfacet_gateway_"+line+"\n")
	}
	require.Equal(t, http.StatusOK, get("/readyz").Code)
	stop()
	require.Equal(t, http.StatusServiceUnavailable, get("/readyz").Code)
	require.Equal(t, http.StatusOK, get("/healthz").Code)
}

// failure returns the error of a run that must not start, and which never repeats the secret.
func failure(t *testing.T, args ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	require.Equal(t, 1, run(ctx, slices.Concat(local, args), &stdout, &stderr), args)
	require.Empty(t, stdout.String())
	require.NotContains(t, stderr.String(), secret)
	return stderr.String()
}

func TestBadFlagsAreNamed(t *testing.T) {
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	_, udpPort, _ := net.SplitHostPort(udp.LocalAddr().String())
	url := "nats://" + secret + "@" + tcp.Addr().String()
	nats := "--nats " + url

	for args, want := range map[string]string{
		url:                                    "no arguments",
		"-nats=" + url:                         "unknown shorthand flag",
		"--nat=" + url:                         "unknown flag: --nat;",
		nats + "x":                             "the NATS URL",
		"--port 70000":                         "--port",
		"--port " + udpPort:                    "--bind and --port",
		"--monitor " + tcp.Addr().String():     "--monitor: ",
		"--web " + tcp.Addr().String():         "--web: ",
		"--web 8080":                           "missing port",
		"--web :0":                             "beyond loopback it needs --web-cert",
		"--web-plaintext":                      "needs --web",
		"--max-conns 0":                        "--max-conns is at least 1",
		"--max-conns-per-addr -1":              "not negative",
		"--cert c":                             "--cert and --key go together",
		"--web-key k":                          "--web-cert and --web-key go together",
		nats + " --nats-cert c":                "--nats-cert and --nats-key go together",
		"--cert main.go --key main.go":         "--cert and --key: ",
		"--web-cert none --web-key none":       "--web-cert and --web-key: open none",
		"--origin game.example":                "--origin: ",
		"--lease 1s":                           "--lease is under 2s",
		"--replicas 6":                         "--replicas is 6",
		"--cell a.b":                           `--cell is "a.b"`,
		"--nats-creds c":                       "need --nats or $FACET_NATS_URL",
		"--nats-plaintext":                     "need --nats or $FACET_NATS_URL",
		nats + " --nats-ca none":               "--nats-ca: open none",
		nats + " --nats-ca main.go":            "holds no PEM certificate",
		nats + " --nats-ca c --nats-plaintext": "--nats-plaintext goes with neither",
	} {
		require.Contains(t, failure(t, strings.Fields(args)...), want)
	}
}

func TestAPasswordThatIsNotEscapedIsNotRepeated(t *testing.T) {
	for _, prefix := range []string{"", "nats://", "nats://127.0.0.1:0,nats://"} {
		for _, mark := range []string{"/", "?", "#", ",", "%"} {
			require.Contains(t, failure(t, "--nats", prefix+"ann:"+secret+mark+"x@127.0.0.1:0"), "%2F")
		}
		require.Contains(t, failure(t, "--nats", prefix+"ann:"+secret+"%2F@127.0.0.1:0"), "connecting to NATS")
	}
}

func TestHelpDoesNotShowTheURL(t *testing.T) {
	t.Setenv(urlVariable, "nats://"+secret+"@127.0.0.1:0")
	var out strings.Builder
	require.Zero(t, run(t.Context(), []string{"--help"}, &out, &out))
	require.Contains(t, out.String(), urlVariable)
	require.NotContains(t, out.String(), secret)
}
