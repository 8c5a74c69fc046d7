// Draws the rows that have a peer as bars: how many times better troupe is.
const [width, labelWidth, rowHeight, top] = [760, 330, 24, 44];

export function chart(rows) {
  const compared = rows.filter((row) => row.times).toSorted((a, b) => b.ratio - a.ratio);
  const scale = (width - labelWidth - 60) / compared[0].ratio;
  const height = top + compared.length * rowHeight + 12;
  const bars = compared.map(({ work, ratio }, index) => {
    const y = top + index * rowHeight;
    return `<text x="${labelWidth - 8}" y="${y + 13}" text-anchor="end">${work}</text>
<rect x="${labelWidth}" y="${y}" width="${(ratio * scale).toFixed(1)}" height="17" rx="2" fill="${ratio >= 1 ? "#2f7de1" : "#c98a2b"}"/>
<text x="${(labelWidth + Math.max(ratio, 1) * scale + 6).toFixed(1)}" y="${y + 13}">${ratio.toFixed(1)}x</text>`;
  });
  const level = (labelWidth + scale).toFixed(1);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13" fill="#24292f">
<rect width="${width}" height="${height}" rx="6" fill="#fff"/>
<text x="${width / 2}" y="24" text-anchor="middle" font-weight="bold">Speed of troupe over the peer that each goal names; the line is level</text>
${bars.join("\n")}
<line x1="${level}" x2="${level}" y1="${top - 6}" y2="${height - 10}" stroke="#24292f" stroke-dasharray="3 3"/>
</svg>
`;
}
