package observe

import (
	"slices"
	"testing"
)

func kinds(reads ...string) []keyKind {
	k := keyReader{interrupt: []string{esc}}
	var all []keyKind
	for _, read := range reads {
		all = slices.AppendSeq(all, k.read([]byte(read)))
	}
	return slices.Compact(all)
}

func TestKeysAreSorted(t *testing.T) {
	for kind, keys := range map[keyKind][]string{
		enterKey:     {"\r", "\x1b[13u", "\x1b[13;129:1u", "\x1b[57414u", "\x1bOM", "\x1b[27;1;13~"},
		interruptKey: {esc, esc + esc, ctrlC, "\x1b[27u", "\x1b[99;5u", "\x1b[27;5;99~"},
		otherKey: {
			"é", "\n", "\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~", "\x1b[A", "\x1bOA", "\x1b]", "\x1b[<0;3;4M", "\x1b[M !!",
			"\x1b[200~a\r\x03\x1b[Ib\x1b[201~",
		},
		noKey: {
			"\x1b[I", "\x1b[O", "\x1b[?62;4c", "\x1b[3;4R", "\x1b[?1u", "\x1b[?2026;2$y", "\x1b[?997;1n", "\x1b[4;1;1t",
			"\x1b]11;rgb:0/0/0\a", "\x1bP>|x\x1b\\", "\x1b[<35;3;4M", "\x1b[MC!!", "\x1b[13;1:3u", "\x1b[57441;2u",
		},
	} {
		for _, key := range keys {
			if got := kinds(key); kind == noKey && got != nil || kind != noKey && !slices.Equal(got, []keyKind{kind}) {
				t.Errorf("%q: got %v, want %v", key, got, kind)
			}
		}
	}
}

func TestSequenceMaySpanReads(t *testing.T) {
	const input = "\x1b[200~one\rtwo\x1b[201~\x1b]11;rgb:0/0/0\x1b\\\x1b[13u"
	for i := 3; i < len(input); i++ {
		if input[i-1] == esc[0] || input[i-2:i] == "\x1b]" {
			continue // alone, these are keys
		}
		if got := kinds(input[:i], input[i:]); !slices.Equal(got, []keyKind{otherKey, enterKey}) {
			t.Errorf("cut at %d: got %v", i, got)
		}
	}
}
