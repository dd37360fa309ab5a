package predict_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// madeAt is an input that holds the time at which it was made, so the server can tell its age.
var madeAt = predict.NewInput[time.Duration]("made at")

// A trouble starts at troubleFrom, in a game that has settled.
const troubleFrom = 3 * time.Second

const longestStall = 8 * time.Second

// trouble is a game in which each end is in its own Run, and ticks take time.
type trouble struct {
	link  transport.Conditions
	local bool // the server's own player plays
	lasts time.Duration
	// server and client return how long a tick takes, this far into the trouble.
	server, client func(into time.Duration) time.Duration
}

// served is one tick of the server.
type served struct {
	at, age time.Duration
	fresh   bool // its input was not that of the tick before
}

// outcome has times that count from the start of the trouble.
type outcome struct {
	ticks         []served
	recovered     time.Duration // when the last slow tick ended
	lastCorrected time.Duration
	refused       uint64
}

func slowBy(factor float64) func(time.Duration) time.Duration {
	return func(time.Duration) time.Duration { return time.Duration(factor * float64(tick)) }
}

// stalls returns a cost that is a stall of this length, and then nothing for the pause.
func stalls(length, pause time.Duration) func(time.Duration) time.Duration {
	var next time.Duration
	return func(into time.Duration) time.Duration {
		if into < next {
			return 0
		}
		next = into + length + pause
		return length
	}
}

func (tr trouble) play(t *testing.T) (out outcome) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now().Add(troubleFrom)
		suffer := func(cost func(time.Duration) time.Duration) {
			if into := time.Since(start); cost != nil && into >= 0 && into < tr.lasts {
				time.Sleep(cost(into))
				out.recovered = time.Since(start)
			}
		}
		nets := tr.connect(t)
		server, me := nets[0], nets[len(nets)-1]
		var last time.Duration
		server.OnTick(func(time.Duration) {
			for _, p := range server.Players() {
				made, _ := madeAt.Get(server, p.ID())
				out.ticks = append(out.ticks, served{at: time.Since(start), age: time.Since(start) - made, fresh: made != last})
				last = made
			}
			suffer(tr.server)
		})
		var corrections, lastTick uint64
		me.OnClientTick(func(time.Duration) {
			suffer(tr.client)
			assert.NoError(t, madeAt.Set(me, time.Since(start)))
			assert.GreaterOrEqual(t, me.Tick(), lastTick, "the client's tick went back")
			lastTick = me.Tick()
			if now := me.Stats().Corrections; now != corrections {
				corrections = now
				out.lastCorrected = time.Since(start)
			}
		})
		ctx, cancel := context.WithDeadline(t.Context(), start.Add(tr.lasts+longestStall+5*time.Second))
		defer cancel()
		var running sync.WaitGroup
		for _, n := range nets {
			running.Go(func() { assert.NoError(t, n.Run(ctx)) })
		}
		running.Wait()
		out.refused = server.Stats().Refused.Inputs
		time.Sleep(transport.FlushTimeout)
	})
	return out
}

// connect returns the server, and then the client if that is another Net.
func (tr trouble) connect(t *testing.T) []*facet.Net {
	shared := schema.Must(schema.Share(place, schema.Acked), schema.Share(steps), walker.Entry(), madeAt.Entry())
	open := func(cfg facet.Config) *facet.Net {
		n := must(facet.New(shared, cfg))
		require.NoError(t, madeAt.Drive(n, predict.Rig{For: walker.Tag(), State: []ecs.ID{place}}, func(s predict.Step[time.Duration]) {
			place.Mut(s.World, s.Entity).X += s.Input.Seconds()
		}))
		return n
	}
	server := open(facet.Config{Dedicated: !tr.local})
	server.OnJoin(func(p *facet.Player) { walker.Spawn(server, p) })
	if tr.local {
		return []*facet.Net{server}
	}
	client, ln := open(facet.Config{}), transport.NewLoopback(transport.Limits{})
	require.NoError(t, server.Listen(ln))
	require.NoError(t, client.BeginConnect(func(ctx context.Context, _, _ string) (transport.Conn, error) {
		return transport.Condition(must(ln.Dial(ctx, "", "")), tr.link, 7)
	}, facet.Join{}))
	return []*facet.Net{server, client}
}

// between returns the share of a period's ticks that had new input, and the age of the oldest input used.
func (o outcome) between(from, to time.Duration) (fresh float64, oldest time.Duration) {
	var ticks float64
	for _, s := range o.ticks {
		if s.at < from || s.at >= to {
			continue
		}
		ticks++
		oldest = max(oldest, s.age)
		if s.fresh {
			fresh++
		}
	}
	return fresh / ticks, oldest
}

// assertRecovered checks the play from a second after the trouble.
func (o outcome) assertRecovered(t *testing.T, link transport.Conditions) {
	t.Helper()
	fresh, oldest := o.between(o.recovered+time.Second, o.recovered+5*time.Second)
	assert.Greater(t, fresh, 0.8, "ticks with new input")
	assert.Less(t, oldest, link.Latency+link.Jitter+300*time.Millisecond, "the age of input")
	assert.Less(t, o.lastCorrected-o.recovered, time.Second, "the last correction")
}

func onEachLink(t *testing.T, name any, test func(t *testing.T, tr trouble)) {
	for kind, tr := range map[string]trouble{"perfect": {}, "slow": {link: slowLink}, "bad": {link: badLink}, "local": {local: true}} {
		t.Run(fmt.Sprint(name, "/", kind), func(t *testing.T) { test(t, tr) })
	}
}

func TestASlowServerUsesFreshInputAndRecoversWithinASecond(t *testing.T) {
	for _, factor := range []float64{1.03, 1.2, 1.8, 3.6, 10} {
		onEachLink(t, factor, func(t *testing.T, tr trouble) {
			tr.server = slowBy(factor)
			tr.lasts = 25 * time.Second
			out := tr.play(t)
			update := 8 * tr.server(0) // the server reads its links only between Updates

			_, oldest := out.between(0, tr.lasts)
			assert.Less(t, oldest, time.Second+3*update, "as it slows down")
			fresh, oldest := out.between(15*time.Second, tr.lasts)
			assert.Less(t, oldest, 200*time.Millisecond+2*update, "once the client has adapted")
			if !tr.local { // whose inputs for one Update are all made at one time
				assert.Greater(t, fresh, 0.8, "ticks with new input")
			}
			out.assertRecovered(t, tr.link)
			assert.Zero(t, out.refused)
		})
	}
}

func TestPlayRecoversWithinASecondOfAStall(t *testing.T) {
	for _, length := range []time.Duration{200 * time.Millisecond, 400 * time.Millisecond, time.Second, longestStall} {
		for _, lasts := range []time.Duration{length, 5 * length} {
			onEachLink(t, fmt.Sprint("server ", length, " for ", lasts), func(t *testing.T, tr trouble) {
				tr.server = stalls(length, 300*time.Millisecond)
				tr.lasts = lasts
				tr.play(t).assertRecovered(t, tr.link)
			})
			onEachLink(t, fmt.Sprint("client ", length, " for ", lasts), func(t *testing.T, tr trouble) {
				tr.client = stalls(length, 300*time.Millisecond)
				tr.lasts = lasts
				tr.play(t).assertRecovered(t, tr.link)
			})
		}
	}
}

// A client of the first release runs 96 ticks ahead of a silent server, and comes back at half speed.
func TestAClockThatRunsAwayFromAStalledServerHasItsNewestInputUsed(t *testing.T) {
	byHand(t, func(l *lab, _ ecs.Entity, send func([]byte)) {
		sent := l.server.Tick()
		sendNext := func() {
			sent++
			send(inputRecord(sent, 0, float64(sent)))
		}
		l.server.Due = l.server.Due.Add(3 * time.Second)
		l.run(2 * time.Second)
		for range 96 {
			sendNext()
		}
		var used, now uint64
		l.server.onStep = func(s predict.Step[stick]) {
			require.GreaterOrEqual(l, uint64(s.Input.X), used, "input went back in time")
			used = uint64(s.Input.X)
			now = s.Tick
		}
		for range 300 {
			before := now
			l.until(func() bool { return now != before })
			require.LessOrEqual(l, sent-used, uint64(12), "ticks of input that wait")
			if now%2 == 0 || sent < now+5 {
				sendNext()
			}
		}
		assert.Equal(l, now, used, "each input is used at its own tick again")
		assert.Zero(l, l.server.Stats().Refused)
	})
}

func TestTheLeadCoversARoundTripThatIsLongerThanTheClientWaitsInSilence(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		require.NoError(l, l.me.Conn.Set(transport.Conditions{Latency: 500 * time.Millisecond}))
		l.run(8 * time.Second)
		l.requireSteady(e)
	})
}
