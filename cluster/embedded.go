package cluster

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// embedded is a NATS server inside this process, whose store lasts as long as it does.
type embedded struct {
	server     *server.Server
	dir        string
	token, url string
}

func embed(listen string) (e *embedded, err error) {
	e = &embedded{token: rand.Text()}
	opts := &server.Options{JetStream: true, NoLog: true, NoSigs: true, DontListen: listen == "", Authorization: e.token}
	if listen != "" {
		if opts.Host, opts.Port, err = loopbackAddress(listen); err != nil {
			return nil, err
		}
	}
	if e.dir, err = os.MkdirTemp("", "facet-nats-"); err != nil {
		return nil, fmt.Errorf("cluster: embedding NATS: %w", err)
	}
	opts.StoreDir = e.dir
	if e.server, err = server.NewServer(opts); err != nil {
		_ = os.RemoveAll(e.dir)
		return nil, fmt.Errorf("cluster: embedding NATS: %w", err)
	}
	// Start tells of a failure, such as a port in use, only to its logger.
	log := &fatalLog{cause: make(chan error, 1)}
	e.server.SetLogger(log, false, false)
	e.server.Start()
	select {
	case err = <-log.cause:
	default:
		if !e.server.ReadyForConnections(10 * time.Second) {
			err = os.ErrDeadlineExceeded
		}
	}
	if err != nil {
		e.close()
		return nil, fmt.Errorf("cluster: embedding NATS: %w", err)
	}
	if listen != "" {
		e.url = (&url.URL{Scheme: "nats", User: url.User(e.token), Host: e.server.Addr().String()}).String()
	}
	return e, nil
}

func loopbackAddress(addr string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(addr)
	number, badPort := strconv.ParseUint(digits, 10, 16)
	if err != nil || badPort != nil || !isLoopback(host) {
		return "", 0, misuse("Config.Listen is %q, and must be a loopback address and a port, since it has no TLS", addr)
	}
	return host, cmp.Or(int(number), server.RANDOM_PORT), nil
}

func (e *embedded) options() []nats.Option {
	return []nats.Option{nats.InProcessServer(e.server), nats.Token(e.token)}
}

func (e *embedded) close() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	_ = os.RemoveAll(e.dir) // if this fails, the system clears its temporary folder some day
}

// fatalLog is a server.Logger that keeps the first fatal error, and nothing else.
type fatalLog struct{ cause chan error }

func (l *fatalLog) Fatalf(format string, args ...any) {
	select {
	case l.cause <- fmt.Errorf(format, args...):
	default:
	}
}

func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
