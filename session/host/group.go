package host

import "roost/session/board"

// renewGroup lets the session's group talk on, now that the user has come to it.
func (h *host) renewGroup() {
	if group := h.spec.Record.Group; group != "" {
		board.Of(h.Home, group).Renew()
	}
}
