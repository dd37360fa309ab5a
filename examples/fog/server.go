package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/transport"
)

const (
	tickTime   = time.Second / 30
	roundTicks = 13 // the views are checked and drawn after each round
	lastTick   = 4 * roundTicks
)

// host runs a game for its connected players.
type host struct {
	*game
	conns   map[filter.Player]transport.Conn
	seats   []filter.Player
	orders  [players][]byte // each seat's latest
	reports [players][]byte

	streamBytes, datagramBytes int
}

// serve waits for the players and runs one game.
func serve(ctx context.Context, ln transport.Listener, out io.Writer) error {
	g, err := newGame()
	if err != nil {
		return err
	}
	h := &host{game: g, conns: map[filter.Player]transport.Conn{}}
	for len(h.seats) < players {
		conn, err := ln.Accept(ctx)
		if err != nil {
			return err
		}
		if err := h.join(ctx, conn); err != nil {
			fmt.Fprintf(out, "refused %s: %v\n", conn.Peer().Addr, err)
			conn.Close(1, err.Error())
		}
	}

	ticker := time.NewTicker(tickTime)
	defer ticker.Stop()
	for tick := uint64(1); tick <= lastTick; tick++ {
		<-ticker.C
		for seat, msg := range h.orders {
			h.order(seat, msg)
		}
		h.srv.SetTick(tick)
		h.step()
		if err := errors.Join(h.send(), h.receive()); err != nil {
			return err
		}
		if tick%roundTicks == 0 {
			if err := h.check(tick, out); err != nil {
				return err
			}
		}
	}

	fmt.Fprintf(out, "All %d views were right. Sent %d bytes on streams and %d in datagrams.\n",
		players, h.streamBytes, h.datagramBytes)
	for _, conn := range h.conns {
		conn.Close(0, "game over")
	}
	return nil
}

// join seats a client whose first message shows that its schema is ours.
func (h *host) join(ctx context.Context, conn transport.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	msg, err := conn.Receive(ctx)
	if err != nil {
		return err
	}
	var info handshake.Info
	if err := info.UnmarshalBinary(msg.Data); err != nil {
		return err
	}
	if err := h.srv.VerifyHandshake(info); err != nil {
		return err
	}
	p := h.srv.AddPlayer()
	h.conns[p] = conn
	h.seats = append(h.seats, p)
	return errors.Join(h.seat(p), h.srv.MarkPlayerReady(p))
}

// send replicates the world. This game ends when a connection fails; one that goes on would call
// PausePlayer or RemovePlayer.
func (h *host) send() error {
	var err error
	for p, buf := range h.srv.CollectUpdates() {
		h.streamBytes += len(buf)
		err = errors.Join(err, h.conns[p].Send(buf))
	}
	for p, buf := range h.srv.CollectUnreliable() {
		h.datagramBytes += len(buf)
		err = errors.Join(err, h.conns[p].SendDatagram(buf))
	}
	return err
}

// receive takes what has arrived: orders as datagrams, and reports on the stream.
func (h *host) receive() error {
	const perTick = 64 // messages from one player, so that a flood cannot hold up the tick
	poll, cancel := context.WithCancel(context.Background())
	cancel() // with a context that has ended, Receive does not wait
	for seat, p := range h.seats {
		for range perTick {
			msg, err := h.conns[p].Receive(poll)
			if errors.Is(err, context.Canceled) {
				break
			} else if err != nil {
				return err
			}
			if msg.Datagram {
				h.orders[seat] = msg.Data
			} else {
				h.reports[seat] = msg.Data
			}
		}
	}
	return nil
}
