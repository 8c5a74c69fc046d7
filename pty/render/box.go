package render

import "image"

const firstBox, lastBox = '─', '╿'

// boxArms gives, for each box-drawing character in order, the weight of its
// left, upper, right and lower arm.
const boxArms = "" +
	"1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 0011 0021 0012 0022 " +
	"1001 2001 1002 2002 0110 0120 0210 0220 1100 2100 1200 2200 0111 0121 0211 0112 " +
	"0212 0221 0122 0222 1101 2101 1201 1102 1202 2201 2102 2202 1011 2011 1021 2021 " +
	"1012 2012 1022 2022 1110 2110 1120 2120 1210 2210 1220 2220 1111 2111 1121 2121 " +
	"1211 1112 1212 2211 1221 2112 1122 2221 2122 2212 1222 2222 1010 2020 0101 0202 " +
	"3030 0303 0031 0013 0033 3001 1003 3003 0130 0310 0330 3100 1300 3300 0131 0313 " +
	"0333 3101 1303 3303 3031 1013 3033 3130 1310 3330 3131 1313 3333 0011 1001 1100 " +
	"0110 0000 0000 0000 1000 0100 0010 0001 2000 0200 0020 0002 1020 0102 2010 0201 "

const (
	none = iota
	light
	heavy
	double
)

// box draws a box-drawing character out to the cell's edges, so that lines join.
func (c canvas) box(r rune) {
	switch {
	case r >= '╭' && r <= '╰':
		c.arc(r)
	case r >= '╱' && r <= '╳':
		c.diagonals(r != '╲', r != '╱')
	default:
		c.arms(armsOf(r))
		c.dashes(r)
	}
}

func armsOf(r rune) (weights [4]int) {
	for side := range weights {
		weights[side] = int(boxArms[5*int(r-firstBox)+side] - '0')
	}
	return weights
}

// arms draws a double line as a band three strokes wide with its middle cut out.
func (c canvas) arms(weights [4]int) {
	across := func(side int) int { return max(weights[(side+1)%4], weights[(side+3)%4]) }
	through := func(side int) bool { return weights[side] == weights[(side+2)%4] }
	for side, weight := range weights {
		if weight != none {
			c.fill(c.arm(side, weight, max(across(side), light)), opaque)
		}
	}
	for side, weight := range weights {
		switch {
		case weight != double:
		case across(side) == double || through(side):
			c.fill(c.arm(side, light, light), 0)
		default: // it ends at a single line
			c.fill(c.arm(side, light, -light), 0)
		}
	}
	for side, weight := range weights {
		if weight == light && through(side) && through((side+1)%4) {
			c.fill(c.arm(side, light, light), opaque)
		}
	}
}

// arm is the band from one side to the far edge of a crossing line of weight
// reach, or to its near edge if reach is negative.
func (c canvas) arm(side, weight, reach int) image.Rectangle {
	edge := func(size, weight int) int { return (size - weight*c.stroke) >> 1 }
	band := image.Rect(edge(c.w, weight), edge(c.h, weight), edge(c.w, -weight), edge(c.h, -weight))
	switch side {
	case 0:
		band.Min.X, band.Max.X = 0, edge(c.w, -reach)
	case 1:
		band.Min.Y, band.Max.Y = 0, edge(c.h, -reach)
	case 2:
		band.Min.X, band.Max.X = edge(c.w, reach), c.w
	default:
		band.Min.Y, band.Max.Y = edge(c.h, reach), c.h
	}
	return band
}

func (c canvas) dashes(r rune) {
	var n int
	switch {
	case r >= '╌' && r <= '╏':
		n = 2
	case r >= '┄' && r <= '┇':
		n = 3
	case r >= '┈' && r <= '┋':
		n = 4
	}
	for i := 1; i <= n; i++ {
		if armsOf(r)[0] != none {
			c.fill(image.Rect(c.w*i/n-c.stroke, 0, c.w*i/n, c.h), 0)
		} else {
			c.fill(image.Rect(0, c.h*i/n-2*c.stroke, c.w, c.h*i/n), 0)
		}
	}
}
