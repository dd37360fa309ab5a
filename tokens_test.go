package facet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
)

// Chance alone leaves one of 128 bits the same in 50 tokens less than once in 10^12 runs.
func TestEveryBitOfATokenVariesEvenBetweenServersThatStartAlike(t *testing.T) {
	inLab(t, func(l *lab) {
		var set, unset [16]byte
		for range 50 {
			srv := l.serve(facet.Config{ResumeGrace: time.Minute})
			for i, b := range l.joinRaw(srv, envelope.Token{}).greeting.Token {
				set[i] = set[i] | b
				unset[i] = unset[i] | ^b
			}
			srv.Close()
		}
		for i := range set {
			require.EqualValues(l, 0xff, set[i]&unset[i], "byte %d", i)
		}
	})
}
