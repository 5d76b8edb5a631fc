package e2e

import (
	"testing"

	"roost/signals"
)

func TestPageHandsADrivenSessionBack(t *testing.T) {
	s := peerWorld(t, "codex", "").web("--no-open")
	b := newBrowser(t)
	id := s.startPeer()
	p := b.open(s.url)
	p.click(".row")
	p.await("#tab-terminal", "Transcript")
	p.await(panel, "first")
	p.await("#facts", `\d tokens`)
	p.await("#native", "roost attach --native "+id)

	s.open("attach", "--native", id).await("own interface")
	p.await("#state", "native")
	p.await(panel, "own interface")
	p.click("#hand-back")
	s.awaitState(id, signals.Done, signals.Ready)
	p.press("rsecond\r")
	s.peerHeard("second")
	p.await(panel, "second")
}

func TestPageRunsTheBoard(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.keylog("a", "--group", "g")
	p := b.open(s.url)
	p.click(".row")
	p.click("#tab-board")
	p.click("#board-add input")
	p.press("<i>write</i> it\r")
	p.await("#board", `OPEN · 1\n#1 <i>write</i> it`)
	p.click("#task-1-assign")
	p.click("#assign .primary")
	p.await("#board", "for a")
	s.roost("board", "claim", "1", "--as", "a")
	p.await("#board", `CLAIMED · 1`)
	p.click("#task-1-done")
	p.await("#board", `FINISHED · 1`)
	s.expect(200, `"group":"g".*"state":"done"`, "GET", "/api/sessions/a/board", "")
}

func TestPageWorksOnAnotherMachine(t *testing.T) {
	n := scriptedNetwork(t, `{"defaultProfile": "demo"}`)
	s := n.near.web("--no-open")
	b := newBrowser(t)
	n.far.write("sub/file", "")
	p := b.open(s.url)
	p.await("#no-rows", "No sessions yet")
	p.press("n")
	p.choose("#launch [name=host]", "box")
	p.await("#launch [name=profile]", "its default")
	p.press("run the tests")
	p.click("#launch [name=dir]")
	p.press("~/sub\r")
	p.await("#facts", "^box.*"+n.far.path("sub"))
	p.await(panel, "Run this command")
	p.click("#choices button")
	p.await("#state", "done")

	p.click("#control")
	p.press("typed far\r")
	p.await(panel, "Done: typed far")
	n.setDown(true)
	p.await("#problem", "box is out of reach")
	p.await("#machines", "box")
	p.await("#rows", `UNREACHABLE · 1[\s\S]*was `)
	p.awaitTrue(`!document.getElementById('counts').textContent`)
	n.setDown(false)
	p.await("#control", "Take control")
	p.await(panel, "Done: typed far")

	s.expect(200, `"title":"far task"`, "POST", "/api/sessions/box:run%20the%20tests/board", `{"verb": "add", "title": "far task"}`)
	n.far.keylog("a")
	first := s.dial("sessions/box:a/terminal?control=80x24")
	first.await("a is up")
	s.dial("sessions/box:a/terminal?control=80x24")
	first.awaitClose(4001)
}
