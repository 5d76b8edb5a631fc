package store

import "roost/session/proc"

// Processes returns the agent and whatever else of the session's may still run.
func (s Session) Processes() (ids []proc.ID) {
	_ = ReadJSON(s.Path("processes.json"), &ids)
	return ids
}

// SaveProcesses stores them for whoever next holds the lock, as the caller does now.
func (s Session) SaveProcesses(ids []proc.ID) error {
	return WriteJSON(s.Path("processes.json"), ids)
}
