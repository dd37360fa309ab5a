package transport_test

import (
	"math"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

func TestLimitsFillTheirDefaults(t *testing.T) {
	type limits = transport.Limits
	assert.Equal(t, limits{MaxSend: 64 << 20, MaxReceive: 1 << 20, Backlog: 65 << 20}, limits{}.ForListener())
	assert.Equal(t, limits{MaxSend: 1 << 20, MaxReceive: 64 << 20, Backlog: 2 << 20}, limits{MaxSend: -1}.ForDialer())
	assert.Equal(t, 100, limits{Backlog: 100}.ForListener().MaxSend)
	assert.Equal(t, math.MaxInt, limits{MaxSend: math.MaxInt}.ForListener().Backlog)
}

func TestBacklogIsExact(t *testing.T) {
	_, client := transport.Pipe()
	require.NoError(t, client.Send(make([]byte, 1<<20)))
	require.NoError(t, client.Send(make([]byte, 1<<20)))
	assert.ErrorIs(t, client.Send(nil), transport.ErrBacklog)
}

func TestCloseErrorQuotesThePeersText(t *testing.T) {
	assert.EqualError(t, &transport.CloseError{Code: 3, Reason: "a\nb", Remote: true},
		`transport: closed by the peer (code 3): "a\nb"`)
	assert.EqualError(t, &transport.CloseError{}, "transport: closed locally (code 0)")
}

func TestLoopbackRefusesWhenFullOrClosed(t *testing.T) {
	ln := transport.NewLoopback(transport.Limits{})
	var last transport.Conn
	for range queue.MaxUnaccepted {
		var err error
		last, err = ln.Dial(t.Context(), "", "")
		require.NoError(t, err)
	}
	_, err := ln.Dial(t.Context(), "", "")
	require.ErrorIs(t, err, queue.ErrBusy)

	require.NoError(t, ln.Close())
	_, err = ln.Dial(t.Context(), "", "")
	require.ErrorIs(t, err, net.ErrClosed)
	var closed *transport.CloseError
	require.ErrorAs(t, last.Send(nil), &closed, "a connection that was never accepted is closed too")
	assert.Equal(t, transport.CodeShutdown, closed.Code)
}

// A browser client links these packages, and pays for every import.
func TestImportsStayLight(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../internal/carrier/framed").Output()
	require.NoError(t, err)
	deps := strings.Fields(string(out))
	require.Contains(t, deps, "context")
	for _, heavy := range []string{"net/http", "crypto/tls", "github.com/quic-go/quic-go"} {
		assert.NotContains(t, deps, heavy)
	}
}
