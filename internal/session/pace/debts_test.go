package pace

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDebtsAreCappedPaidOffAndForgotten(t *testing.T) {
	var d Debts[int]
	now := time.Unix(0, 0)
	for range 100 {
		d.Charge(now, -1, time.Second, time.Minute)
	}
	assert.Equal(t, 50*time.Second, d.Owed(now.Add(10*time.Second), -1))
	assert.Zero(t, d.Owed(now, -2))
	for party := range 10_000 {
		now = now.Add(time.Second / 10)
		d.Charge(now, party, time.Second, time.Minute)
	}
	assert.Less(t, len(d.paidAt), 100)
}
