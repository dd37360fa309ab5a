package quicport

import (
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/ipv4"
)

func newBatchSocket(t *testing.T) (s *batchSocket, read func() (string, error)) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	batched, err := readInBatches(conn)
	require.NoError(t, err)
	s = batched.(*batchSocket)
	return s, func() (string, error) {
		messages := []ipv4.Message{{Buffers: [][]byte{make([]byte, 16)}}}
		_, err := s.ReadBatch(messages, 0)
		return string(messages[0].Buffers[0][:messages[0].N]), err
	}
}

func TestAReaderWakesForEveryPacketWhetherItPausesOrNot(t *testing.T) {
	s, read := newBatchSocket(t)
	require.NoError(t, s.SetReadDeadline(time.Now().Add(time.Minute)))
	for i := range 200 {
		s.drained = true
		s.pause = readPause{since: time.Now(), length: time.Duration(i%2) * time.Microsecond}
		go func() {
			_, _, err := s.WriteMsgUDP([]byte("ring"), nil, s.LocalAddr().(*net.UDPAddr))
			assert.NoError(t, err)
		}()
		got, err := read()
		require.NoError(t, err)
		require.Equal(t, "ring", got)
	}
	require.NoError(t, s.Close())
}

func TestADeadlineOrCloseEndsARead(t *testing.T) {
	s, read := newBatchSocket(t)
	for _, pause := range []time.Duration{0, time.Millisecond} {
		s.pause = readPause{since: time.Now(), length: pause}
		require.NoError(t, s.SetReadDeadline(time.Now().Add(5*time.Millisecond)))
		_, err := read()
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	}
	require.NoError(t, s.SetReadDeadline(time.Time{}))
	time.AfterFunc(5*time.Millisecond, func() { _ = s.Close() })
	_, err := read()
	assert.Error(t, err)
}

func TestAPacketBetweenTwoWaitsIsNotMissed(t *testing.T) {
	s, _ := newBatchSocket(t)
	require.NoError(t, s.SetReadDeadline(time.Now().Add(20*time.Millisecond)))
	require.ErrorIs(t, s.bell.wait(), os.ErrDeadlineExceeded, "which leaves the bell armed")
	require.NoError(t, s.SetReadDeadline(time.Now().Add(10*time.Second)))
	_, _, err := s.WriteMsgUDP([]byte("ring"), nil, s.LocalAddr().(*net.UDPAddr))
	require.NoError(t, err)
	time.Sleep(20 * time.Millisecond) // the poller takes the news while nobody waits
	require.NoError(t, s.bell.wait())
	require.NoError(t, s.Close())
}

func TestADualStackSocketAnswersBothFamilies(t *testing.T) {
	conn, err := net.ListenUDP("udp", nil)
	require.NoError(t, err)
	batched, err := readInBatches(conn)
	require.NoError(t, err)
	defer func() { assert.NoError(t, batched.Close()) }()
	s := batched.(*batchSocket)
	deadline := time.Now().Add(time.Minute)
	require.NoError(t, s.SetReadDeadline(deadline))
	for _, ip := range []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback} {
		t.Run(ip.String(), func(t *testing.T) {
			peer, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: ip, Port: s.LocalAddr().(*net.UDPAddr).Port})
			if err != nil && ip.To4() == nil {
				t.Skip("no IPv6 loopback:", err)
			}
			require.NoError(t, err)
			defer func() { assert.NoError(t, peer.Close()) }()
			require.NoError(t, peer.SetDeadline(deadline))
			_, err = peer.Write([]byte("ping"))
			require.NoError(t, err)

			buf := make([]byte, 16)
			messages := []ipv4.Message{{Buffers: [][]byte{buf}}}
			_, err = s.ReadBatch(messages, 0)
			require.NoError(t, err)
			require.Equal(t, peer.LocalAddr().String(), messages[0].Addr.String())
			_, _, err = s.WriteMsgUDP([]byte("pong"), nil, messages[0].Addr.(*net.UDPAddr))
			require.NoError(t, err)
			n, err := peer.Read(buf)
			require.NoError(t, err)
			assert.Equal(t, "pong", string(buf[:n]))
		})
	}
}
