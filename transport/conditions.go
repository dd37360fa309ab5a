package transport

import (
	"errors"
	"fmt"
	"time"
)

// maxConditionDelay keeps sums of delays far from overflow.
const maxConditionDelay = time.Hour

// Conditions describes a bad network. Every field applies to each direction on its
// own, so the round trip grows by twice Latency. The zero value is a perfect network.
type Conditions struct {
	// Latency delays every message, by an hour at most.
	Latency time.Duration
	// Jitter adds a delay drawn evenly from 0 to Jitter, an hour at most.
	// Datagrams may overtake each other as a result.
	Jitter time.Duration
	// Loss is the chance, from 0 to 1, that a packet is lost. A lost datagram is
	// gone. A reliable message waits for a retransmission, as do those behind it.
	Loss float64
	// Duplicate is the chance that a datagram arrives twice.
	Duplicate float64
	// Reorder is the chance that a datagram is held back for a further 100 ms.
	Reorder float64
	// Bandwidth is in bytes per second, or 0 for no limit. Datagrams go before
	// reliable messages, and one that would queue for over 250 ms is lost.
	Bandwidth int
}

func (c Conditions) validate() error {
	var bandwidth error
	if c.Bandwidth < 0 {
		bandwidth = fmt.Errorf("transport: Bandwidth is %d, and must not be negative", c.Bandwidth)
	}
	return errors.Join(
		checkDelay("Latency", c.Latency), checkDelay("Jitter", c.Jitter),
		checkChance("Loss", c.Loss), checkChance("Duplicate", c.Duplicate), checkChance("Reorder", c.Reorder),
		bandwidth,
	)
}

func checkDelay(name string, d time.Duration) error {
	if d >= 0 && d <= maxConditionDelay {
		return nil
	}
	return fmt.Errorf("transport: %s is %v, and must be from 0 to %v", name, d, maxConditionDelay)
}

func checkChance(name string, p float64) error {
	if p >= 0 && p <= 1 { // false for NaN
		return nil
	}
	return fmt.Errorf("transport: %s is %v, and must be from 0 to 1", name, p)
}
