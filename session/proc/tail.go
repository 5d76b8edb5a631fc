package proc

const tailSize = 4 << 10

// A Tail keeps the end of what is written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = append(*t, p[max(len(p)-tailSize, 0):]...)
	*t = (*t)[max(len(*t)-tailSize, 0):]
	return len(p), nil
}
