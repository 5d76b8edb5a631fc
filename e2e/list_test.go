package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/screen"
	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

// listSettings has an agent that copies its raw input to a file, and one that takes lines at a prompt.
const listSettings = `{"defaultProfile": "demo", "notify": "osc9", "agentProfiles": {
	"tape": {"command": ["sh", "-c", "stty raw -echo; printf listening; cat > tape"], "task": "none"},
	"lines": {"command": ["sh", "-c", "while printf '> '; read -r l; do printf '%s\\n' \"$l\" >> lines-$0; done", "{session}"], "task": "type", "prompt": "^> ?$"},
	"absent": {"command": ["no-such-agent"]}}}`

// listEsc is Esc in the kitty keyboard's form, which the next key cannot turn into an Alt.
const listEsc = "\x1b[27u"

func openList(w *world) *terminal {
	w.t.Helper()
	list := w.open()
	list.await(`\? keys`)
	return list
}

func awaitRows(w *world, n int) (rows []store.Row) {
	w.t.Helper()
	if !eventually(func() bool { rows = w.rows(); return len(rows) == n }) {
		w.t.Fatalf("the sessions are %+v, want %d", rows, n)
	}
	return rows
}

func TestListTakesATaskToItsEnd(t *testing.T) {
	w := newWorld(t, listSettings)
	list := openList(w)
	list.await(`No sessions yet`)
	list.press("/model\rdee\rrun the tests\r")
	list.await(`Needs input 1\s+▌ ● .*Run this command\?.*demo deep`)
	list.awaitThat("the title counts it", func(s *screen.Screen) bool { return s.Title() == "(1) roost" })

	list.press(" ")
	list.await(`│ go test \./\.\.\.\s+1  Yes\s+2  Yes, and`)
	list.press("1 more thing\r")
	list.await(`↳ 1 more thing`)
	list.press("\x11 please\r")
	list.await(`↳ 1 more thing please`)
	list.press("never mind\r")
	list.await(`↳ never mind`)
	list.press("\x11\x18")
	id := w.rows()[0].ID
	w.awaitRow(id, func(r store.Row) bool { return r.Queued == 1 })
	list.press("2\r")
	list.await(`You chose: Yes, and do not ask again[\s\S]*Done: 1 more thing please`)
	if text := w.roost("screen", id, "--history"); strings.Count(text, "> 1 more") != 1 || strings.Contains(text, "never") {
		t.Errorf("the agent saw:\n%s", text)
	}

	list.press(listEsc + "\x18")
	list.await(`▌ ■`)
	list.press("\x1br")
	w.awaitRow(id, func(r store.Row) bool { return r.Alive })
	list.press("\x18\x18")
	list.await(`No sessions yet`)
	list.press(listEsc)
	if status := list.awaitExit(); status != 0 {
		t.Errorf("the list exited %d", status)
	}
}

func TestListAttachResumesAnAgentButNoJob(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["true"], "resume": ["sh", "-c", "head -n 1 > heard"]}}}`)
	job := w.roost("run", "--", "sh", "-c", "echo ran >> runs")
	w.roost("wait", job)
	list := openList(w)
	list.press("\x1b[1;3C")
	list.await(`it has ended`)
	list.press(listEsc)
	w.roost("rm", job)
	list.await(`No sessions yet`)
	w.awaitFile("runs", "ran\n")

	w.awaitRow(w.roost("run", "--profile", "p"), func(r store.Row) bool { return !r.Alive })
	list.await(`alt\+r resume`)
	list.press("\x1b[1;3Ctyped ahead\n")
	w.awaitFile("heard", "typed ahead\n")
}

func TestListLosesNoKeyAroundAttach(t *testing.T) {
	w := newWorld(t, listSettings)
	w.awaitScreen(w.roost("run", "--profile", "tape"), "listening")
	list := openList(w)
	const typed = "é\r\x1b[13;2u\x1b\x7f\x03"
	list.press("kept\x1b[1;3C" + typed)
	w.awaitFile("tape", typed)
	list.press("!\x1d too")
	list.await(`› kept too`)
	w.awaitFile("tape", typed+"!")
	list.press(listEsc + "\rx\x1d\x1b[Cy\x1dz")
	w.awaitFile("tape", typed+"!xy")
	list.await(`› z$`)
}

func TestListTypesNoAnswerIntoASession(t *testing.T) {
	w := newWorld(t, listSettings)
	w.awaitScreen(w.roost("run", "--profile", "tape"), "listening")
	light := screen.Terminal{Foreground: "rgb:0000/0000/0000", Background: "rgb:ffff/ffff/ffff", Kitty: true}
	for i := range light.Palette {
		light.Palette[i] = "rgb:1234/5678/9abc"
	}
	list := w.openWith(terminalOptions{looks: light, delay: 40 * time.Millisecond})
	list.await(`\? keys`)
	list.press("\x1b[1;3Chello")
	w.awaitFile("tape", "hello")
	list.press("!\x1d")
	w.awaitFile("tape", "hello!")
	if home := (store.Home{Dir: w.home}); !eventually(func() bool { return home.Terminal() == light }) {
		t.Errorf("the terminal was saved as %+v", home.Terminal())
	}
}

func TestListResizesNoSession(t *testing.T) {
	w := newWorld(t, listSettings)
	w.write("size", `trap 'echo resized' WINCH; while read -r _; do stty size; done`)
	id := w.roost("run", "--size", "100x30", "--", "sh", "size")
	list := w.openWith(terminalOptions{cols: 36, rows: 20})
	list.await(`Working 1`)
	w.roost("keys", id, "Enter")
	list.await(`30 100`)
	list.press("! stty size\r")
	list.await(`^ 36 120`)
	list.resize(90, 25)
	list.await(`^─ runs .*─{70}$`)
	list.press("! stty size\r")
	list.await(`^ 25 90`)
	w.roost("keys", id, "Enter")
	w.awaitScreen(id, `\A\s*30 100\s+30 100\z`)
}

func TestListShowsOnATerminalWithNoSize(t *testing.T) {
	w := newWorld(t, listSettings)
	cmd := exec.Command("sh", "-c", "stty rows 0 cols 0; exec roost")
	cmd.Dir, cmd.Env = w.dir, w.env
	openTerminal(t, terminalOptions{}, cmd).await(`No sessions yet`)
}

func TestListNeverLosesATask(t *testing.T) {
	w := newWorld(t, listSettings)
	list := openList(w)
	list.press("/profile absent\rfirst line\nsecond line\r")
	list.await(`✗ .*no-such-agent[\s\S]*› first line\s+second line`)
	list.press(listEsc + "/profile demo\r@nowhere try\r" + listEsc)
	list.await(`no directory .*nowhere[\s\S]*› @nowhere try`)
	list.press("\x15launched while quitting\r" + listEsc)
	list.awaitExit()
	awaitRows(w, 1)

	list = openList(w)
	list.press("half typed")
	list.await(`half typed`)
	list.close()
	list = openList(w)
	if !eventually(func() bool { list.press("\x1bp"); return strings.Contains(list.text(), "› first line") }) {
		t.Fatal(list.text())
	}
	list.press(listEsc + "/history\rhalf\r")
	list.await(`runs demo.*\s+› half typed`)
}

func TestListClearsADraftAndSends(t *testing.T) {
	w := newWorld(t, listSettings)
	id := w.roost("run", "--profile", "demo")
	w.awaitState(id, signals.Ready)
	w.roost("keys", id, "unsent")
	w.awaitScreen(id, "❯ unsent")
	list := openList(w)
	list.press(" hello\r")
	list.await(`ctrl\+y clear its draft`)
	list.press("\x19")
	list.await(`^ > hello$`)
}

func TestListActsOnMarkedRows(t *testing.T) {
	w := newWorld(t, listSettings)
	ids := map[string]string{}
	for _, name := range []string{"api-one", "web", "api-two"} {
		ids[name] = w.roost("run", "--profile", "lines", "--name", name)
		w.awaitState(ids[name], signals.Ready)
	}
	list := openList(w)
	list.await(`Ready 3`)
	list.press("\x06api\t/mark\rone\rtwo\r\x14")
	w.awaitFile("lines-"+ids["api-one"], "one\ntwo\n")
	w.awaitFile("lines-"+ids["api-two"], "one\ntwo\n")
	list.await(`Pinned 2`)
	list.press("\x18\x18")
	if rows := awaitRows(w, 1); rows[0].Name != "web" || w.read("lines-"+ids["web"]) != "" {
		t.Errorf("left: %+v", rows)
	}
	list.await(`No session matches`)
	list.press(listEsc + "\x12-ui\r")
	list.await(`▌ ○ web-ui`)
	w.roost("rename", "web-ui", "site")
	w.roost("pin", "site")
	list.await(`Pinned 1\s+▌ ○ site`)
	w.roost("unpin", "site")
	list.await(`Ready 1`)
}

func TestListAlertsOnceEvenWhileAttached(t *testing.T) {
	w := newWorld(t, listSettings)
	w.awaitScreen(w.roost("run", "--profile", "tape"), "listening")
	list := openList(w)
	job := func(name, script string) {
		w.roost("run", "--name", name, "--", "sh", "-c", script)
		if !eventually(func() bool { return strings.Contains(list.received(), "\x1b]9;roost: "+name) }) {
			t.Fatalf("no notification for %+v:\n%s", w.row(name), list.text())
		}
	}
	job("good", "true")
	list.press("\x1b[1;3C")
	list.await(`\Alistening`)
	job("bad", "false")
	list.press("\x1d")
	list.awaitThat("both are unread", func(s *screen.Screen) bool { return s.Title() == "(2) roost" })
	list.press("\t ")
	list.awaitThat("one has been read", func(s *screen.Screen) bool { return s.Title() == "(1) roost" })
	w.roost("rm", "good")
	list.await(`Completed 1`)
	w.roost("restore", "good")
	job("last", "true")
	if raw := list.received(); strings.Count(raw, "roost: good finished") != 1 || strings.Count(raw, "roost: bad failed") != 1 {
		t.Errorf("the terminal was sent %q", raw)
	}
}

func TestListDirectoriesEditorAndPresets(t *testing.T) {
	w := newWorld(t, listSettings)
	w.write("my café/keep", "")
	w.write("edit", "#!/bin/sh\nprintf ' ! touch made\\n' >> \"$1\"")
	w.env = append(w.env, "VISUAL="+w.path("edit"))
	list := openList(w)
	list.press("@my")
	list.await(`my café/`)
	list.press("\t\x07")
	list.await(`› @my\\ café/ ! touch made`)
	list.press("\r")
	if row := w.awaitState(awaitRows(w, 1)[0].ID, signals.Done); row.Dir != w.path("my café") {
		t.Errorf("the job ran in %s", row.Dir)
	}
	list.press("/model deep\r/preset save slow\r")
	list.await(`saved the preset slow`)
	if row := w.row(w.roost("run", "--preset", "slow")); row.Model != "deep" {
		t.Errorf("the preset gave %+v", row)
	}
	list.press("/preset rm slow\r")
	list.await(`removed the preset slow`)
	w.fails("no preset", "run", "--preset", "slow")
}

func TestListSearchesAndScrollsHistory(t *testing.T) {
	w := newWorld(t, listSettings)
	w.awaitState(w.roost("run", "--name", "numbers", "--", "seq", "1000", "1300"), signals.Done)
	w.awaitScreen(w.roost("run", "--name", "live", "--", "sh", "-c", "echo Needle 1207; seq 100; cat"), "^100")
	if got := w.roost("grep", "-i", "needle|^1207"); got != "live:1:Needle 1207\nnumbers:208:1207" {
		t.Errorf("grep printed %q", got)
	}
	w.fails("no line matches", "grep", "needle")
	w.fails("missing closing", "grep", "(")

	list := openList(w)
	list.press("/grep ^1207\r")
	list.await(`numbers +1207`)
	list.press("\r")
	list.await(`History of numbers[\s\S]*^ 1206\s+▌1207\s+1208`)
	list.press(listEsc)
	list.await(`^ 1300`)
	list.press("\x1b[<64;5;20M")
	list.await(`3 lines back[\s\S]*^ 1297\s+─ runs`)
	list.press(strings.Repeat("\x1b[5;3~", 30))
	list.await(`lines back ─\s+1000$`)
	list.press("\x1b[<0;8;4M")
	list.await(`▌ ◐ live`)
}

func TestListReachesAnotherMachinesBoardAndDeletedSessions(t *testing.T) {
	onNetworks(t, "", func(_ *testing.T, n *network) {
		n.far.roost("rm", n.far.roost("run", "--name", "gone", "--", "true"))
		n.far.roost("run", "--name", "hand", "--group", "g", "--profile", "demo")
		list := n.near.open("--host", "box")
		list.await(`▌ ○ hand`)
		list.press("/tasks\r")
		list.await(`Tasks of box:g[\s\S]*No tasks yet`)
		list.press("\r\rsweep up\r")
		list.await(`#1 +open +sweep up`)
		n.far.roost("board", "claim", "1", "--as", "hand")
		list.await(`#1 +claimed +sweep up +hand`)
		list.press(listEsc + "/restore\r")
		list.await(`gone .* box:`)
		list.press("\r")
		list.await(`restored "gone"`)
	})
}

func TestListGivesTheTerminalBack(t *testing.T) {
	w := newWorld(t, `{"histroyLines": 1}`)
	w.env = append(w.env, "NO_COLOR=1")
	w.fails("needs a terminal")
	w.roost("run", "--", "sh", "-c", `printf '\033[31mred\033[m'; cat`)
	list := openList(w)
	list.await(`histroyLines[\s\S]*^ red`)
	check(t, list.cmd.Process.Signal(syscall.SIGTERM))
	list.awaitExit()
	list.awaitThat("its modes are as before", func(s *screen.Screen) bool { return s.Modes() == screen.Modes{} })
	if raw := list.received(); matches(`\x1b\[([0-9]*;)*[349][0-8][0-9;]*m|\[[1-6] q`, raw) {
		t.Errorf("a colour in spite of NO_COLOR, or a cursor shape: %q", raw)
	}
	list.press("echoed")
	list.await(`echoed`)
}

func TestListKilledWhileAttachedLeavesTheTerminalCooked(t *testing.T) {
	w := newWorld(t, listSettings)
	w.awaitScreen(w.roost("run", "--profile", "tape"), "listening")
	list := openList(w)
	list.press("\x1b[1;3Cx")
	w.awaitFile("tape", "x")
	w.kill(list.cmd.Process.Pid)
	if !eventually(func() bool { list.press("echo"); return strings.Contains(list.text(), "echoecho") }) {
		t.Errorf("the terminal does not echo:\n%s", list.text())
	}
}

func TestDemoLeavesNothingBehind(t *testing.T) {
	for name, end := range map[string]func(*terminal){
		"esc": func(list *terminal) { list.press(listEsc) },
		"hang up": func(list *terminal) {
			list.press("\x1b[1;3C")
			list.await("detaches")
			_ = list.cmd.Process.Signal(syscall.SIGHUP)
		},
		"terminate": func(list *terminal) { _ = list.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.env = append(w.env, "TMPDIR="+w.dir)
			list := w.open("demo")
			list.await(`2 need you.* 1 failed · \d done`)
			homes, _ := filepath.Glob(w.path("*/home"))
			inside := world{t: t, dir: w.dir, env: append(w.baseEnv(), "ROOST_HOME="+homes[0])}
			rows := inside.rows()
			end(list)
			if status := list.awaitExit(); status != 0 {
				t.Errorf("exit status %d:\n%s", status, list.text())
			}
			for _, row := range rows {
				for _, pid := range []int{row.PID, row.HostPID} {
					if id, _ := proc.Identify(pid); !eventually(func() bool { return !proc.Running(id) }) {
						t.Errorf("process %d of %q still runs", pid, row.Name)
					}
				}
			}
			for _, dir := range []string{w.dir, w.home} {
				if left, _ := os.ReadDir(dir); len(left) > 0 {
					t.Errorf("%v is left in %s", left, dir)
				}
			}
		})
	}
}
