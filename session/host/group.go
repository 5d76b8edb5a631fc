package host

import (
	"roost/profile"
	"roost/session/agent"
	"roost/session/board"
	"roost/session/store"
)

// equip gives one start of the agent its group's tools. Without them it still gets work and messages, so it runs regardless.
func (h *host) equip(r *store.Record, v *profile.Values, c *agent.Config) {
	if h.spec.Wiring.Mode == "" {
		return
	}
	c.Env = h.spec.envFor(r.Profile, *v)
	if err := h.spec.Wiring.Apply(h.Session, r, v, c); err != nil {
		h.Row.Problem = "it may lack MCP tools: " + firstLine(err)
		h.note(h.Row.Problem, false)
	}
}

// renewGroup lets the session's group talk on, now that the user has come to it.
func (h *host) renewGroup() {
	if group := h.spec.Record.Group; group != "" {
		board.Of(h.Home, group).Renew()
	}
}
