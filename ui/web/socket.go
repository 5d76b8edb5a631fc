package web

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

const (
	pingEvery = 4 * time.Second
	pongTime  = 8 * time.Second
)

// accept opens a WebSocket, with a context that ends if the peer falls silent: a phone that loses
// its network closes nothing. Someone must read the socket, for the pongs. The caller calls hangUp.
func accept(w http.ResponseWriter, r *http.Request) (ctx context.Context, c *websocket.Conn, hangUp func(), err error) {
	c, err = websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"roost"}})
	if err != nil {
		return nil, nil, nil, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	go func() {
		defer cancel()
		for pause(ctx, pingEvery) {
			if beat(ctx, c) != nil {
				return
			}
		}
	}()
	return ctx, c, func() { cancel(); _ = c.CloseNow() }, nil
}

// beat also sends an empty object, since a page cannot see pings and must notice silence too.
func beat(ctx context.Context, c *websocket.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, pongTime)
	defer cancel()
	if err := c.Write(ctx, websocket.MessageText, []byte("{}")); err != nil {
		return err
	}
	return c.Ping(ctx)
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
