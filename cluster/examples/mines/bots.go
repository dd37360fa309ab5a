package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// A bot is an ordinary client, which digs until it sees that it has its goal.
type bot struct {
	*facet.Net
	goal    uint32
	resumed bool
	gone    error
}

func newBot(join facet.Join) (*bot, error) {
	n, err := facet.New(game, facet.Config{})
	if err != nil {
		return nil, err
	}
	b := &bot{Net: n, goal: math.MaxUint32}
	n.OnClientTick(func(time.Duration) {
		if n.Status() == facet.Online && !b.rich() {
			_ = dig.Send(n, struct{}{}) // a dig that is lost is made up for
		}
	})
	n.OnReconnect(func(resumed bool) { b.resumed = resumed })
	n.OnDisconnect(func(why error) { b.gone = why })
	return b, n.BeginConnect(transport.Failover(quictransport.Dialer(quictransport.Config{})), join)
}

func (b *bot) gold() uint32 { return scoresIn(b.Net, b.View())[b.Me().ID] }

func (b *bot) rich() bool { return b.Status() == facet.Online && b.gold() >= b.goal }

// A crew is bots that share one goroutine.
type crew []*bot

// playUntil runs the bots until done holds for each.
func (c crew) playUntil(ctx context.Context, what string, done func(*bot) bool) error {
	clock := time.NewTicker(10 * time.Millisecond)
	defer clock.Stop()
	for last := time.Now(); slices.ContainsFunc(c, func(b *bot) bool { return !done(b) }); {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting until %s: %w", what, ctx.Err())
		case now := <-clock.C:
			for i, b := range c {
				if err := b.Update(now.Sub(last)); err != nil {
					return err
				} else if b.gone != nil {
					return fmt.Errorf("bot %d is out: %w", i, b.gone)
				}
			}
			last = now
		}
	}
	return nil
}

func (c crew) leave() {
	for _, b := range c {
		b.Close()
	}
}
