package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/session/proc"
	"roost/session/store"
)

var (
	chaosSessions = flag.Int("chaos.sessions", 8, "sessions in the chaos run")
	chaosEvents   = flag.Int("chaos.events", 120, "events in the chaos run")
	chaosSeed     = flag.Uint64("chaos.seed", 1, "seed of the chaos run")
	chaosDisk     = flag.String("chaos.disk", "", "a small, empty file system to hold the state, which the run fills")
)

// A victim is one session of the chaos run, and what has been done to it.
type victim struct {
	id        string
	bystander bool
	first     store.Row
	sent      []string // every reply tried, in order
	owed      []string // those that were acknowledged, less those that the run destroyed
	kills     int      // each may catch one reply between the terminal and the agent's file
	damaged   bool     // one of its files is destroyed and not yet rewritten; a second would leave nothing
}

type chaos struct {
	*world
	random  *rand.Rand
	victims []*victim
	seen    []proc.ID
	full    bool
}

// TestChaos does the worst at random, and checks that nothing but what it destroyed is lost.
func TestChaos(t *testing.T) {
	c := &chaos{world: newWorld(t, ""), random: rand.New(rand.NewPCG(*chaosSeed, 0))}
	if *chaosDisk != "" {
		c.home = *chaosDisk
		c.env = c.baseEnv()
	}
	c.settings(`{"autoResume": "off", "agentProfiles": {"p": {"command": ["fussy", "0s", "paste"], "resume": ["fussy", "0s", "paste"], "prompt": "^> ?$", "settleMs": 500}}}`)
	c.binary = c.path("roost")
	c.replaceBinary(nil)
	for n := range *chaosSessions {
		dir := c.path(strconv.Itoa(n))
		check(t, os.Mkdir(dir, 0o755))
		v := &victim{id: c.roost("run", "--profile", "p", "--dir", dir), bystander: n%5 == 0}
		v.first = c.look(v)
		c.victims = append(c.victims, v)
	}
	harmless := []func(*victim){c.send, c.send, c.send, c.send, c.killSender, c.killViewer, c.list, c.replaceBinary, c.fillDisk}
	harmful := append([]func(*victim){c.killHost, c.killAgent, c.stop, c.resume, c.cutFile, c.removeDir}, harmless...)
	for range *chaosEvents {
		v, events := c.victims[c.random.IntN(len(c.victims))], harmful
		if v.bystander {
			events = harmless
		}
		events[c.random.IntN(len(events))](v)
	}
	if c.full {
		c.fillDisk(nil)
	}
	c.list(nil)
	c.settle()
	c.leavesNothing()
}

func (c *chaos) look(v *victim) store.Row {
	row := c.row(v.id)
	for _, pid := range []int{row.PID, row.HostPID} {
		if id, ok := proc.Identify(pid); ok && row.Alive && !slices.Contains(c.seen, id) {
			c.seen = append(c.seen, id)
		}
	}
	return row
}

// must runs a command that only a full disk may fail.
func (c *chaos) must(args ...string) bool {
	_, errs, status := c.try("", args...)
	if status != 0 && (!c.full || !strings.Contains(errs, "no space left")) {
		c.t.Errorf("roost %q: %s", args, errs)
	}
	return status == 0
}

func (v *victim) nextReply() string {
	v.sent = append(v.sent, fmt.Sprint("reply ", len(v.sent)))
	return v.sent[len(v.sent)-1]
}

func (c *chaos) send(v *victim) {
	if text := v.nextReply(); c.must("send", v.id, text) {
		v.owed = append(v.owed, text)
	}
}

func (c *chaos) soon() { time.Sleep(time.Duration(c.random.IntN(20_000)) * time.Microsecond) }

func (c *chaos) killSender(v *victim) {
	cmd := c.command("send", v.id, v.nextReply())
	check(c.t, cmd.Start())
	c.soon()
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func (c *chaos) killViewer(v *victim) {
	args := [][]string{{}, {"attach", v.id}}[c.random.IntN(2)]
	term := c.open(args...)
	c.soon()
	c.soon()
	_ = term.cmd.Process.Kill()
	term.close()
}

func (c *chaos) killHost(v *victim)  { c.killOne(v, c.look(v).HostPID) }
func (c *chaos) killAgent(v *victim) { c.killOne(v, c.look(v).PID) }

func (c *chaos) killOne(v *victim, pid int) {
	if id, ok := proc.Identify(pid); ok && slices.Contains(c.seen, id) {
		v.kills++
		_ = syscall.Kill(pid, syscall.SIGKILL)
		eventually(func() bool { return !proc.Running(id) })
		c.awaitRow(v.id, func(r store.Row) bool { return r.PID != pid && r.HostPID != pid })
	}
}

func (c *chaos) stop(v *victim) {
	c.look(v)
	v.kills++
	c.must("stop", v.id)
}

func (c *chaos) resume(v *victim) {
	ended := !c.look(v).Alive
	if c.must("resume", v.id) && ended && !c.full {
		v.damaged = false
	}
}

func (c *chaos) list(*victim) {
	if rows := c.rows(); len(rows) != len(c.victims) {
		c.t.Fatalf("%d rows of %d", len(rows), len(c.victims))
	}
}

func (c *chaos) replaceBinary(*victim) {
	check(c.t, exec.Command("cp", filepath.Join(binDir, "roost"), c.binary+".new").Run())
	check(c.t, os.Rename(c.binary+".new", c.binary))
}

// fillDisk fills the state's file system, or empties it again.
func (c *chaos) fillDisk(*victim) {
	filler := filepath.Join(c.home, "filler")
	if c.full {
		c.full = os.Remove(filler) != nil
	} else if c.full = *chaosDisk != "" && c.random.IntN(4) == 0; c.full {
		const most = 256 << 20
		if os.WriteFile(filler, make([]byte, most), 0o600) == nil {
			c.t.Fatal("-chaos.disk is not a small file system")
		}
	}
}

func (c *chaos) cutFile(v *victim) {
	files := []string{"rows/ID.json", "sessions/ID/record.json", "sessions/ID/replies.json", "sessions/ID/screen", "sessions/ID/log"}
	name, keep := strings.ReplaceAll(files[c.random.IntN(len(files))], "ID", v.id), c.random.Float64()
	if info, err := os.Stat(filepath.Join(c.home, name)); err == nil && !v.damaged {
		check(c.t, os.Truncate(filepath.Join(c.home, name), int64(keep*float64(info.Size()))))
		if v.damaged = true; strings.HasSuffix(name, "replies.json") {
			c.forgive(v)
		}
	}
}

func (c *chaos) removeDir(v *victim) {
	if !v.damaged {
		c.look(v)
		v.damaged = true
		v.kills++
		_ = os.RemoveAll(filepath.Join(c.home, "sessions", v.id)) // its host may be writing there
		c.forgive(v)
	}
}

// forgive gives up on the replies that were only in a file which the run has destroyed.
func (c *chaos) forgive(v *victim) {
	got := c.received(v)
	v.owed = slices.DeleteFunc(v.owed, func(text string) bool { return !slices.Contains(got, text) })
}

func (c *chaos) received(v *victim) (texts []string) {
	for line := range strings.Lines(c.read(filepath.Join(filepath.Base(v.first.Dir), "messages"))) {
		text, _ := strconv.Unquote(strings.TrimSpace(line))
		texts = append(texts, text)
	}
	return texts
}

// settle resumes every session, and accounts for every reply.
func (c *chaos) settle() {
	var owed, doubtful, caught int
	for _, v := range c.victims {
		c.resume(v)
	}
	for _, v := range c.victims {
		c.awaitRow(v.id, func(r store.Row) bool { return r.Alive && r.Queued == 0 })
		row := c.look(v)
		var kept []store.Reply
		check(c.t, json.Unmarshal([]byte(c.roost("replies", v.id, "--json")), &kept))
		missing := func() []string {
			got := c.received(v)
			return slices.DeleteFunc(slices.Clone(v.owed), func(text string) bool {
				return slices.Contains(got, text) || slices.ContainsFunc(kept, func(r store.Reply) bool { return r.Text == text })
			})
		}
		if !eventually(func() bool { return len(missing()) <= v.kills }) {
			c.t.Errorf("%s lost %q", v.id, missing())
		}
		owed, doubtful, caught = owed+len(v.owed), doubtful+len(kept), caught+len(missing())
		rest := v.sent
		for _, text := range c.received(v) {
			at := slices.Index(rest, text)
			if at < 0 {
				c.t.Fatalf("%s got %q twice, out of order or garbled: %q", v.id, text, c.received(v))
			}
			rest = rest[at+1:]
		}
		if row.Name != v.first.Name || row.Dir != v.first.Dir || v.bystander && (row.PID != v.first.PID || row.HostPID != v.first.HostPID || len(kept) > 0) {
			c.t.Errorf("it was %+v\nand is %+v", v.first, row)
		}
	}
	c.t.Logf("%d replies acknowledged: %d shown as unconfirmed, %d submitted to an agent that was killed before it noted them", owed, doubtful, caught)
}

func (c *chaos) leavesNothing() {
	for _, v := range c.victims {
		c.roost("rm", v.id)
	}
	if !eventually(func() bool { return !slices.ContainsFunc(c.seen, proc.Running) }) {
		c.t.Errorf("left running: %v", slices.DeleteFunc(c.seen, func(id proc.ID) bool { return !proc.Running(id) }))
	}
	check(c.t, filepath.WalkDir(c.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Type() == fs.ModeSocket || strings.HasPrefix(entry.Name(), ".")) {
			c.t.Errorf("%s is left", path)
		}
		return err
	}))
}
