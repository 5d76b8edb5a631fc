package host

import (
	"roost/session/agent"
	"roost/session/driver"
	"roost/session/store"
)

func (h *host) startDriver(c agent.Config) (agent.Agent, error) {
	r := h.Record
	return driver.Start(c, driver.Options{
		Model: r.Model, Thinking: r.Thinking, Billing: r.BillingChoice(), Conversation: r.Conversation,
		Thread: r.Thread, Meter: h.Row.Meter, Files: h.Path(""),
		Reply: func(text string) error {
			return h.call(func() error {
				_, err := h.enqueue(store.Reply{Text: text})
				return err
			})
		},
	})
}

// followDriver keeps what a driver has learned, also as it ends.
func (h *host) followDriver(s agent.Status) {
	if _, ok := h.agent.(*driver.Agent); !ok {
		return
	}
	h.Row.Meter = s.Meter
	if r := &h.Record; r.Conversation != s.Conversation || r.Thread != s.Thread {
		r.Conversation, r.Begun, r.Thread = s.Conversation, s.Conversation != "", s.Thread
		_ = h.SaveRecord(*r) // it is stored again with each restart
	}
}

// showQueue tells a driver how many replies are held.
func (h *host) showQueue() {
	if d, ok := h.agent.(*driver.Agent); ok && h.Row.Held != "" && !h.outbox.typing() {
		d.ShowQueue(h.Row.Queued)
	} else if ok {
		d.ShowQueue(0)
	}
}

// typedTo reports whether a person may be typing where a reply would go. A driver's replies pass its box by.
func (h *host) typedTo() bool { return !h.Record.Profile.Driven() && h.console.Attended() }

// switchInPlace gives a driver the newly chosen model, and reports whether it could.
func (h *host) switchInPlace() bool {
	d, ok := h.agent.(*driver.Agent)
	if ok = ok && h.Row.Thinking == h.Record.Thinking && d.Choose(h.Record.Model); ok {
		h.life.model, h.Row.Model = h.Record.Model, h.Record.Model
		h.read() // so that nobody is told of the old model, or of its refusal
	}
	return ok
}
