//go:build linux

// Command bench measures terminal multiplexers from outside, side by side in one run.
// See docs/performance.md for what each figure means.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

var (
	muxNames = flag.String("mux", "roost,tmux,bare", "multiplexers to run: roost, tmux, zellij, bare (a PTY with no multiplexer)")
	only     = flag.String("only", "", "comma-separated scenarios (default: all)")
	rounds   = flag.Int("rounds", 3, "rounds; the median is reported")
	seed     = flag.Int("seed", 1, "seed of the generated output")
	cast     = flag.String("cast", "", "asciicast file whose output the recorded scenario repeats")
	patterns = flag.String("profile", "bench", "profile that roost reads the sessions by: bench, which has two short patterns, or a built-in")
	asJSON   = flag.Bool("json", false, "print {figure: {mux: median}}")
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "child" {
		runChild(os.Args[2:])
		return
	}
	flag.Parse()
	adoptOrphans()
	names := strings.Split(*muxNames, ",")
	var order []string
	samples := map[string]map[string][]float64{}
	for _, s := range scenarios() {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), s.name) {
			continue
		}
		for range *rounds {
			for _, name := range names {
				for _, f := range measure(s, name) {
					key := s.name + " " + f.name
					if samples[key] == nil {
						samples[key] = map[string][]float64{}
						order = append(order, key)
					}
					samples[key][name] = append(samples[key][name], f.value)
				}
			}
		}
	}
	report(order, names, samples)
}

// measure runs one scenario on a fresh multiplexer; a failure is logged and yields no figures.
func measure(s scenario, name string) (figures []figure) {
	if name == "bare" && !s.bare || name != "roost" && s.roostOnly {
		return nil
	}
	dir := must(os.MkdirTemp("", "mb"))
	defer os.RemoveAll(dir)
	defer endDescendants()
	defer func() {
		if err := recover(); err != nil {
			log.Printf("%s on %s: %v", s.name, name, err)
		}
	}()
	return s.run(&rig{mux: newMux(name, dir), dir: dir})
}

func report(order, names []string, samples map[string]map[string][]float64) {
	medians := map[string]map[string]float64{}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "lower is better\t"+strings.Join(names, "\t"))
	for _, key := range order {
		medians[key] = map[string]float64{}
		row := key
		for _, name := range names {
			cell := "-"
			if values := samples[key][name]; len(values) > 0 {
				medians[key][name] = percentile(values, 50)
				cell = fmt.Sprintf("%.2f", medians[key][name])
			}
			row += "\t" + cell
		}
		fmt.Fprintln(table, row)
	}
	if *asJSON {
		check(json.NewEncoder(os.Stdout).Encode(medians))
		return
	}
	check(table.Flush())
}

func percentile(values []float64, p int) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)*p/100, len(sorted)-1)]
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
