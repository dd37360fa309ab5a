package door

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// receiveFirst waits for a connection's first message. It waits HelloTimeout again each time that helloStep more
// bytes have come, so a large hello can arrive slowly.
func receiveFirst(ctx context.Context, conn transport.Conn) (transport.Message, error) {
	for due := uint64(helloStep); ; due += helloStep {
		waiting, cancel := context.WithTimeout(ctx, HelloTimeout)
		msg, err := conn.Receive(waiting)
		cancel()
		received := conn.Stats().StreamReceived
		if !errors.Is(err, context.DeadlineExceeded) || received < due || received > maxHello {
			return msg, err
		}
		due = received
	}
}

// readHello returns the connection with its hello, or an error whose text can be sent to the client.
func readHello(ctx context.Context, conn transport.Conn) (Arrival, error) {
	msg, err := receiveFirst(ctx, conn)
	a := Arrival{Conn: conn, Raw: msg.Data}
	switch {
	case err != nil:
		return a, errors.New("no hello came")
	case msg.Datagram || len(msg.Data) > maxHello:
		return a, errors.New("the first message is not a hello, or is too large for one")
	}
	a.Hello, err = envelope.ParseHello(msg.Data)
	switch {
	case err != nil:
		return a, fmt.Errorf("the hello: %w", err)
	case !utf8.ValidString(a.Hello.Name) || !utf8.ValidString(a.Hello.Room):
		return a, errors.New("a name is not UTF-8")
	}
	return a, nil
}
