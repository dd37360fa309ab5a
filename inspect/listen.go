package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const defaultAddr = "127.0.0.1:7070"

// requestTimeout bounds reading a request, and answering it.
const requestTimeout = 30 * time.Second

// ErrExposed is wrapped by the error of Listen for an address that is not loopback, without Config.Hosts.
var ErrExposed = errors.New("inspect: other machines could connect, and Config.Hosts is empty")

// Server is an inspector that is listening.
type Server struct {
	url    string
	server *http.Server
	done   chan struct{}
}

// Listen serves the inspector in the background until Close. An empty addr is 127.0.0.1:7070, and one
// with only a port, such as ":0", is on loopback too.
func (in *Inspector) Listen(addr string) (*Server, error) {
	host, port, err := net.SplitHostPort(cmp.Or(addr, defaultAddr))
	if err != nil {
		return nil, fmt.Errorf("inspect: %w", err)
	}
	if host = cmp.Or(host, "127.0.0.1"); !isLoopback(host) && len(in.hosts) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrExposed, addr)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("inspect: %w", err)
	}
	s := &Server{url: fmt.Sprintf("http://%v/", listener.Addr()), done: make(chan struct{}), server: &http.Server{
		Handler: in, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
	}}
	go func() {
		defer close(s.done)
		if err := s.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("facet inspector", "error", err)
		}
	}()
	return s, nil
}

// URL returns the address of the page.
func (s *Server) URL() string { return s.url }

// Close stops listening, and ends the requests under way.
func (s *Server) Close() error {
	err := s.server.Close()
	<-s.done
	return err
}
