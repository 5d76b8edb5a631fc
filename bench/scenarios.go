//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/creack/pty"
)

const (
	patience  = 30 * time.Second
	floodSize = 16 << 20
	fleetSize = 20
)

type figure struct {
	name  string
	value float64
}

type scenario struct {
	name      string
	run       func(*rig) []figure
	bare      bool // it has a meaning on a bare PTY too
	roostOnly bool // it times what the others do not have
}

func scenarios() (all []scenario) {
	kinds := []string{"plain", "colour", "unicode", "redraw"}
	if *cast != "" {
		kinds = append(kinds, "recorded")
	}
	for _, kind := range kinds {
		all = append(all,
			scenario{name: kind, bare: true, run: func(r *rig) []figure { return output(r, kind, false) }},
			scenario{name: kind + "-attached", run: func(r *rig) []figure { return output(r, kind, true) }})
	}
	return append(all,
		scenario{name: "echo", bare: true, run: func(r *rig) []figure { return echo(r, false) }},
		scenario{name: "echo-loaded", bare: true, run: func(r *rig) []figure { return echo(r, true) }},
		scenario{name: "history", run: fullHistory},
		scenario{name: "working", run: func(r *rig) []figure { return fleet(r, "spin") }},
		scenario{name: "idle", run: func(r *rig) []figure { return fleet(r, "idle") }},
		scenario{name: "paste", bare: true, run: paste},
		scenario{name: "resize", run: resize},
		scenario{name: "list-20", roostOnly: true, run: func(r *rig) []figure { return stillList(r, 20, 0) }},
		scenario{name: "list-100+1000", roostOnly: true, run: func(r *rig) []figure { return stillList(r, 100, 1000) }},
		scenario{name: "list-200+2000", roostOnly: true, run: func(r *rig) []figure { return stillList(r, 200, 2000) }},
		scenario{name: "list-working", roostOnly: true, run: func(r *rig) []figure { return busyList(r, 0, 0) }},
		scenario{name: "list-working-200+2000", roostOnly: true, run: func(r *rig) []figure { return busyList(r, 150, 2000) }},
		scenario{name: "soak", roostOnly: true, run: soak})
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func output(r *rig, kind string, attached bool) []figure {
	data := payload(kind, floodSize)
	r.session("s", "print", r.write("payload", data))
	var view *terminal
	if attached {
		view = r.view("s")
		view.await("CHILDUP")
	}
	time.Sleep(100 * time.Millisecond)
	before := muxCPU()
	r.write("s.go", nil)
	awaitFile(r.path("s.done"))
	if attached {
		view.await("CHILDDONE")
	}
	wall := time.Duration(must(strconv.Atoi(string(must(os.ReadFile(r.path("s.done")))))))
	mb := float64(len(data)) / 1e6
	figures := []figure{{"wall ms/MB", ms(wall) / mb}}
	if r.start != nil {
		figures = append(figures, figure{"cpu ms/MB", ms(muxCPU()-before) / mb})
	}
	return figures
}

func echo(r *rig, loaded bool) []figure {
	r.session("s", "echo", "")
	view := r.view("s")
	view.await("CHILDUP")
	if loaded {
		r.session("noisy", "flood", r.write("payload", payload("colour", 1<<20)))
	}
	time.Sleep(300 * time.Millisecond)
	var micros []float64
	for i := range 300 {
		view.forget()
		start := time.Now()
		_ = must(view.Write([]byte{byte('0' + i%10)}))
		micros = append(micros, 1000*ms(view.await(string('①'+rune(i%10))).Sub(start)))
		time.Sleep(3 * time.Millisecond)
	}
	return []figure{{"p50 µs", percentile(micros, 50)}, {"p99 µs", percentile(micros, 99)}}
}

// fullHistory fills every session's scrollback, then attaches to one.
func fullHistory(r *rig) []figure {
	file := r.write("payload", payload("colour", 2<<20))
	for i := range fleetSize {
		name := fmt.Sprint("s", i)
		r.session(name, "print", file)
		r.write(name+".go", nil)
		awaitFile(r.path(name + ".done"))
	}
	time.Sleep(2 * time.Second)
	memory := muxMiB() / fleetSize
	start := time.Now()
	shown := r.view("s0").await("CHILDDONE")
	return []figure{{"MiB/session", memory}, {"attach ms", ms(shown.Sub(start))}}
}

// fleet watches many sessions. A multiplexer that knows no states is polled twice a second.
func fleet(r *rig, role string) []figure {
	var starts, lists []float64
	for i := range fleetSize {
		start := time.Now()
		r.session(fmt.Sprint("s", i), role, "")
		starts = append(starts, ms(time.Since(start)))
	}
	for range 9 {
		start := time.Now()
		r.run(r.list)
		lists = append(lists, ms(time.Since(start)))
	}
	time.Sleep(4 * time.Second) // past the settle timer
	figures := []figure{{"start ms", percentile(starts, 50)}, {"list ms", percentile(lists, 50)}, {"MiB/session", muxMiB() / fleetSize}}
	unpolled := cpuPercent(func() {})
	watched := unpolled
	if r.poll != nil {
		watched = cpuPercent(func() {
			for i := range fleetSize {
				r.run(r.poll(fmt.Sprint("s", i)))
			}
		})
	}
	return append(figures, figure{"cpu %", unpolled}, figure{"cpu % with states", watched})
}

func cpuPercent(twiceASecond func()) float64 {
	before, start := muxCPU(), time.Now()
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for range 4 {
		twiceASecond()
		<-ticker.C
	}
	return 100 * (muxCPU() - before).Seconds() / time.Since(start).Seconds()
}

// paste times 1 MiB from the terminal to the program that reads it.
func paste(r *rig) []figure {
	r.session("s", "paste", "")
	view := r.view("s")
	view.await("CHILDUP")
	data := slices.Concat([]byte("\x1b[200~"), payload("plain", 1<<20), []byte("\x1b[201~"))
	var times []float64
	for range 5 {
		time.Sleep(100 * time.Millisecond)
		view.forget()
		start := time.Now()
		_ = must(view.Write(data))
		times = append(times, ms(view.await("PASTED").Sub(start)))
	}
	return []figure{{"ms", percentile(times, 50)}}
}

// resize times a change of width with full history, until the program's answer to it shows.
func resize(r *rig) []figure {
	r.session("s", "resize", r.write("payload", payload("colour", 2<<20)))
	view := r.view("s")
	view.await("CHILDDONE")
	var times []float64
	for _, width := range []int{70, 133, 50, 101, 88} {
		time.Sleep(300 * time.Millisecond) // tmux passes on one resize in 250 ms
		view.forget()
		start := time.Now()
		check(pty.Setsize(view.File, &pty.Winsize{Cols: uint16(width), Rows: rows}))
		times = append(times, ms(view.await(fmt.Sprint("WIDTH", width)).Sub(start)))
	}
	return []figure{{"ms", percentile(times, 50)}}
}

// soak reads a host's memory after 50 MB of output, and after 5 GB.
func soak(r *rig) (figures []figure) {
	r.session("s", "soak", r.write("payload", slices.Concat(payload("colour", 3<<20), payload("unicode", 1<<20), payload("plain", 1<<20))))
	for _, amount := range []string{"50MB", "5GB"} {
		for !exists(r.path("s." + amount)) {
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(5 * time.Second) // at rest, with its screen saved
		figures = append(figures, figure{"MiB after " + amount, muxMiB()})
		r.write("s."+amount+".go", nil)
	}
	return figures
}
