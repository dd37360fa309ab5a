package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
)

// urlVariable keeps a password out of the list of processes.
const urlVariable = "FACET_NATS_URL"

// flagNames puts package cluster's errors in this command's words.
var flagNames = strings.NewReplacer(
	"facet: misuse: ", "", "Config.Cell", "--cell", "Config.Plaintext", "--nats-plaintext", "Config.URL", "the NATS URL",
	"Config.Lease", "--lease", "Config.Replicas", "--replicas",
)

type options struct {
	bind                      string
	port                      uint16
	players                   keyPair
	maxConns, maxConnsPerAddr int

	web          string
	browsers     keyPair
	webPlaintext bool
	origins      []string

	cluster cluster.Config
	natsCA  string
	natsID  keyPair

	monitor string
}

// keyPair names a certificate's two PEM files.
type keyPair struct{ cert, key string }

func (o *options) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.bind, "bind", "", "the IP `address` of --port (default: all)")
	f.Uint16Var(&o.port, "port", facet.DefaultPort, "the UDP `port` for QUIC and WebTransport")
	f.StringVar(&o.players.cert, "cert", "", "the certificate `file` for QUIC, the same on every gateway; made with --key if neither exists")
	f.StringVar(&o.players.key, "key", "", "its private key `file`")
	f.IntVar(&o.maxConns, "max-conns", 10_000, "the most connections on --port, and again on --web")
	f.IntVar(&o.maxConnsPerAddr, "max-conns-per-addr", 0, "the most of those from one address (default: 256, and any from loopback)")

	f.StringVar(&o.web, "web", "", "serve pages' dialers and WebSockets at "+playPath+" on this TCP `host:port`")
	f.StringVar(&o.browsers.cert, "web-cert", "", "a certificate `file` that browsers trust, for --web and WebTransport")
	f.StringVar(&o.browsers.key, "web-key", "", "its private key `file`")
	f.BoolVar(&o.webPlaintext, "web-plaintext", false, "let --web do without TLS beyond loopback, behind a proxy that adds it")
	f.StringArrayVar(&o.origins, "origin", nil, "let pages from this `origin` connect, such as https://*.example.com; may be repeated")

	f.StringVar(&o.cluster.URL, "nats", "", "the `URL` of NATS, or several with commas between (default: $"+urlVariable+")")
	f.StringVar(&o.cluster.Credentials, "nats-creds", "", "a NATS credentials `file`")
	f.StringVar(&o.natsCA, "nats-ca", "", "a `file` of the authorities to trust for NATS (default: the system's)")
	f.StringVar(&o.natsID.cert, "nats-cert", "", "a client certificate `file` for NATS")
	f.StringVar(&o.natsID.key, "nats-key", "", "its private key `file`")
	f.BoolVar(&o.cluster.Plaintext, "nats-plaintext", false, "let NATS do without TLS beyond loopback, on a trusted network")
	f.StringVar(&o.cluster.Cell, "cell", "main", "the `name` of the deployment, as its room servers give it")
	f.DurationVar(&o.cluster.Lease, "lease", 0, "their Config.Lease, in case this gateway starts first (default: the cell's, or 20s)")
	f.IntVar(&o.cluster.Replicas, "replicas", 0, "their Config.Replicas, likewise (default: the cell's, or 3 in a NATS cluster)")

	f.StringVar(&o.monitor, "monitor", "127.0.0.1:9440", "serve /healthz, /readyz and /metrics on this `host:port`, unless it is empty")
}

// complete reads the environment, and finds flags that contradict each other.
func (o *options) complete() error {
	o.cluster.URL = cmp.Or(o.cluster.URL, os.Getenv(urlVariable))
	natsTLS := o.natsCA != "" || o.natsID.given()
	switch {
	case o.maxConns < 1 || o.maxConnsPerAddr < 0:
		return errors.New("--max-conns is at least 1, and --max-conns-per-addr is not negative")
	case o.webPlaintext && (o.web == "" || o.browsers.given()):
		return errors.New("--web-plaintext needs --web, and no --web-cert")
	case o.cluster.Plaintext && natsTLS:
		return errors.New("--nats-plaintext goes with neither --nats-ca nor --nats-cert")
	case o.embedsNATS() && (natsTLS || o.cluster.Plaintext || o.cluster.Credentials != ""):
		return errors.New("the --nats-… flags need --nats or $" + urlVariable)
	}
	return cmp.Or(o.players.check("--"), o.browsers.check("--web-"), o.natsID.check("--nats-"))
}

func (o *options) embedsNATS() bool { return o.cluster.URL == "" }

func (o *options) clusterConfig() (cluster.Config, error) {
	cfg := o.cluster
	if o.embedsNATS() {
		cfg.Listen = "127.0.0.1:0"
	}
	var err error
	if cfg.TLS, err = o.natsID.load("--nats-", tls.LoadX509KeyPair); err != nil || o.natsCA == "" {
		return cfg, err
	}
	authorities, err := os.ReadFile(o.natsCA)
	if err != nil {
		return cfg, fmt.Errorf("--nats-ca: %w", err)
	}
	cfg.TLS = cmp.Or(cfg.TLS, new(tls.Config))
	if cfg.TLS.RootCAs = x509.NewCertPool(); !cfg.TLS.RootCAs.AppendCertsFromPEM(authorities) {
		return cfg, fmt.Errorf("--nats-ca: %s holds no PEM certificate", o.natsCA)
	}
	return cfg, nil
}

func (p keyPair) given() bool { return p != keyPair{} }

func (p keyPair) check(prefix string) error {
	if (p.cert == "") != (p.key == "") {
		return fmt.Errorf("%scert and %[1]skey go together", prefix)
	}
	return nil
}

// load returns nil if the pair was not given.
func (p keyPair) load(prefix string, read func(cert, key string) (tls.Certificate, error)) (*tls.Config, error) {
	if !p.given() {
		return nil, nil
	}
	cert, err := read(p.cert, p.key)
	if err != nil {
		return nil, fmt.Errorf("%scert and %[1]skey: %w", prefix, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{cert}}, nil
}
