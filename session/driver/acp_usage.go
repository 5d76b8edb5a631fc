package driver

import (
	"context"
	"encoding/json"
	"os/exec"
	"time"

	"github.com/coder/acp-go-sdk"

	"roost/profile"
	"roost/session/agent"
	"roost/session/store"
)

// recountTime bounds a profile's usageCommand.
const recountTime = 20 * time.Second

func (c *acpClient) count(u acp.Usage) {
	// Agents differ on whether the input includes what was cached, but not on the total.
	output := u.OutputTokens + valueOf(u.ThoughtTokens)
	told := store.Tokens{Input: max(u.InputTokens, u.TotalTokens-output), Output: output}
	c.spend("", growth(store.Usage{Tokens: c.tokensSeen}, store.Usage{Tokens: told}))
	if c.Profile.UsageTotals && !c.itemized {
		c.tokensSeen = told
	}
}

// countRequest takes the tokens that Qwen adds to an update, after each request to its model.
func (c *acpClient) countRequest(update json.RawMessage) {
	if u := decode[struct {
		Meta struct{ Usage *acp.Usage } `json:"_meta"`
	}](update).Meta.Usage; u != nil && c.turn.running {
		c.itemized = true
		c.count(*u)
	}
}

func (c *acpClient) used(u *acp.SessionUsageUpdate) {
	c.options.Meter.Context = store.Context{Used: u.Used, Size: u.Size}
	if cost := valueOf(u.Cost); cost.Currency == "USD" && cost.Amount > 0 {
		total := store.Cost(cost.Amount)
		c.spend("", growth(store.Usage{Cost: c.costSeen}, store.Usage{Cost: total}))
		c.costSeen = total
	}
}

// recount brings the tokens up to what the profile's usageCommand prints, and calls then.
// A turn with no tool call was one request, whose tokens the agent has told.
func (c *acpClient) recount(then func()) {
	argv := profile.Values{Conversation: c.options.Conversation, Cwd: c.Dir}.Expand(c.Profile.UsageCommand)
	if len(argv) == 0 || !c.turn.usedTools || c.turn.interrupted || profile.CheckConversation(c.options.Conversation) != nil {
		then()
		return
	}
	go func() {
		total := tokensBy(argv, c.Dir, c.Env)
		c.mu.Lock()
		defer c.unlock()
		have := c.options.Meter.Tokens
		c.spend("", store.Usage{Tokens: store.Tokens{Input: max(total.Input-have.Input, 0), Output: max(total.Output-have.Output, 0)}})
		then()
	}()
}

// tokensBy returns the sum of what a command prints. If it fails, the count stays low until it next succeeds.
func tokensBy(argv []string, dir string, env []string) (total store.Tokens) {
	path, err := agent.Find(argv[0], dir, env)
	if err != nil {
		return total
	}
	ctx, cancel := context.WithTimeout(context.Background(), recountTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, lastWordsTime
	out, _ := cmd.Output() // the host may reap it first
	for _, t := range decode[[]store.Tokens](out) {
		total.Input, total.Output = total.Input+t.Input, total.Output+t.Output
	}
	return total
}
