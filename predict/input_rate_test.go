package predict_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/transport"
)

func TestALowerInputRateSendsFewerPacketsAndLosesNoInput(t *testing.T) {
	var fullLead, fullError float64
	for _, c := range []struct{ rate, every int }{{0, 1}, {30, 2}, {20, 3}, {15, 4}, {1, 5}, {1000, 1}} {
		inLab(t, setup{link: slowLink}, func(l *lab) {
			l.me = l.add(facet.Config{InputRate: c.rate})
			counted := new(datagramCounter)
			require.NoError(l, l.me.BeginConnect(counted.around(l.me.Dial), facet.Join{}))
			require.NoError(l, l.me.Simulate(slowLink))
			l.until(func() bool { return l.me.Status() == facet.Online })
			e := l.spawn(walker, l.me)
			l.glide(l.spawn(prop, nil)) // so that there is always something to acknowledge
			l.run(3 * time.Second)

			before := counted.sent.Load()
			var sum, reported, frames float64
			l.run(4*time.Second, func() {
				sum += l.lead()
				reported += l.me.Stats().Lead
				frames++
			})
			assert.InDelta(l, 4*60/c.every, counted.sent.Load()-before, 2, "datagrams at rate %d", c.rate)
			if c.rate == 0 {
				fullLead = sum / frames
				fullError = (reported - sum) / frames
			}
			assert.InDelta(l, fullError, (reported-sum)/frames, 0.6, "Stats.Lead at rate %d", c.rate)
			assert.InDelta(l, c.every-1, sum/frames-fullLead, 1, "added lead at rate %d", c.rate)
			l.requireSteady(e)
		})
	}
}

// datagramCounter is a client's connection, which counts the datagrams that it sends.
type datagramCounter struct {
	transport.Conn
	sent atomic.Int64
}

func (c *datagramCounter) around(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context, addr, fingerprint string) (_ transport.Conn, err error) {
		c.Conn, err = dial(ctx, addr, fingerprint)
		return c, err
	}
}

func (c *datagramCounter) SendDatagram(msg []byte) error {
	c.sent.Add(1)
	return c.Conn.SendDatagram(msg)
}
