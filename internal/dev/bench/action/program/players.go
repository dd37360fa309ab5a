package main

import (
	"context"
	"math"
	"net"
	"sync"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/quictransport"
)

type player struct {
	mu    sync.Mutex
	net   *facet.Net
	bot   *action.Bot
	clock clockMean
}

type players struct {
	all    [action.Players]player
	before action.Counters
}

// play returns once every player is in the game.
func play(job action.Job) part {
	ps := new(players)
	epoch := time.Now()
	var joining sync.WaitGroup
	for i := range ps.all {
		p := &ps.all[i]
		joining.Go(func() {
			p.join(job, i)
			go onOwnClock(i, epoch, p.update)
		})
		time.Sleep(action.Step / 4) // as fast as the server lets them in
	}
	joining.Wait()
	return ps
}

func (p *player) join(job action.Job, number int) {
	socket, err := net.ListenPacket("udp", loopback)
	check(err)
	p.net, err = facet.New(action.Schema(coding(job)), clientConfig(job))
	check(err)
	p.bot, err = action.NewBot(p.net, uint64(number))
	check(err)
	dial := quictransport.Dialer(quictransport.Config{PacketConn: socket})
	check(p.net.Connect(context.Background(), dial, facet.Join{Addr: job.Server.Addr, Fingerprint: job.Server.Fingerprint}))
}

func (p *player) update(dt time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	check(p.bot.Update(dt))
	p.clock.add(p.net.Tick())
}

func (ps *players) each(fn func(*player)) {
	for i := range ps.all {
		p := &ps.all[i]
		p.mu.Lock()
		fn(p)
		p.mu.Unlock()
	}
}

func (ps *players) totals() action.Counters {
	c := action.Counters{UpdateRate: math.MaxFloat64}
	ps.each(func(p *player) {
		stats, link := p.net.Stats(), p.net.Link()
		c.Payload += stats.BytesSent
		c.Bytes += link.BytesSent
		c.Packets += link.PacketsSent
		c.Clock += p.clock.mean / action.Players
		c.UpdateRate = min(c.UpdateRate, float64(p.bot.Updates)/max(p.bot.Watched, 1).Seconds())
	})
	return c
}

func (ps *players) reset() {
	ps.before = ps.totals()
	ps.each(func(p *player) {
		p.bot.Updates = 0
		p.bot.Watched = 0
		p.clock = clockMean{}
	})
}

func (ps *players) read() action.Counters { return since(ps.before, ps.totals()) }

func (ps *players) rest() map[uint64]action.Digest {
	views := map[uint64]action.Digest{}
	ps.each(func(p *player) {
		p.bot.Resting = true
		views[uint64(p.net.Me().ID)] = p.bot.View()
	})
	return views
}
