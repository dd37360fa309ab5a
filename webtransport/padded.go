package webtransport

import "github.com/facet/facet/internal/carrier/framed"

// padded puts a zero byte before each datagram, since Chromium drops empty ones.
type padded struct {
	framed.Carrier
	buffer []byte
}

func (c *padded) SendDatagram(p []byte) error {
	c.buffer = append(append(c.buffer[:0], 0), p...)
	return c.Carrier.SendDatagram(c.buffer)
}

func (c *padded) ReceiveDatagram() ([]byte, error) {
	p, err := c.Carrier.ReceiveDatagram()
	if err != nil {
		return nil, err
	}
	if len(p) == 0 || p[0] != 0 {
		return nil, framed.Violation("a datagram does not start with a zero byte")
	}
	return p[1:], nil
}
