package screen

const (
	maxLinkBytes = 256 << 10
	maxLink      = 8 << 10
	linkOverhead = 64 // what the maps spend on an entry
	linkIDs      = 1<<(32-linkShift) - 1
)

// linkTable numbers the newest OSC 8 targets, from 1. Text whose link has been
// forgotten stays as plain text.
type linkTable struct {
	ids         map[string]uint32
	targets     map[uint32]string // "params;uri"
	added, gone uint64
	size        int
}

func linkID(serial uint64) uint32 { return uint32(serial%linkIDs) + 1 }

func (t *linkTable) id(target []byte) uint32 {
	if id, ok := t.ids[string(target)]; ok {
		return id
	}
	if t.ids == nil {
		t.ids, t.targets = map[string]uint32{}, map[uint32]string{}
	}
	for t.size += len(target) + linkOverhead; t.size > maxLinkBytes; t.gone++ {
		old := t.targets[linkID(t.gone)]
		delete(t.targets, linkID(t.gone))
		delete(t.ids, old)
		t.size -= len(old) + linkOverhead
	}
	id, text := linkID(t.added), string(target)
	t.added++
	t.ids[text], t.targets[id] = id, text
	return id
}

// appendSwitch appends what changes a terminal's pen from one style to another.
// A nil table leaves links out.
func (t *linkTable) appendSwitch(dst []byte, from, to style) []byte {
	if t != nil && from.link() != to.link() {
		target, ok := t.targets[to.link()]
		if !ok {
			target = ";"
		}
		dst = appendOSC(dst, "8;", target)
	}
	if from.withLink(0) != to.withLink(0) {
		dst = to.appendSGR(dst)
	}
	return dst
}
