package session

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/config"
	"roost/session/remote"
	"roost/session/store"
)

type hostsKey struct{}

// WithHosts returns a context in which those machines are listed too. From then on host:S reaches them.
func WithHosts(ctx context.Context, home store.Home, hosts ...string) (context.Context, error) {
	for _, host := range hosts {
		if err := remote.Remember(home, host); err != nil {
			return ctx, err
		}
	}
	return context.WithValue(ctx, hostsKey{}, hosts), nil
}

// Hosts returns the machines to list: those in the user's settings, and those given to WithHosts.
func Hosts(ctx context.Context) []string {
	hosts, _ := readHosts(ctx)
	return hosts
}

// readHosts is Hosts, with what is wrong with the settings that name them.
func readHosts(ctx context.Context) (hosts, problems []string) {
	if ctx.Value(farKey{}) != nil {
		return nil, nil
	}
	hosts, _ = ctx.Value(hostsKey{}).([]string)
	if settings, err := config.Load("/"); err == nil {
		hosts = slices.Concat(settings.Hosts, hosts)
		for _, problem := range settings.Problems {
			if problem.Key == "hosts" {
				problems = append(problems, problem.String())
			}
		}
	} else {
		problems = []string{err.Error()}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts))), problems
}

// named reports whether the user has named a machine. No other is ever connected to, whatever a session's name looks like.
func named(ctx context.Context, home store.Home, host string) bool {
	return config.CheckHost(host) == nil && ctx.Value(farKey{}) == nil && (remote.Remembered(home, host) || slices.Contains(Hosts(ctx), host))
}

// locate returns the machine that a session is on, or "" for this one, and what it is called there.
// A session here keeps its name even if that looks like host:S, unless it looks like a far one's id.
func locate(ctx context.Context, home store.Home, name string) (host, there string) {
	host, there, colon := strings.Cut(name, ":")
	if !colon || !named(ctx, home, host) {
		return "", name
	}
	// A script may put a row's host before its id, which has it already.
	if id, ok := store.IDOf(strings.TrimPrefix(there, host+":")); ok && strings.HasSuffix(there, id) {
		return host, id
	}
	if _, err := Resolve(home, name); !errors.Is(err, ErrUnknown) {
		return "", name
	}
	return host, there
}

// route returns the machine that an action is for, or "" for this one, and the action as it is put there.
// Its Session field says which, or else its Host field.
func route[R any](ctx context.Context, home store.Home, a Action[R]) (string, Action[R], error) {
	given := reflect.Indirect(reflect.ValueOf(a))
	field, host, there := "Session", "", ""
	if name := given.FieldByName(field); name.IsValid() {
		host, there = locate(ctx, home, name.String())
	}
	if name := given.FieldByName("Host"); host == "" && name.IsValid() {
		if field, host = "Host", name.String(); host != "" && !named(ctx, home, host) {
			return "", a, cmp.Or(config.CheckHost(host), errUnnamed)
		}
	}
	if host == "" {
		return "", a, nil
	}
	far := reflect.New(given.Type()).Elem()
	far.Set(given)
	far.FieldByName(field).SetString(there)
	return host, far.Interface().(Action[R]), nil
}

var errUnnamed = errors.New("that machine is not among yours\nhint: add it to `hosts` in your settings")

// A Machine is another machine whose sessions are listed.
type Machine struct {
	Name    string `json:"name"`
	Up      bool   `json:"up"`
	Problem string `json:"problem,omitempty"` // why it is not up; empty while it is first tried
}

// surveyTime is how long a command waits for a machine among several.
const surveyTime = 8 * time.Second

func askBriefly[R any](ctx context.Context, home store.Home, host string, a Action[R]) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	result, err := doOn(ctx, home, host, a)
	if errors.Is(err, context.DeadlineExceeded) {
		err = remote.Silent(host)
	}
	return result, err
}

// survey carries out an action on each machine, and on this one, whose outcome comes first.
func survey[R any](ctx context.Context, home store.Home, hosts []string, a Action[R]) ([]R, []error) {
	results, errs := make([]R, 1+len(hosts)), make([]error, 1+len(hosts))
	var asking sync.WaitGroup
	for i, host := range hosts {
		asking.Go(func() { results[1+i], errs[1+i] = askBriefly(ctx, home, host, a) })
	}
	results[0], errs[0] = a.run(ctx, home)
	asking.Wait()
	return results, errs
}

// ListAll returns the rows of this machine and all its Hosts, oldest first, and how each of those answered.
// A machine with no name stands for a mistake in the settings that name them.
func ListAll(ctx context.Context, home store.Home) ([]store.Row, []Machine, error) {
	return gather(ctx, home, List{}, byAge)
}

// DeletedAll is ListAll for the sessions that can be restored, the last deleted first.
func DeletedAll(ctx context.Context, home store.Home) ([]store.Row, []Machine, error) {
	return gather(ctx, home, Deleted{}, func(a, b store.Row) int { return b.DeletedAt.Compare(a.DeletedAt) })
}

func gather(ctx context.Context, home store.Home, a Action[[]store.Row], order func(a, b store.Row) int) ([]store.Row, []Machine, error) {
	hosts, problems := readHosts(ctx)
	lists, errs := survey(ctx, home, hosts, a)
	rows := lists[0]
	var machines []Machine
	for _, problem := range problems {
		machines = append(machines, Machine{Problem: problem})
	}
	for i, host := range hosts {
		rows, machines = append(rows, lists[1+i]...), append(machines, machine(host, errs[1+i]))
	}
	if len(rows) > len(lists[0]) {
		slices.SortStableFunc(rows, order)
	}
	return rows, machines, errs[0]
}

// RowsAfter returns the rows of the machine that a name begins with, if it does and that answers: for completing host:S.
func RowsAfter(ctx context.Context, home store.Home, name string) (rows []store.Row) {
	if host, _ := locate(ctx, home, name); host != "" {
		rows, _ = askBriefly(ctx, home, host, List{})
	}
	return rows
}

func machine(host string, err error) Machine {
	if err != nil {
		return Machine{Name: host, Problem: err.Error()}
	}
	return Machine{Name: host, Up: true}
}
