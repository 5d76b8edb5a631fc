package screen

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Terminal describes the user's real terminal as last seen. The zero value is
// white on black, with no kitty keyboard.
type Terminal struct {
	Foreground string     `json:"foreground,omitempty"` // "rgb:rrrr/gggg/bbbb", as terminals answer
	Background string     `json:"background,omitempty"`
	Palette    [16]string `json:"palette,omitzero"` // themes leave the other 240 as they are
	Kitty      bool       `json:"kitty,omitempty"`  // it answers CSI ? u
	CellWidth  int        `json:"cellWidth,omitempty"`
	CellHeight int        `json:"cellHeight,omitempty"`
}

// ColourQueries asks a terminal for each colour of a Terminal, one to a sequence, as all terminals take them.
const ColourQueries = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\" +
	"\x1b]4;0;?\x1b\\\x1b]4;1;?\x1b\\\x1b]4;2;?\x1b\\\x1b]4;3;?\x1b\\\x1b]4;4;?\x1b\\\x1b]4;5;?\x1b\\\x1b]4;6;?\x1b\\\x1b]4;7;?\x1b\\" +
	"\x1b]4;8;?\x1b\\\x1b]4;9;?\x1b\\\x1b]4;10;?\x1b\\\x1b]4;11;?\x1b\\\x1b]4;12;?\x1b\\\x1b]4;13;?\x1b\\\x1b]4;14;?\x1b\\\x1b]4;15;?\x1b\\"

// LearnColour takes an answer to one of ColourQueries, and passes over anything else.
func (t *Terminal) LearnColour(answer string) {
	fields := strings.Split(strings.TrimRight(strings.TrimPrefix(answer, "\x1b]"), "\a\x1b\\"), ";")
	switch key, spec := fields[:len(fields)-1], fields[len(fields)-1]; {
	case slices.Equal(key, []string{"10"}):
		t.Foreground = spec
	case slices.Equal(key, []string{"11"}):
		t.Background = spec
	case len(key) == 2 && key[0] == "4":
		if i, err := strconv.ParseUint(key[1], 10, 4); err == nil {
			t.Palette[i] = spec
		}
	}
}

// colourSpec returns spec if it is a colour, so that nothing else is ever typed at the program.
func colourSpec(spec, otherwise string) string {
	if _, ok := parseColour(spec); ok {
		return spec
	}
	return otherwise
}

// parseColour reads "rgb:r/g/b" or "rgba:r/g/b/a", with 1 to 4 hex digits for each.
func parseColour(spec string) (color.RGBA64, bool) {
	kind, rest, _ := strings.Cut(spec, ":")
	parts := strings.Split(rest, "/")
	if kind != "rgb" && kind != "rgba" || len(parts) != len(kind) {
		return color.RGBA64{}, false
	}
	var v [4]uint16
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 {
			return color.RGBA64{}, false
		}
		v[i] = uint16(n * 0xffff / (1<<(4*len(part)) - 1))
	}
	return color.RGBA64{R: v[0], G: v[1], B: v[2], A: 0xffff}, true
}

func (t Terminal) foreground() string { return colourSpec(t.Foreground, "rgb:ffff/ffff/ffff") }
func (t Terminal) background() string { return colourSpec(t.Background, "rgb:0000/0000/0000") }

func (t Terminal) colourScheme() string {
	if bg, _ := parseColour(t.background()); color.GrayModel.Convert(bg).(color.Gray).Y >= 128 {
		return "\x1b[?997;2n"
	}
	return "\x1b[?997;1n"
}

// paletteColour returns the colour at an index from 0 to 255: the terminal's, else the usual one.
func (t Terminal) paletteColour(index int) string {
	r, g, b, _ := ansi.IndexedColor(index).RGBA()
	usual := fmt.Sprintf("rgb:%04x/%04x/%04x", r, g, b)
	if index < len(t.Palette) {
		return colourSpec(t.Palette[index], usual)
	}
	return usual
}
