package framed

import (
	"bytes"
	"io"
	"net"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

// A stubborn is a Carrier that takes and gives only what the test asks for.
type stubborn struct {
	*io.PipeReader
	incoming  *io.PipeWriter
	writes    chan []byte
	datagrams chan []byte
	aborted   chan struct{}
}

func withStubborn(t *testing.T, test func(*testing.T, *Conn, *stubborn)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stubborn{writes: make(chan []byte), datagrams: make(chan []byte), aborted: make(chan struct{})}
		s.PipeReader, s.incoming = io.Pipe()
		c := New(s, transport.Limits{}.ForDialer())
		test(t, c, s)
		require.NoError(t, c.Close(0, ""))
		require.NoError(t, c.Linger(t.Context()))
	})
}

func (s *stubborn) offer(to chan []byte, p []byte) error {
	select {
	case to <- bytes.Clone(p):
		return nil
	case <-s.aborted:
		return net.ErrClosed
	}
}

func (s *stubborn) Write(p []byte) (int, error) { return len(p), s.offer(s.writes, p) }
func (s *stubborn) TryWrite([]byte) bool        { return false }
func (s *stubborn) SendDatagram(p []byte) error { return s.offer(s.datagrams, p) }
func (s *stubborn) Peer() transport.Peer        { return transport.Peer{} }
func (s *stubborn) Stats() transport.Stats      { return transport.Stats{} }

func (s *stubborn) ReceiveDatagram() ([]byte, error) {
	<-s.aborted
	return nil, net.ErrClosed
}

func (s *stubborn) Abort(uint32, string) {
	close(s.aborted)
	s.incoming.CloseWithError(net.ErrClosed)
}

func TestWaitingMessagesShareAWrite(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		for _, msg := range []string{"a", "b", "", "c"} {
			require.NoError(t, c.Send([]byte(msg)))
			synctest.Wait()
		}
		assert.Equal(t, 4, c.Stats().Queued)
		assert.Equal(t, "\x02a", string(<-s.writes))
		assert.Equal(t, "\x02b\x01\x02c", string(<-s.writes))
		synctest.Wait()
		assert.Zero(t, c.Stats().Queued)
	})
}

func TestBacklogHoldsTheLargestMessageAndAMebibyte(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, _ *stubborn) {
		require.NoError(t, c.Send(make([]byte, 1<<20)))
		for range 1024 {
			require.NoError(t, c.Send(make([]byte, 1024)))
		}
		assert.ErrorIs(t, c.Send(nil), transport.ErrBacklog)
	})
}

func TestStalledStreamHoldsUpNoDatagram(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		require.NoError(t, c.Send([]byte("stuck")))
		synctest.Wait()
		require.NoError(t, c.SendDatagram([]byte("free")))
		assert.Equal(t, "free", string(<-s.datagrams))
	})
}

func TestFullMailboxShedsTheOldest(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		for i := range 1 + queue.MaxMailbox + 10 {
			require.NoError(t, c.SendDatagram([]byte(strconv.Itoa(i))))
			synctest.Wait()
		}
		assert.Equal(t, "0", string(<-s.datagrams), "the carrier had it already")
		assert.Equal(t, "11", string(<-s.datagrams))
		assert.EqualValues(t, 10, c.Stats().DatagramsShed)
	})
}

func TestStaleDatagramsAreShed(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		require.NoError(t, c.SendDatagram([]byte("with the carrier")))
		synctest.Wait()
		require.NoError(t, c.SendDatagram([]byte("stale")))
		time.Sleep(queue.MaxDatagramAge + 1)
		require.NoError(t, c.SendDatagram([]byte("fresh")))
		assert.Equal(t, "with the carrier", string(<-s.datagrams))
		assert.Equal(t, "fresh", string(<-s.datagrams))
		assert.EqualValues(t, 1, c.Stats().DatagramsShed)
	})
}

func TestFloodOfEmptyMessagesStopsBeingRead(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		go func() {
			_, err := s.incoming.Write(bytes.Repeat(appendHeader(nil, 0), 10*maxInboxMessages))
			assert.Error(t, err, "the flood was read to its end")
		}()
		synctest.Wait()
		messages, _ := c.inbox.Held()
		assert.Equal(t, maxInboxMessages, messages)
		c.stop(net.ErrClosed)
		<-c.done
	})
}

func TestCloseAbortsAfterTheFlushTimeout(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		start := time.Now()
		require.NoError(t, c.Close(1, "x"))
		assert.Equal(t, "\x00\x00\x00\x00\x01\x00\x01x", string(<-s.writes))
		<-s.aborted
		assert.Equal(t, transport.FlushTimeout, time.Since(start))
	})
}

// A latecomer is a Carrier that can only be aborted.
type latecomer struct {
	Carrier
	code uint32
}

func (l *latecomer) Abort(code uint32, _ string) { l.code = code }

func TestAClosedHubSaysShutdownAndNotBusy(t *testing.T) {
	hub, late := NewHub(transport.Limits{}), new(latecomer)
	hub.Close()
	hub.Add(late)
	assert.Equal(t, transport.CodeShutdown, late.code)
}

func TestWhatIsHeldLeavesTogetherAtFlush(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		c.HoldUntilFlush()
		for _, msg := range []string{"a", "b"} {
			require.NoError(t, c.Send([]byte(msg)))
			require.NoError(t, c.SendDatagram([]byte(msg)))
			synctest.Wait()
		}
		assert.Equal(t, 2, c.mailbox.Len())
		c.Flush()
		assert.Equal(t, "\x02a\x02b", string(<-s.writes))
		assert.Equal(t, "ab", string(<-s.datagrams)+string(<-s.datagrams))
		require.NoError(t, c.SendDatagram([]byte("c")))
		assert.Equal(t, "c", string(<-s.datagrams), "with no second Flush")
	})
}

func TestCloseSendsWhatIsHeld(t *testing.T) {
	withStubborn(t, func(t *testing.T, c *Conn, s *stubborn) {
		c.HoldUntilFlush()
		require.NoError(t, c.SendDatagram([]byte("last")))
		require.NoError(t, c.Close(0, ""))
		assert.Equal(t, "last", string(<-s.datagrams))
	})
}
