package board

import (
	"slices"
	"strconv"
	"strings"

	"roost/signals"
)

// State is how far a task has come.
type State string

// The states.
const (
	Open    State = "open"
	Claimed State = "claimed"
	Done    State = "done"
	Dropped State = "dropped"
)

// A Task is one piece of work. Its JSON is the agent protocol's, where what is unset is null.
type Task struct {
	ID        int         `json:"id"`
	Title     string      `json:"title"`
	Detail    *string     `json:"detail"`
	State     State       `json:"state"`
	After     []int       `json:"after"`
	By        Author      `json:"by"`
	At        Millis      `json:"at"`
	Owner     *Member     `json:"owner"`
	ClaimedAt *Millis     `json:"claimedAt"`
	DoneAt    *Millis     `json:"doneAt"`
	Result    *string     `json:"result"`
	Assigned  *Assignment `json:"assigned"`
	Project   *string     `json:"project"`
	Waiting   []Member    `json:"waiting"` // to be told when nothing blocks it
	Notes     []Note      `json:"notes"`
}

// An Author is who added a task.
type Author struct {
	Who   string  `json:"who"`
	WhoID *string `json:"whoId"`
}

// An Assignment is a wish that a session take a task.
type Assignment struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	At   Millis `json:"at"`
}

// Finished reports whether the task needs no more work.
func (t Task) Finished() bool { return t.State == Done || t.State == Dropped }

func (t *Task) reopen() { t.State, t.Owner, t.ClaimedAt = Open, nil, nil }

// Optional returns text as the protocol writes it: null if it is empty.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Task returns the task with that id.
func (b *Board) Task(id int) (*Task, error) {
	if i, ok := slices.BinarySearchFunc(b.Tasks, id, func(t Task, id int) int { return t.ID - id }); ok {
		return &b.Tasks[i], nil
	}
	return nil, Refuse(NotFound, "there is no task #%d on the board of %s", id, b.Group)
}

// unfinished returns the task with that id, provided that it still needs work.
func (b *Board) unfinished(id int) (*Task, error) {
	t, err := b.Task(id)
	if err == nil && t.Finished() {
		return nil, Refuse(BadRequest, "task #%d is %s already", id, t.State)
	}
	return t, err
}

// Blockers returns the unfinished tasks that t comes after. One that has left the board was finished.
func (b *Board) Blockers(t Task) (ids []int) {
	for _, id := range t.After {
		if other, err := b.Task(id); err == nil && !other.Finished() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Numbers writes task ids as "#1, #2".
func Numbers(ids []int) string {
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = "#" + strconv.Itoa(id)
	}
	return strings.Join(words, ", ")
}

// Add adds a task and returns its id. It can only come after older ones, so there is never a cycle.
// On a full board it takes the place of the oldest finished task.
func (b *Board) Add(by Member, title, detail string, after []int) (int, error) {
	title, err := Clean("title", title, MaxTitle)
	if err != nil {
		return 0, err
	} else if title = signals.Inert(title, MaxTitle); title == "" {
		return 0, Refuse(BadRequest, "a task needs a title")
	}
	if detail, err = Clean("detail", detail, MaxDetail); err != nil {
		return 0, err
	}
	for _, id := range after {
		if id < 1 || id > b.LastID {
			return 0, Refuse(BadRequest, "there is no task #%d for it to come after", id)
		}
	}
	if len(b.Tasks) >= MaxTasks {
		i := slices.IndexFunc(b.Tasks, Task.Finished)
		if i < 0 {
			return 0, Refuse(Full, "the board has %d unfinished tasks, which is the limit\nhint: finish or drop some first", MaxTasks)
		}
		b.Tasks = slices.Delete(b.Tasks, i, i+1)
	}
	b.LastID++
	t := Task{
		ID: b.LastID, Title: title, Detail: Optional(detail), State: Open, By: Author{by.Name, Optional(by.ID)}, At: now(),
		After: append([]int{}, slices.Compact(slices.Sorted(slices.Values(after)))...), Waiting: []Member{}, Notes: []Note{},
	}
	if IsProject(b.Group) {
		t.Project = &b.Group
	}
	b.Tasks = append(b.Tasks, t)
	return t.ID, nil
}

// Claim gives a task to m. If others block it, m is refused and joins those who wait for it.
func (b *Board) Claim(m Member, id int) error {
	t, err := b.unfinished(id)
	switch {
	case err != nil:
		return err
	case t.State == Claimed && t.Owner.ID == m.ID:
		return nil
	case t.State == Claimed:
		return Refuse(Conflict, "task #%d is claimed by %s", id, t.Owner.Name)
	}
	if blockers := b.Blockers(*t); len(blockers) > 0 {
		if !slices.ContainsFunc(t.Waiting, func(w Member) bool { return w.ID == m.ID }) {
			t.Waiting = append(t.Waiting, Member{ID: m.ID, Name: m.Name})
		}
		return Refuse(Blocked, "task #%d is blocked by %s; a message follows when it is free", id, Numbers(blockers))
	}
	t.State, t.Owner, t.ClaimedAt, t.Waiting = Claimed, &m, new(now()), []Member{}
	return nil
}

// Next returns the task that m should claim: one assigned to it, else the oldest that is free for anyone.
func (b *Board) Next(m Member) (int, error) {
	next := 0
	for _, t := range b.Tasks {
		switch {
		case t.State != Open || len(b.Blockers(t)) > 0:
		case t.Assigned != nil && t.Assigned.ID == m.ID:
			return t.ID, nil
		case t.Assigned == nil && next == 0:
			next = t.ID
		}
	}
	if next == 0 {
		return 0, Refuse(NotFound, "no task is free to claim")
	}
	return next, nil
}

// held returns a task that m may finish or release: its own claim, or for the user any.
func (b *Board) held(m Member, id int) (*Task, error) {
	t, err := b.unfinished(id)
	switch {
	case err != nil || m == User:
	case t.State != Claimed:
		err = Refuse(BadRequest, "task #%d is not claimed\nhint: claim it first", id)
	case t.Owner.ID != m.ID:
		err = Refuse(Unsupported, "task #%d is claimed by %s", id, t.Owner.Name)
	}
	return t, err
}

// Finish ends a task as Done or Dropped.
func (b *Board) Finish(m Member, id int, state State, result string) error {
	t, err := b.held(m, id)
	if err != nil {
		return err
	}
	if result, err = Clean("result", result, MaxDetail); err != nil {
		return err
	}
	t.State, t.Result, t.DoneAt, t.Waiting = state, Optional(result), new(now()), []Member{}
	return nil
}

// Release gives a task back, for anyone to claim.
func (b *Board) Release(m Member, id int) error {
	t, err := b.held(m, id)
	if err == nil {
		t.reopen()
		t.Assigned = nil
	}
	return err
}

// Assign marks a task as meant for a session, which has yet to claim it.
func (b *Board) Assign(to Member, id int) error {
	t, err := b.unfinished(id)
	if err != nil {
		return err
	} else if t.State == Claimed && t.Owner.ID != to.ID {
		return Refuse(Conflict, "task #%d is claimed by %s\nhint: release it first", id, t.Owner.Name)
	}
	t.Assigned = &Assignment{to.ID, to.Name, now()}
	return nil
}

// TellUnblocked calls tell for each member that waits for a task that nothing blocks any more.
// One for whom it reports false waits on.
func (b *Board) TellUnblocked(tell func(Task, Member) bool) {
	for i, t := range b.Tasks {
		if len(t.Waiting) > 0 && len(b.Blockers(t)) == 0 {
			b.Tasks[i].Waiting = slices.DeleteFunc(t.Waiting, func(m Member) bool { return tell(t, m) })
		}
	}
}

// Standing says in a few words who has a task, or what it waits for.
func (b *Board) Standing(t Task) string {
	var words []string
	if t.Owner != nil {
		words = append(words, t.Owner.Name)
	} else if t.Assigned != nil && !t.Finished() {
		words = append(words, "for "+t.Assigned.Name)
	}
	if blockers := b.Blockers(t); len(blockers) > 0 && !t.Finished() {
		words = append(words, "after "+Numbers(blockers))
	}
	return strings.Join(words, ", ")
}
