package quicport

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// fullBufferWait is how long a write waits before it tries a full socket buffer again.
const fullBufferWait = time.Millisecond

// A batchSocket is a listener's UDP socket, which wakes the process only when it is asked to.
//
// Go's poller wakes for every packet that enters or leaves a socket that it knows, even if no
// goroutine waits for that. So this socket is kept out of the poller, and a doorbell stands in for it.
// It has just the methods that quic-go calls.
type batchSocket struct {
	// The original is closed. It supplies LocalAddr, and methods that fail for the rest of the interfaces.
	*net.UDPConn

	file    *os.File
	raw     syscall.RawConn
	batches *ipv4.PacketConn // which serves IPv6 as well
	bell    *doorbell

	// Only ReadBatch uses these.
	pause   readPause
	drained bool
}

// readInBatches takes conn over, even if it fails.
func readInBatches(conn *net.UDPConn) (net.PacketConn, error) {
	file, err := leavePoller(conn)
	if err != nil {
		return nil, err
	}
	s := &batchSocket{UDPConn: conn, file: file}
	if s.raw, err = file.SyscallConn(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if s.bell, err = newDoorbell(int(file.Fd())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s.batches = ipv4.NewPacketConn(s)
	return s, nil
}

// leavePoller closes conn, and returns its socket as a file that Go's poller does not watch.
func leavePoller(conn *net.UDPConn) (*os.File, error) {
	fd := -1
	raw, err := conn.SyscallConn()
	if err == nil {
		err = control(raw, func(original int) (err error) {
			fd, err = unix.FcntlInt(uintptr(original), unix.F_DUPFD_CLOEXEC, 0)
			return os.NewSyscallError("fcntl", err)
		})
	}
	_ = conn.Close() // the copy keeps the socket open
	if err != nil {
		return nil, err
	}
	// The poller takes only files that do not block. Each call on this one says not to wait instead.
	if err := unix.SetNonblock(fd, false); err != nil {
		return nil, errors.Join(os.NewSyscallError("fcntl", err), unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), "udp"), nil
}

func control(raw syscall.RawConn, fn func(fd int) error) error {
	var failure error
	if err := raw.Control(func(fd uintptr) { failure = fn(int(fd)) }); err != nil {
		return err
	}
	return failure
}

// ReadBatch waits for at least one packet.
func (s *batchSocket) ReadBatch(messages []ipv4.Message, flags int) (int, error) {
	for {
		if err := s.bell.err(); err != nil {
			return 0, err
		}
		if s.drained {
			if err := s.awaitPackets(); err != nil {
				return 0, err
			}
		}
		n, err := s.batches.ReadBatch(messages, flags|unix.MSG_DONTWAIT)
		if err != nil && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		n = max(n, 0)
		s.drained = n < len(messages)
		s.pause.count(time.Now(), n)
		if n > 0 {
			return n, nil
		}
	}
}

func (s *batchSocket) awaitPackets() error {
	if s.pause.length == 0 {
		return s.bell.wait()
	}
	time.Sleep(s.pause.length)
	return nil
}

// outgoing is the argument of one write, which would otherwise be allocated.
type outgoing struct {
	message [1]ipv4.Message
	buffer  [1][]byte
}

var outgoings = sync.Pool{New: func() any { return new(outgoing) }}

// WriteMsgUDP sends one packet, or with the right oob a run of them.
func (s *batchSocket) WriteMsgUDP(b, oob []byte, addr *net.UDPAddr) (n, oobn int, err error) {
	out := outgoings.Get().(*outgoing)
	defer func() {
		*out = outgoing{}
		outgoings.Put(out)
	}()
	out.buffer[0] = b
	out.message[0] = ipv4.Message{Buffers: out.buffer[:], OOB: oob, Addr: addr}
	for {
		_, err := s.batches.WriteBatch(out.message[:], unix.MSG_DONTWAIT)
		if err == nil {
			return len(b), len(oob), nil
		}
		switch errno, fromKernel := errors.AsType[syscall.Errno](err); {
		case !fromKernel:
			return 0, 0, err
		case errno != unix.EAGAIN && errno != unix.EINTR:
			return 0, 0, os.NewSyscallError("sendmsg", errno) // quic-go knows some errors by this name
		}
		time.Sleep(fullBufferWait)
	}
}

func (s *batchSocket) SyscallConn() (syscall.RawConn, error) { return s.raw, nil }

func (s *batchSocket) SetReadBuffer(bytes int) error { return s.setOption(unix.SO_RCVBUF, bytes) }

func (s *batchSocket) SetWriteBuffer(bytes int) error { return s.setOption(unix.SO_SNDBUF, bytes) }

func (s *batchSocket) setOption(option, value int) error {
	return control(s.raw, func(fd int) error {
		return os.NewSyscallError("setsockopt", unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, value))
	})
}

// SetReadDeadline is how quic-go ends its reader.
func (s *batchSocket) SetReadDeadline(t time.Time) error { return s.bell.setDeadline(t) }

func (s *batchSocket) Close() error { return errors.Join(s.bell.file.Close(), s.file.Close()) }
