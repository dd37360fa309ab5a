package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/transport"
)

const bareName = "bare"

// bareConfig gives packets the size that quictransport's have.
var bareConfig = &quic.Config{EnableDatagrams: true, InitialPacketSize: 1200, DisablePathMTUDiscovery: true}

// bare is one end of some connections of quic-go alone. It sends datagrams of zeros straight from
// its clock, and throws away what it receives.
type bare struct {
	mu     sync.Mutex
	conns  []*quic.Conn
	before action.Counters
}

// serveBare gives its whole certificate as its fingerprint.
func serveBare(size int) (part, action.Endpoint) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{DNSNames: []string{bareName}, NotAfter: time.Now().Add(lifetime)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	cert := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	listener, err := quic.ListenAddr(loopback, &tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{bareName}}, bareConfig)
	check(err)

	b, payload := new(bare), make([]byte, size)
	go func() {
		for range action.Players {
			conn, err := listener.Accept(context.Background())
			check(err)
			b.add(conn)
		}
		onClock(action.SendRate, func(time.Duration) {
			for _, conn := range b.conns {
				send(conn, payload)
			}
		})
	}()
	return b, action.Endpoint{Addr: listener.Addr().String(), Fingerprint: hex.EncodeToString(der)}
}

func playBare(at action.Endpoint, size int) part {
	der, err := hex.DecodeString(at.Fingerprint)
	check(err)
	cert, err := x509.ParseCertificate(der)
	check(err)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: bareName, NextProtos: []string{bareName}}
	trust.RootCAs.AddCert(cert)
	addr, err := net.ResolveUDPAddr("udp", at.Addr)
	check(err)

	b, payload, epoch := new(bare), make([]byte, size), time.Now()
	for i := range action.Players {
		socket, err := net.ListenPacket("udp", loopback)
		check(err)
		conn, err := (&quic.Transport{Conn: socket}).Dial(context.Background(), addr, trust, bareConfig)
		check(err)
		b.add(conn)
		go onOwnClock(i, epoch, func(time.Duration) { send(conn, payload) })
	}
	return b
}

func send(conn *quic.Conn, payload []byte) {
	for datagram := range slices.Chunk(payload, transport.MaxDatagram) {
		check(conn.SendDatagram(datagram))
	}
}

func (b *bare) add(conn *quic.Conn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.conns = append(b.conns, conn)
	go func() {
		for {
			_, err := conn.ReceiveDatagram(context.Background())
			check(err)
		}
	}()
}

func (b *bare) totals() action.Counters {
	b.mu.Lock()
	defer b.mu.Unlock()
	var c action.Counters
	for _, conn := range b.conns {
		stats := conn.ConnectionStats()
		c.Bytes += stats.BytesSent
		c.Packets += stats.PacketsSent
	}
	return c
}

func (b *bare) reset() { b.before = b.totals() }

func (b *bare) read() action.Counters { return since(b.before, b.totals()) }

// rest returns no views, since there is no world.
func (*bare) rest() map[uint64]action.Digest { return nil }
