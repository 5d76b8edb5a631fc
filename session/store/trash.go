package store

import "os"

// Trash is where deleted sessions wait. It is laid out as a home, so that they are read like any other.
func (h Home) Trash() Home { return Home{h.Path("deleted")} }

func (s Session) inTrash() Session { return s.Home.Trash().Session(s.ID) }

// MoveToTrash moves the session's files, whose lock the caller holds.
// The row goes last, since its removal is what tells clients.
func (s Session) MoveToTrash() error {
	if err := s.Home.Trash().Prepare(); err != nil {
		return err
	}
	if err := os.Rename(s.Dir(), s.inTrash().Dir()); err != nil {
		return err
	}
	return s.trashRow()
}

func (s Session) trashRow() error {
	return ignoreMissing(os.Rename(s.rowPath(), s.inTrash().rowPath()))
}

// finishMove completes a MoveToTrash that was cut short, and reports whether there was one.
func (s Session) finishMove() bool {
	_, err := os.Stat(s.inTrash().Dir())
	return err == nil && s.trashRow() == nil
}

// TakeFromTrash brings the session's files back, with that row. The caller holds its lock in the trash.
func (s Session) TakeFromTrash(row Row) error {
	if err := os.Rename(s.inTrash().Dir(), s.Dir()); err != nil {
		return err
	}
	if err := s.SaveRow(row); err != nil {
		return err
	}
	return ignoreMissing(os.Remove(s.inTrash().rowPath()))
}
