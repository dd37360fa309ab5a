package framed

// What may wait for Receive. At either limit on reliable messages the stream is
// no longer read, and the carrier's flow control stops the peer. The last message
// admitted may take the total past maxInboxBytes.
const (
	maxInboxBytes     = 1 << 20
	maxInboxMessages  = 1 << 14
	maxInboxDatagrams = 256
)

func (c *Conn) readStream() error {
	for {
		// The header comes before the wait, since a close frame needs no room.
		size, err := c.frames.header()
		if err != nil {
			return err
		}
		if !c.waitForRoom() {
			return nil
		}
		data, err := c.frames.body(size)
		if err != nil {
			return err
		}
		c.inbox.Put(data, false)
	}
}

// waitForRoom waits until the inbox can take another message. It returns false if the connection stopped
// first.
func (c *Conn) waitForRoom() bool {
	for {
		if messages, bytes := c.inbox.Held(); messages < maxInboxMessages && bytes < maxInboxBytes {
			return true
		}
		select {
		case <-c.inbox.Taken():
		case <-c.stopped:
			return false
		}
	}
}

// readDatagrams moves datagrams to the inbox, which sheds the oldest when it is full. It never waits for
// room, since the carrier's own queue would then shed the newest.
func (c *Conn) readDatagrams() error {
	for {
		data, err := c.carrier.ReceiveDatagram()
		if err != nil {
			return err
		}
		c.inbox.Put(data, true)
	}
}
