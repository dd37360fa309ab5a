// Package bidi is a client of WebDriver BiDi, the protocol by which Firefox is driven.
package bidi

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// maxMessage is the size in bytes of the largest message from the browser. Screenshots must fit.
const maxMessage = 64 << 20

// Params are the parameters of a command, as a JSON object.
type Params = map[string]any

// A Client is a connection to a browser. It is safe for concurrent use.
type Client struct {
	ws    *websocket.Conn
	ended chan struct{} // closed once err is set
	err   error

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
}

// A message is an answer to a command or, if it has a Method, an event.
type message struct {
	ID             int
	Result         json.RawMessage
	Error, Message string

	Method string
	Params json.RawMessage
}

// Dial connects to the browser at url. onEvent is given each event's parameters, and must not block.
func Dial(ctx context.Context, url string, onEvent func(params json.RawMessage)) (*Client, error) {
	ws, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxMessage)
	c := &Client{ws: ws, ended: make(chan struct{}), waiting: map[int]chan message{}}
	go func() {
		c.err = c.read(onEvent)
		close(c.ended)
	}()
	return c, nil
}

func (c *Client) read(onEvent func(json.RawMessage)) error {
	for {
		var m message
		if err := wsjson.Read(context.Background(), c.ws, &m); err != nil {
			return err
		}
		if m.Method != "" {
			onEvent(m.Params)
			continue
		}
		c.mu.Lock()
		answer, ok := c.waiting[m.ID]
		delete(c.waiting, m.ID)
		c.mu.Unlock()
		if ok {
			answer <- m
		}
	}
}

// Do runs a command, and ignores its result.
func (c *Client) Do(ctx context.Context, method string, params Params) error {
	_, err := Call[struct{}](ctx, c, method, params)
	return err
}

// Call runs a command, and decodes its result as a T.
func Call[T any](ctx context.Context, c *Client, method string, params Params) (T, error) {
	var result T
	data, err := c.call(ctx, method, params)
	if err != nil {
		return result, fmt.Errorf("%s: %w", method, err)
	}
	err = json.Unmarshal(data, &result)
	return result, err
}

func (c *Client) call(ctx context.Context, method string, params Params) (json.RawMessage, error) {
	answer := make(chan message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()
	if err := wsjson.Write(ctx, c.ws, Params{"id": id, "method": method, "params": params}); err != nil {
		return nil, err
	}
	select {
	case m := <-answer:
		if m.Error != "" {
			return nil, fmt.Errorf("%s: %s", m.Error, m.Message)
		}
		return m.Result, nil
	case <-c.ended:
		return nil, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close ends the connection, and returns after the last event.
func (c *Client) Close() {
	_ = c.ws.CloseNow() // the browser may have closed it first
	<-c.ended
}
