package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/coder/websocket"

	"roost/session"
	"roost/session/store"
	"roost/session/wire"
)

const (
	// statusDisplaced closes the socket of a viewer who lost control to another.
	statusDisplaced websocket.StatusCode = 4001

	// A browser takes all that it is sent, however slowly it draws. So only this many
	// messages go unacknowledged, and then the host sees a slow terminal and skips ahead.
	window     = 64
	outputSize = 16 << 10

	lastLines = 2000
)

// terminals serves sessions' terminals. A socket has control for all its life or not at all,
// so whatever ends it gives control back.
type terminals struct{ home store.Home }

// A note is a viewer's text message. Its binary ones are keys.
type note struct {
	Size *wire.Size `json:"size"`
	Ack  int        `json:"ack"` // messages of output that it has drawn
}

func (t terminals) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	control, err := controlSize(r)
	if err != nil {
		fail(w, err)
		return
	}
	row, err := session.Do(r.Context(), t.home, session.Show{Session: r.PathValue("session")})
	if err != nil {
		fail(w, err)
		return
	}
	ctx, socket, hangUp, err := accept(w, r)
	if err != nil {
		return
	}
	defer hangUp()
	panel, err := session.OpenPanel(ctx, t.home, row.ID, control)
	if err == nil {
		defer panel.Close()
		defer context.AfterFunc(ctx, func() { _ = panel.Close() })()
		err = relay(ctx, socket, panel, hangUp)
	} else if errors.Is(err, session.ErrNoHost) {
		err = socket.Write(ctx, websocket.MessageBinary, t.lastScreen(ctx, row.ID))
	}
	switch {
	case err == nil:
		_ = socket.Close(websocket.StatusNormalClosure, "the session has ended")
	case errors.Is(err, session.ErrDisplaced):
		_ = socket.Close(statusDisplaced, err.Error())
	}
}

// controlSize returns the size of a viewer that asks for control, or nil.
func controlSize(r *http.Request) (*wire.Size, error) {
	if !r.URL.Query().Has("control") {
		return nil, nil
	}
	width, height, _ := strings.Cut(r.URL.Query().Get("control"), "x")
	cols, _ := strconv.Atoi(width)
	rows, _ := strconv.Atoi(height)
	if min(cols, rows) < 1 || max(cols, rows) > store.MaxSide {
		return nil, malformed(fmt.Errorf("control takes a size such as 120x36, each side from 1 to %d", store.MaxSide))
	}
	return &wire.Size{Cols: cols, Rows: rows}, nil
}

// relay passes output to the socket until the session ends, which is no error.
func relay(ctx context.Context, socket *websocket.Conn, panel *session.Panel, hangUp func()) error {
	unacknowledged := make(chan struct{}, window)
	go func() {
		defer hangUp()
		takeInput(ctx, socket, panel, unacknowledged)
	}()
	buffer := make([]byte, outputSize)
	for {
		n, err := panel.Read(buffer)
		if errors.Is(err, io.EOF) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		select {
		case unacknowledged <- struct{}{}:
		case <-ctx.Done():
		}
		if err := socket.Write(ctx, websocket.MessageBinary, buffer[:n]); err != nil {
			return err
		}
	}
}

// takeInput follows the viewer until it leaves. The host ignores the keys and sizes of one without control.
func takeInput(ctx context.Context, socket *websocket.Conn, panel *session.Panel, unacknowledged chan struct{}) {
	socket.SetReadLimit(store.MaxText)
	for {
		kind, data, err := socket.Read(ctx)
		var n note
		switch {
		case err != nil:
			return
		case kind == websocket.MessageBinary:
			_, _ = panel.Write(data) // relay hears why the panel closed
		case json.Unmarshal(data, &n) != nil:
			_ = socket.Close(websocket.StatusInvalidFramePayloadData, "a text message must be a JSON note")
			return
		case n.Size != nil:
			_ = panel.Resize(*n.Size)
		}
		for range min(n.Ack, len(unacknowledged)) {
			<-unacknowledged
		}
	}
}

// lastScreen paints what an ended session left.
func (t terminals) lastScreen(ctx context.Context, id string) []byte {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	frame := <-session.Preview(ctx, t.home, id, session.Window{Rows: lastLines})
	rows := min(max(len(frame.Lines), 1), store.DefaultRows)
	return fmt.Appendf(nil, "\x1b[8;%d;%dt\x1b[?25l%s", rows, frame.Cols, strings.Join(frame.Lines, "\r\n"))
}
