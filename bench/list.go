//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/creack/pty"

	"roost/screen"
	"roost/session/store"
)

// A display is a terminal that draws, since the list sends only the cells that change.
type display struct {
	*os.File
	cmd *exec.Cmd

	mu     sync.Mutex
	screen *screen.Screen
	bytes  int
	drawn  chan struct{}
}

func (r *rig) openList() *display {
	d := &display{cmd: r.command([]string{"roost"}), screen: screen.New(cols, rows, 0), drawn: make(chan struct{}, 1)}
	d.File = must(pty.StartWithSize(d.cmd, &pty.Winsize{Cols: cols, Rows: rows}))
	go func() {
		buffer := make([]byte, 1<<16)
		for n, err := d.Read(buffer); err == nil; n, err = d.Read(buffer) {
			d.mu.Lock()
			d.bytes += must(d.screen.Write(buffer[:n]))
			_, _ = d.Write(d.screen.TakeAnswers())
			d.mu.Unlock()
			select {
			case d.drawn <- struct{}{}:
			default:
			}
		}
	}()
	return d
}

// until returns the milliseconds from start until cond holds of a whole frame.
func (d *display) until(start time.Time, cond func(*screen.Screen) bool) float64 {
	for timeout := time.After(patience); ; {
		d.mu.Lock()
		held, text := !d.screen.Modes().Sync && cond(d.screen), d.screen.AppendText(nil)
		d.mu.Unlock()
		if held {
			return ms(time.Since(start))
		}
		select {
		case <-d.drawn:
		case <-timeout:
			panic("the list never showed what was awaited:\n" + string(text))
		}
	}
}

// press returns the milliseconds from keys until cond holds.
func (d *display) press(keys string, cond func(*screen.Screen) bool) float64 {
	start := time.Now()
	_ = must(d.WriteString(keys))
	return d.until(start, cond)
}

func shows(text string) func(*screen.Screen) bool {
	return func(s *screen.Screen) bool { return bytes.Contains(s.AppendText(nil), []byte(text)) }
}

// listed holds once the rows and the footer are drawn.
func listed(s *screen.Screen) bool {
	return s.Modes().Alt && shows(*patterns+"  ")(s) && shows("? keys")(s)
}

// cost watches the open list for a while.
func (d *display) cost() []figure {
	written := func() int {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.bytes
	}
	pid := d.cmd.Process.Pid
	start, spent, before := time.Now(), cpu(pid), written()
	time.Sleep(4 * time.Second)
	return []figure{
		{"cpu %", 100 * (cpu(pid) - spent).Seconds() / time.Since(start).Seconds()},
		{"bytes written", float64(written() - before)},
		{"MiB resident", mebibytes("Rss", pid)},
	}
}

// populate starts still sessions, and stores ended ones: copies of one that really ran.
func (r *rig) populate(live, ended int) {
	for i := range live {
		r.session(fmt.Sprint("still", i), "idle", "")
	}
	if ended == 0 {
		return
	}
	home := store.Home{Dir: r.dir}
	script := r.write("ended.sh", []byte("seq 100"))
	id := string(bytes.TrimSpace(must(r.command(r.start("ended", script)).Output())))
	r.run([]string{"roost", "wait", id})
	row, record := must(home.Session(id).Row()), must(home.Session(id).Record())
	picture := must(os.ReadFile(home.Session(id).Path("screen")))
	for i := 1; i < ended; i++ {
		s := must(home.Create())
		check(os.WriteFile(s.Path("screen"), picture, 0o600))
		row.ID, row.Name, row.CreatedAt = s.ID, fmt.Sprint("an earlier task, number ", i), row.CreatedAt.Add(-time.Minute)
		record.ID, record.Name, row.ChangedAt = row.ID, row.Name, row.CreatedAt
		check(s.SaveRecord(record))
		check(s.SaveRow(row))
	}
}

// stillList times the list and `ls` among sessions that do nothing.
func stillList(r *rig, live, ended int) []figure {
	r.populate(live, ended)
	time.Sleep(4 * time.Second) // past the settle timer
	var frames []float64
	for range 7 {
		start := time.Now()
		d := r.openList()
		frames = append(frames, d.until(start, listed))
		check(d.cmd.Process.Kill())
		_ = d.cmd.Wait()
		time.Sleep(100 * time.Millisecond)
	}
	d := r.openList()
	d.until(time.Now(), listed)
	time.Sleep(2 * time.Second)
	figures := append(d.cost(), figure{"first frame ms", percentile(frames, 50)})
	check(d.cmd.Process.Kill())
	return append(figures, r.timed("ls", "--json"), r.timed("show", "still0"), r.timed("grep", "CHILDUP"), r.timed("run", "--", "/bin/true"))
}

// timed returns the median time of a command.
func (r *rig) timed(args ...string) figure {
	var times []float64
	for range 7 {
		start := time.Now()
		r.run(append([]string{"roost"}, args...))
		times = append(times, ms(time.Since(start)))
	}
	return figure{args[0] + " ms", percentile(times, 50)}
}

// busyList times the list while 50 agents work.
func busyList(r *rig, still, ended int) []figure {
	r.populate(still, ended)
	for i := range 50 {
		r.session(fmt.Sprint("spin", i), "spin", "")
	}
	time.Sleep(4 * time.Second) // past the settle timer
	d := r.openList()
	d.until(time.Now(), listed)
	time.Sleep(2 * time.Second)
	figures := d.cost()

	var keys, attaches, hops, backs, dialogs []float64
	d.press("zq", shows("zq"))
	for i := range 200 {
		key := string(rune('a' + i%26))
		keys = append(keys, d.press(key, shows("zq"+key)))
		time.Sleep(time.Duration(5+i%23) * time.Millisecond)
		d.press("\x7f", func(s *screen.Screen) bool { return !shows("zq" + key)(s) })
		time.Sleep(time.Duration(5+i%19) * time.Millisecond)
	}
	d.press("\x7f\x7f", func(s *screen.Screen) bool { return !shows("zq")(s) })
	for range 9 {
		time.Sleep(200 * time.Millisecond)
		var title string
		attaches = append(attaches, d.press("\x1b[1;3C", func(s *screen.Screen) bool { title = s.Title(); return !s.Modes().Alt && shows("detaches")(s) }))
		time.Sleep(100 * time.Millisecond)
		hops = append(hops, d.press("\x1b[1;3B", func(s *screen.Screen) bool {
			return s.Title() != title && shows(s.Title()+" · ")(s) && s.Title() != ""
		}))
		time.Sleep(100 * time.Millisecond)
		backs = append(backs, d.press("\x1d", listed))
	}
	r.session("asker", "ask", "")
	for n := range 9 {
		time.Sleep(time.Duration(600+n*13) * time.Millisecond)
		d.press("\x1b[H", listed) // to the top, where those that need input go
		start := time.Now()
		r.write(fmt.Sprint("asker.ask", n), nil)
		dialogs = append(dialogs, d.until(start, func(s *screen.Screen) bool { return shows("Needs input")(s) && shows("Do you want")(s) }))
		r.write(fmt.Sprint("asker.seen", n), nil)
		d.until(start, func(s *screen.Screen) bool { return !shows("Needs input")(s) })
	}
	return append(figures, figure{"key p50 ms", percentile(keys, 50)}, figure{"key p99 ms", percentile(keys, 99)},
		figure{"dialog ms", percentile(dialogs, 50)}, figure{"attach ms", percentile(attaches, 50)},
		figure{"hop ms", percentile(hops, 50)}, figure{"back ms", percentile(backs, 50)})
}
