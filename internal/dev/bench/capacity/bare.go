package capacity

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/workload"
)

// Bare sends the bytes of HandWritten with quic-go alone, to the same clients. It makes
// them ahead of time, so a tick is one write to each stream, with no goroutine between.
func Bare(spec workload.Spec) Loop {
	return Loop{Name: "bare", Dial: dialer(spec), Listen: func([]Endpoint) (Server, error) {
		game, err := workload.NewGame(spec)
		if err != nil {
			return nil, err
		}
		cert, err := selfSigned()
		if err != nil {
			return nil, err
		}
		listener, err := quic.ListenAddr(loopback,
			&tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{"facet/1"}},
			&quic.Config{EnableDatagrams: true})
		return &bare{
			Game: game, listener: listener, streams: map[filter.Player]*quic.SendStream{},
			fingerprint: fmt.Sprintf("%x", sha256.Sum256(cert.Certificate[0])),
		}, err
	}}
}

type bare struct {
	*workload.Game
	listener    *quic.Listener
	fingerprint string
	streams     map[filter.Player]*quic.SendStream

	// The prepared ticks. Both are reused, so that preparing leaves no garbage to collect.
	framed []byte
	writes []write
	next   int
}

// A write is part of bare.framed. One with no stream ends a tick.
type write struct {
	stream      *quic.SendStream
	start, end  int
	messageSize int
}

func (b *bare) Endpoint() Endpoint {
	return Endpoint{b.listener.Addr().String(), b.fingerprint, len(b.Players)}
}

func (b *bare) Admit(ctx context.Context) error {
	for _, p := range b.Players {
		conn, err := b.listener.Accept(ctx)
		if err != nil {
			return err
		}
		if b.streams[p], err = conn.OpenUniStream(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bare) Prepare(n int) {
	b.framed = b.framed[:0]
	b.writes = b.writes[:0]
	b.next = 0
	for range n {
		b.Write()
		for p, buf := range b.Server.CollectUpdates() {
			start := len(b.framed)
			b.framed = append(binary.AppendUvarint(b.framed, uint64(len(buf))+1), buf...)
			b.writes = append(b.writes, write{b.streams[p], start, len(b.framed), len(buf)})
		}
		b.writes = append(b.writes, write{})
	}
}

func (b *bare) Play(n int) (Sample, error) { return onClock(n, b.tick) }

func (b *bare) tick() (sent int, err error) {
	for ; b.writes[b.next].stream != nil; b.next++ {
		w := b.writes[b.next]
		sent += w.messageSize
		if data := b.framed[w.start:w.end]; w.stream.TryWriteAll(data) != nil {
			_, err := w.stream.Write(data)
			b.Note(err)
		}
	}
	b.next++
	return sent, b.Err()
}

// selfSigned returns a certificate with nothing in it but a key, for clients that trust its hash.
func selfSigned() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := new(x509.Certificate)
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
}
