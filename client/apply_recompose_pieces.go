package client

import "errors"

// markRecompose notes that a piece of the value at row has changed, for recompose.
func (c *Client) markRecompose(sh *share, row uint32) {
	if sh.recompose.Empty() {
		c.shares.touched = append(c.shares.touched, sh)
	}
	sh.recompose.Add(row)
}

// recompose writes each marked value, once, from all of its pieces as they were received. A field
// whose piece the client lacks is zero.
func (c *Client) recompose() {
	for _, sh := range c.shares.touched {
		c.shares.words = sh.recompose.Drain(c.shares.words[:0])
		for row := range c.shares.words.All() {
			var err error
			present := false
			for _, p := range sh.pieces {
				if p.stamps.Get(row) != 0 && c.keeps(p) {
					present = present || p.subject.Main()
					err = errors.Join(err, p.valueCodec().Decode(p.received(row), sh.decoded.Value(sh.pending)))
				}
			}
			if present {
				c.put(sh, row, err)
			} else {
				sh.decoded.Zero(sh.pending)
			}
		}
	}
	c.shares.touched = c.shares.touched[:0]
}
