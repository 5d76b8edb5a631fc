// Package words says a row's facts, so that the list and the command line say them alike.
package words

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"roost/session/store"
)

// Age tells a time in its largest unit, such as "3m", and returns that unit. It is never finer than least.
func Age(elapsed, least time.Duration) (text string, unit time.Duration) {
	unit, suffix := time.Second, "s"
	switch size := max(elapsed, least); {
	case size >= 24*time.Hour:
		unit, suffix = 24*time.Hour, "d"
	case size >= time.Hour:
		unit, suffix = time.Hour, "h"
	case size >= time.Minute:
		unit, suffix = time.Minute, "m"
	}
	return fmt.Sprintf("%d%s", min(max(elapsed/unit, 0), 999), suffix), unit
}

// Runs names a row's profile and model.
func Runs(row *store.Row) string {
	return strings.TrimSpace(cmp.Or(row.Profile, "job") + " " + row.ModelOr(row.Model))
}

// Queue tells of the replies that are in doubt and of those that wait, or is empty.
func Queue(row *store.Row) string {
	var parts []string
	if row.Unconfirmed > 0 {
		parts = append(parts, fmt.Sprintf("%d unconfirmed", row.Unconfirmed))
	}
	if row.Queued > 0 {
		parts = append(parts, fmt.Sprintf("%d queued: %s", row.Queued, cmp.Or(row.Held, "being typed")))
	}
	return strings.Join(parts, "; ")
}

// OnHost returns a path or a name on a row's machine, as scp writes it.
func OnHost(row *store.Row, dir string) string {
	if row.Host == "" {
		return dir
	}
	return row.Host + ":" + dir
}

// ShortPath returns a directory as people write it.
func ShortPath(dir, userHome string) string {
	if rel, err := filepath.Rel(userHome, dir); err == nil && userHome != "" && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return dir
}

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
