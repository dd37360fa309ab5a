package transport_test

import (
	"context"
	"testing"
	"time"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
)

func TestLoopbackConforms(t *testing.T) {
	transporttest.Run(t, transporttest.Carrier{
		Virtual: true,
		Listen: func(_ *testing.T, limits transport.Limits) (transport.Listener, transporttest.Dial) {
			ln := transport.NewLoopback(limits)
			return ln, ln.Dial
		},
	})
}

// conditioned wraps what open returns.
func conditioned(open transporttest.Dial, cond transport.Conditions) transporttest.Dial {
	return func(ctx context.Context) (transport.Conn, error) {
		c, err := open(ctx)
		if err != nil {
			return nil, err
		}
		return transport.Condition(c, cond, 1)
	}
}

type conditionedListener struct {
	transport.Listener
	accept transporttest.Dial
}

func (l conditionedListener) Accept(ctx context.Context) (transport.Conn, error) {
	return l.accept(ctx)
}

func TestConditionerConforms(t *testing.T) {
	for name, cond := range map[string]transport.Conditions{
		"Perfect": {},
		"Slow":    {Latency: 40 * time.Millisecond},
		"Bad": {
			Latency: 40 * time.Millisecond, Jitter: 20 * time.Millisecond,
			Loss: 0.2, Duplicate: 0.1, Reorder: 0.1, Bandwidth: 1 << 20,
		},
	} {
		run := func(t *testing.T, dialling, listening transport.Conditions) {
			transporttest.Run(t, transporttest.Carrier{
				Virtual: true,
				Lossy:   cond.Loss > 0,
				Listen: func(_ *testing.T, limits transport.Limits) (transport.Listener, transporttest.Dial) {
					ln := transport.NewLoopback(limits)
					return conditionedListener{ln, conditioned(ln.Accept, listening)}, conditioned(ln.Dial, dialling)
				},
			})
		}
		t.Run(name+"AtDialler", func(t *testing.T) { run(t, cond, transport.Conditions{}) })
		t.Run(name+"AtListener", func(t *testing.T) { run(t, transport.Conditions{}, cond) })
	}
}
