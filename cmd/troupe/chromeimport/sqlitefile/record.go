package sqlitefile

import (
	"math"
	"strings"
)

func varint(data []byte) (value int, rest []byte) {
	for i := range 8 {
		value = value<<7 | int(data[i]&0x7f)
		if data[i] < 0x80 {
			return value, data[i+1:]
		}
	}
	return value<<8 | int(data[8]), data[9:]
}

func decodeRecord(record []byte, columns []string) Row {
	headerSize, types := varint(record)
	types, values := record[len(record)-len(types):headerSize], record[headerSize:]
	row := Row{}
	for i := 0; len(types) > 0 && i < len(columns); i++ {
		var serialType int
		serialType, types = varint(types)
		row[columns[i]], values = decodeValue(serialType, values)
	}
	return row
}

func decodeValue(serialType int, data []byte) (value any, rest []byte) {
	switch {
	case serialType >= 12:
		size := (serialType - 12) / 2
		return data[:size], data[size:]
	case serialType == 0:
		return nil, data
	case serialType == 7:
		return math.Float64frombits(order.Uint64(data)), data[8:]
	case serialType == 8 || serialType == 9:
		return int64(serialType - 8), data
	}
	size := []int{1: 1, 2, 3, 4, 6, 8}[serialType]
	number := int64(int8(data[0]))
	for _, next := range data[1:size] {
		number = number<<8 | int64(next)
	}
	return number, data[size:]
}

// columnsOf returns the first word of each item of a plain CREATE TABLE
// statement. The columns come first, so the table's constraints do no harm.
func columnsOf(statement string) (columns []string) {
	_, items, _ := strings.Cut(statement, "(")
	depth := 0
	for item := range strings.SplitSeq(items, ",") {
		if words := strings.Fields(item); depth == 0 && len(words) > 0 {
			columns = append(columns, strings.Trim(words[0], "\"'`[])"))
		}
		depth += strings.Count(item, "(") - strings.Count(item, ")")
	}
	return columns
}
