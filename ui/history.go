package ui

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"roost/session/store"
	"roost/ui/editor"
)

const (
	historyFile    = "history.json"
	historyEntries = 200
	historyBytes   = 4 * store.MaxText
)

// history holds tasks, and any text that was typed and not delivered, newest first.
type history struct {
	loop    *loop
	entries []string
	at      int    // how far back the box is, from 1
	typed   string // what the box held before going back
}

func (h *history) load() {
	h.loop.background(func() step {
		var stored []string
		_ = store.ReadJSON(h.loop.home.Path(historyFile), &stored) // there may be none yet
		return func() {
			for _, text := range slices.Backward(h.entries) {
				stored = withEntry(stored, text)
			}
			h.entries = stored
		}
	})
}

func (h *history) add(text string) {
	if text == "" {
		return
	}
	h.entries, h.at = withEntry(h.entries, text), 0
	h.loop.change(historyFile, func(context.Context) error { return appendHistory(h.loop.home, text) }, nil)
}

// recall puts an older entry (1) or a newer one (-1) in the box.
func (h *history) recall(box *editor.Box, by int) {
	if h.at == 0 || h.at > len(h.entries) || box.Text() != h.entries[h.at-1] {
		h.at, h.typed = 0, box.Text()
	}
	if h.at = max(0, min(h.at+by, len(h.entries))); h.at == 0 {
		box.Set(h.typed)
	} else {
		box.Set(h.entries[h.at-1])
	}
}

func withEntry(entries []string, text string) []string {
	if strings.TrimSpace(text) == "" {
		return entries
	}
	kept, size := []string{text}, len(text)
	for _, entry := range entries {
		if size += len(entry); size > historyBytes || len(kept) == historyEntries {
			break
		}
		if entry != text {
			kept = append(kept, entry)
		}
	}
	return kept
}

// appendHistory adds to the file under a lock, since several lists may be open.
func appendHistory(home store.Home, texts ...string) error {
	if strings.TrimSpace(strings.Join(texts, "")) == "" {
		return nil
	}
	lock := flock.New(home.Path("history.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	var entries []string
	if err := store.ReadJSON(home.Path(historyFile), &entries); errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, text := range texts {
		entries = withEntry(entries, text)
	}
	return store.WriteJSON(home.Path(historyFile), entries)
}

// giveBack returns text that could not be delivered to its box, unless that is in use again.
// Either way the history has it.
func (d *desk) giveBack(box *editor.Box, text string) {
	if d.history.add(text); box.Empty() {
		box.Set(text)
	} else {
		d.status.text += "\nhint: " + d.keys.label("older") + " brings your text back"
	}
}
