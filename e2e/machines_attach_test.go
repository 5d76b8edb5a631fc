package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"roost/screen"
	"roost/signals"
)

func TestEveryWayOutOfAFarSessionRestoresTheTerminal(t *testing.T) {
	for name, way := range map[string]struct {
		leave  func(*network, *terminal)
		status int
		says   string
	}{
		"detach":        {leave: func(_ *network, term *terminal) { term.press("\x1b[93;5u") }},
		"stopped":       {func(n *network, _ *terminal) { n.far.roost("stop", "a") }, 0, `\[a: stopped`},
		"host killed":   {func(n *network, _ *terminal) { n.far.kill(n.far.row("a").HostPID) }, 1, "box: the session's host went"},
		"cut":           {func(n *network, _ *terminal) { n.setDown(true) }, 1, "box: the connection dropped"},
		"client killed": {func(n *network, term *terminal) { n.near.kill(term.cmd.Process.Pid) }, -1, ""},
		"client killed in a stall": {func(n *network, term *terminal) {
			n.stall()
			check(n.near.t, syscall.Kill(-term.cmd.Process.Pid, syscall.SIGKILL)) // its whole job, as a shell's kill does
		}, -1, ""},
		"detach in a stall": {leave: func(n *network, term *terminal) {
			n.stall()
			term.press(strings.Repeat("more than the link holds", 40_000) + ctrlBracket)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			onNetworks(t, "", func(t *testing.T, n *network) {
				n.far.keylog("a")
				term := n.near.open("attach", "box:a")
				term.await("a is up")
				n.far.say("a", everyMode)
				term.awaitThat("the agent's modes are on", func(s *screen.Screen) bool { return s.Modes().Kitty == 7 && s.Title() == "a · busy" })
				term.press("x\x1b[13;2u")
				n.far.awaitFile("a.keys", "x\x1b[13;2u")
				if way.leave(n, term); term.awaitExit() != way.status {
					t.Error(term.text())
				}
				term.awaitRestored()
				term.await(way.says)
			})
		})
	}
}

func TestAListKilledOnAFarSessionRestoresTheTerminalOnce(t *testing.T) {
	n := scriptedNetwork(t, "")
	n.far.keylog("a")
	n.far.keylog("b")
	n.far.say("a", everyMode)
	n.far.say("b", everyMode)
	list := openList(n.near)
	list.await(`Working 2`)
	list.press("\r")
	for _, hop := range []string{"", altDown} {
		var left string
		list.with(func(s *screen.Screen) { left = s.Title() })
		list.press(hop)
		list.awaitThat("it is attached", func(s *screen.Screen) bool {
			return s.Modes().Kitty == 7 && strings.HasSuffix(s.Title(), "busy") && (hop == "" || s.Title() != left)
		})
	}
	n.near.kill(list.cmd.Process.Pid)
	list.awaitRestored()
	list.awaitThat("one warden has parked the cursor", func(*screen.Screen) bool { return strings.Count(string(list.raw), "\x1b[999;1H") == 1 })
}

func TestAClientKilledWhileAHopWaitsForAMachineRestoresTheTerminal(t *testing.T) {
	n := scriptedNetwork(t, "")
	n.near.keylog("a")
	term := n.near.attachToA()
	n.stall()
	term.press(altDown)
	if !eventually(func() bool { return n.connections() > 0 }) {
		t.Fatal("the hop never tried the machine")
	}
	n.near.kill(term.cmd.Process.Pid)
	term.awaitRestored()
}

func TestALinkThatFallsSilentIsGivenUpAtBothEnds(t *testing.T) {
	n := scriptedNetwork(t, scripted)
	n.far.keylog("a", "--profile", "any")
	term := n.near.open("attach", "box:a")
	term.await("a is up")
	n.stall()
	n.far.roost("send", "a", "held while attached")
	term.await("box: the connection dropped")
	term.awaitRestored()
	n.far.awaitFile("a.keys", "held while attached\r")
}

func TestTheWebPageReachesAnotherMachine(t *testing.T) {
	n := scriptedNetwork(t, "")
	n.far.keylog("a")
	site := n.near.web("--no-open")
	events := site.dial("events")
	events.await(`"host":"box"`)
	first := site.dial("sessions/box:a/terminal?control=70x15")
	first.await("a is up")
	first.send(websocket.MessageBinary, "one"+ctrlBracket)
	n.far.awaitFile("a.keys", "one"+ctrlBracket)
	second := site.dial("sessions/box:a/terminal?control=60x12")
	first.awaitClose(4001)
	second.await("\x1b[8;12;60t")

	n.setDown(true)
	second.awaitClose(-1) // and not as if the session had ended
	events.await(`"unreachable":true`)
	n.far.roost("send", "a", "two")
	n.far.awaitFile("a.keys", "one"+ctrlBracket+"two\r")
}

func TestAFarTakeoverIsHandedBackByDetachingAndNotByACut(t *testing.T) {
	n := scriptedNetwork(t, `{"agentProfiles": {"peer": {"mode": "codex-server", "command": ["peer", "codex", ""],
		"native": ["sh", "-c", "echo own interface; read line", "{conversation}"]}}}`)
	id := n.far.startPeer()
	term := n.near.open("attach", "--native", "box:"+id)
	term.await("own interface")
	n.setDown(true)
	term.await("the connection dropped")
	n.setDown(false)
	term = n.near.open("attach", "box:"+id)
	term.await("own interface")
	n.far.awaitState(id, signals.Native)
	term.press(ctrlBracket)
	n.far.awaitState(id, signals.Ready, signals.Done)
}

func TestACutAmidOutputLeavesTheSessionToGoOn(t *testing.T) {
	onNetworks(t, scripted, func(_ *testing.T, n *network) {
		n.far.keylog("a", "--profile", "any")
		term := n.near.open("attach", "box:a")
		term.await("a is up")
		n.cutting(func(toFar bool, sent int) bool { return !toFar && sent > 100_000 }, func() {
			n.far.say("a", everyMode+strings.Repeat("\x1b[>1u\x1b[31mline\r\n\x1b[<u", 20_000)+"the end")
			term.awaitExit()
		})
		term.awaitRestored()
		// A reply is typed only once the host knows that no one is attached.
		n.near.roost("send", "box:a", "hi")
		n.far.awaitFile("a.keys", "\x1b[200~hi\x1b[201~\r")
		n.near.open("attach", "box:a").await("the end")
	})
}

func TestAttachHopsAcrossMachines(t *testing.T) {
	onNetworks(t, "", func(t *testing.T, n *network) {
		n.near.keylog("a")
		n.far.keylog("b")
		n.far.keylog("c")
		term := n.near.attachToA()
		term.press("1" + altDown + "2\x1b\x16" + ctrlBracket + altDown + "3")
		n.far.awaitFile("b.keys", "2"+ctrlBracket)
		n.far.awaitFile("c.keys", "3")
		term.resize(70, 20)
		if !eventually(func() bool {
			n.far.say("c", "\x1b[18t")
			return strings.Contains(n.far.read("c.keys"), "\x1b[8;20;70t")
		}) {
			t.Fatalf("%q", n.far.read("c.keys"))
		}
		term.press(altDown + "4")
		n.near.awaitFile("a.keys", "14")
		if n.connections() != 1 {
			t.Errorf("%d connections", n.connections())
		}
		n.setDown(true)
		term.press(altDown + "5" + ctrlBracket)
		n.near.awaitFile("a.keys", "145")
		term.awaitExit()
		term.awaitRestored()
	})
}

func TestAFarAgentLearnsTheNearTerminalsColours(t *testing.T) {
	n := scriptedNetwork(t, "")
	n.far.keylog("a")
	const white = "rgb:ffff/ffff/ffff"
	n.near.openWith(terminalOptions{looks: screen.Terminal{Background: white}}, "attach", "box:a").await("a is up")
	if !eventually(func() bool { n.far.say("a", "\x1b]11;?\a"); return strings.Contains(n.far.read("a.keys"), white) }) {
		t.Errorf("%q", n.far.read("a.keys"))
	}
}
