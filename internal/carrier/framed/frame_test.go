package framed

import (
	"bytes"
	"io"
	"runtime"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

const testMaxMessage = 64 << 20

// encode frames messages and a close as a Conn does.
func encode(messages [][]byte, closed *transport.CloseError) []byte {
	var b backlog
	for _, msg := range messages {
		b.pushMessage(msg)
	}
	b.push(appendClose(nil, closed), false)
	var stream []byte
	for c := b.pop(); c != nil; c = b.pop() {
		stream = append(stream, c.data...)
		b.done(c)
	}
	return stream
}

// decode passes each message to got, and returns the error that ends the stream.
func decode(r io.Reader, got func([]byte)) error {
	frames := newFrameReader(r, testMaxMessage)
	for {
		size, err := frames.header()
		if err != nil {
			return err
		}
		data, err := frames.body(size)
		if err != nil {
			return err
		}
		got(data)
	}
}

func decodeAll(t *testing.T, r io.Reader) (messages [][]byte, closed *transport.CloseError) {
	t.Helper()
	require.ErrorAs(t, decode(r, func(m []byte) { messages = append(messages, m) }), &closed)
	return messages, closed
}

// These bytes are the example in docs/transports.md.
const golden = "\x03hi" + "\x01" + "\x00\x00\x00\x00\x07\x00\x03bye"

func TestGoldenStream(t *testing.T) {
	messages, closed := [][]byte{[]byte("hi"), {}}, &transport.CloseError{Code: 7, Reason: "bye", Remote: true}
	assert.Equal(t, golden, string(encode(messages, closed)))
	gotMessages, gotClosed := decodeAll(t, bytes.NewBufferString(golden))
	assert.Equal(t, messages, gotMessages)
	assert.Equal(t, closed, gotClosed)
}

var badStreams = map[string]string{
	"":                             "without a close frame",
	"\x80":                         "without a close frame",
	"\x05abc":                      "without a close frame",
	"\x00\x00\x00":                 "without a close frame",
	"\x81\x80\x80\x20only a start": "without a close frame", // 64 MiB
	"\x82\x80\x80\x20":             "a message of 67108865 bytes is over the limit",
	"\xff\xff\xff\xff\x7f":         "is over the limit",
	"\x80\x80\x80\x80\x80\x00":     "header is longer than 5 bytes",
	"\x00\x00\x00\x00\x01\x04\x01": "a reason of 1025 bytes",
}

func TestBadStreamsAreViolations(t *testing.T) {
	for stream, reason := range badStreams {
		messages, closed := decodeAll(t, bytes.NewBufferString(stream))
		assert.Empty(t, messages, "%q", stream)
		assert.Equal(t, transport.CodeProtocol, closed.Code, "%q", stream)
		assert.Contains(t, closed.Reason, reason, "%q", stream)
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// FuzzStream checks that any stream ends in a CloseError, costs memory in
// proportion to its length, parses the same however it is split, and holds
// messages that survive being framed again.
func FuzzStream(f *testing.F) {
	f.Add([]byte(golden))
	f.Add(encode([][]byte{make([]byte, firstAllocation+1), make([]byte, 127)}, Violation("x")))
	for stream := range badStreams {
		f.Add([]byte(stream))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		// The constant covers the read buffer, and the fuzzing engine's goroutines.
		limit := 256<<10 + 8*uint64(len(stream))
		require.Less(t, allocatedBy(func() { _ = decode(bytes.NewReader(stream), func([]byte) {}) }), limit)

		messages, closed := decodeAll(t, bytes.NewReader(stream))
		split, splitClosed := decodeAll(t, iotest.OneByteReader(bytes.NewReader(stream)))
		require.Equal(t, messages, split)
		require.Equal(t, closed, splitClosed)

		again, againClosed := decodeAll(t, bytes.NewReader(encode(messages, closed)))
		require.Equal(t, messages, again)
		require.Equal(t, transport.CloseError{Code: closed.Code, Reason: closed.Reason, Remote: true}, *againClosed)
	})
}
