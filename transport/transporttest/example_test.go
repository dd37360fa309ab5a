package transporttest_test

import (
	"testing"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
)

var t *testing.T // in a real test, its parameter

func ExampleRun() {
	transporttest.Run(t, transporttest.Config{
		Virtual: true,
		Listen: func(_ *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			ln := transport.NewLoopback(limits)
			return ln, ln.Dial
		},
	})
}
