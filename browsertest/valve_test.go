package browsertest_test

import (
	"bufio"
	"net"
	"net/http"
	"sync"
	"time"
)

// A valve stops a server's traffic part of the way through a message. The zero value is open.
type valve struct {
	mu      sync.Mutex
	limited bool
	left    int // bytes that may still pass, if limited
}

func (v *valve) shutAfter(size int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.limited = true
	v.left = size
}

func (v *valve) open() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.limited = false
}

func (v *valve) passes(size int) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.left -= size
	return !v.limited || v.left >= 0
}

// A valvedSocket loses the packets that do not pass.
type valvedSocket struct {
	net.PacketConn
	valve *valve
}

func (s valvedSocket) WriteTo(p []byte, to net.Addr) (int, error) {
	if !s.valve.passes(len(p)) {
		return len(p), nil
	}
	return s.PacketConn.WriteTo(p, to)
}

// handler puts v on the WebSockets that h opens.
func (v *valve) handler(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.ServeHTTP(valvedResponse{w, v}, r) })
}

type valvedResponse struct {
	http.ResponseWriter
	valve *valve
}

func (r valvedResponse) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(r.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	buffered.Writer.Reset(valvedWriter{conn, r.valve})
	return conn, buffered, nil
}

// A valvedWriter holds a write until it passes, or the connection is closed.
type valvedWriter struct {
	conn  net.Conn
	valve *valve
}

func (w valvedWriter) Write(p []byte) (int, error) {
	for !w.valve.passes(len(p)) {
		if _, err := w.conn.Write(nil); err != nil {
			return 0, err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return w.conn.Write(p)
}
