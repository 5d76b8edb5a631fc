package web

import (
	"bytes"
	"context"
	"maps"
	"net/http"

	"github.com/coder/websocket"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
)

// useBoard reads or changes the board of the path's session.
func useBoard(r request) outcome {
	return boardOutcome(do(r, func(a *session.UseBoard, r request) error {
		if r.Method == http.MethodGet {
			a.Verb = session.BoardList
		}
		return nil
	}))
}

func boardOutcome(used session.BoardUsed, err error) outcome {
	return result(struct {
		board.Board
		Notices []string `json:"notices,omitempty"`
	}{used.Board, used.Notices}, err)
}

// boards sends the board of the path's session on a WebSocket, and again at each change.
type boards struct {
	home store.Home
	rows *feed
}

func (b boards) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	row, err := session.Do(r.Context(), b.home, session.Show{Session: r.PathValue("session")})
	if err != nil {
		fail(w, err)
		return
	}
	ctx, socket, hangUp, err := accept(w, r)
	if err != nil {
		return
	}
	defer hangUp()
	ctx = socket.CloseRead(ctx)
	var sent []byte
	send := func(o outcome) {
		if !bytes.Equal(o.body, sent) {
			sent = o.body
			_ = socket.Write(ctx, websocket.MessageText, sent) // a failure closes the socket, which ends ctx
		}
	}
	if err := b.follow(ctx, row, send); err != nil {
		send(failure(err))
	}
}

func (b boards) follow(ctx context.Context, row store.Row, send func(outcome)) error {
	used, err := session.Do(ctx, b.home, session.UseBoard{Verb: session.BoardList, Session: row.ID})
	if err != nil {
		return err
	}
	group := used.Board.Group
	if row.Host != "" {
		group = row.Host + ":" + group
	}
	edits, err := session.WatchBoard(ctx, b.home, group)
	if err != nil {
		return err
	}
	var last map[string]int
	for edited := true; ctx.Err() == nil; {
		changed := b.rows.next()
		if now := stints(b.rows.watcher.Rows(), row.Host); edited || !maps.Equal(now, last) {
			last = now
			send(boardOutcome(session.Do(ctx, b.home, session.UseBoard{Verb: session.BoardList, Group: group})))
		}
		pause(ctx, frameTime)
		select {
		case _, edited = <-edits:
			if !edited {
				return nil
			}
		case <-changed:
			edited = false
		case <-ctx.Done():
		}
	}
	return nil
}

// stints returns all that the rows tell of whether a machine's claims still hold, by the id of each session at work.
func stints(rows []store.Row, host string) map[string]int {
	atWork := map[string]int{}
	for i := range rows {
		if row := &rows[i]; row.Alive && row.Host == host {
			atWork[row.ID] = row.Stint
		}
	}
	return atWork
}
