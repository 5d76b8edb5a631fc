package proc

// Caller returns the program that ran a hook whose parent is pid, passing over the
// shells that only run its command line. It must be on the terminal that agent leads.
func Caller(pid int, agent ID) (ID, bool) {
	for {
		p, ok := inspect(pid)
		if args := arguments(pid); !ok || pid == agent.PID || len(args) < 3 || args[1] != "-c" {
			return p.ID, ok && p.session == agent.PID
		}
		pid = p.parent
	}
}
