package board

import (
	"path"
	"slices"
	"strings"

	"roost/signals"
)

const maxPath = 1024

// A Lock says that a member is changing a file, or all under a directory. Nothing enforces it.
type Lock struct {
	Path  string `json:"path"`
	Owner Member `json:"owner"`
	At    Millis `json:"at"`
}

func covers(dir, file string) bool {
	return dir == file || dir == "." && !path.IsAbs(file) || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

// Lock locks all of the paths, which are clean, or none.
func (b *Board) Lock(m Member, paths []string) error {
	if len(paths) == 0 {
		return Refuse(BadRequest, "name a path to lock")
	}
	locks := slices.Clone(b.Locks)
	for _, p := range paths {
		if p != signals.Inert(p, maxPath) {
			return Refuse(BadRequest, "%.80q is not a path of up to %d plain characters", p, maxPath)
		}
		for _, l := range b.Locks {
			if l.Owner.ID != m.ID && (covers(l.Path, p) || covers(p, l.Path)) {
				return Refuse(Conflict, "%s is locked by %s", l.Path, l.Owner.Name)
			}
		}
		if !slices.ContainsFunc(locks, func(l Lock) bool { return l.Path == p }) {
			locks = append(locks, Lock{p, m, now()})
		}
		if len(locks) > MaxLocks {
			return Refuse(Full, "a board holds up to %d locks\nhint: lock a directory instead", MaxLocks)
		}
	}
	b.Locks = locks
	return nil
}

// Unlock removes m's locks at or under the paths, or with none all of them. The user removes anyone's.
func (b *Board) Unlock(m Member, paths []string) error {
	mine := func(l Lock) bool { return m == User || l.Owner.ID == m.ID }
	for _, l := range b.Locks {
		if !mine(l) && slices.Contains(paths, l.Path) {
			return Refuse(Unsupported, "%s is locked by %s", l.Path, l.Owner.Name)
		}
	}
	b.Locks = slices.DeleteFunc(b.Locks, func(l Lock) bool {
		return mine(l) && (len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return covers(p, l.Path) }))
	})
	return nil
}
