
// Draws each chart from the JSON in its element. Labels reach the page only as text.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
  "#6a3d9a", "#8c564b", "#7f7f00", "#e7298a", "#003f5c", "#999999"];

function sizeLabel(bytes) {
  const step = Math.max(0, Math.floor(Math.log2(bytes) / 10));
  return +(bytes / 1024 ** step).toFixed(1) + " " + ["B", "KiB", "MiB", "GiB"][step];
}

// An axis places a value, and names a place. Percentiles lie one "nine" apart, with the maximum after the last.
function axisOf(chart) {
  const values = chart.series.flatMap(series => series.points.map(point => point.x));
  const nines = percent => -Math.log10(1 - percent / 100);
  if (chart.axis === "size") {
    return {title: "Message size", place: Math.log2, name: place => sizeLabel(2 ** place), steps: [1, 2, 4, 8], margin: 0.5};
  }
  if (chart.axis === "percentile") {
    const last = Math.round(Math.max(0, ...values.filter(percent => percent < 100).map(nines))) + 1;
    const name = place => place >= last ? "max" : place <= 0 ? "min" : +(100 - 100 / 10 ** place).toFixed(4) + "%";
    return {title: "Percentile", place: percent => percent < 100 ? nines(percent) : last, name, steps: [1, 2], margin: 0.1};
  }
  const longest = values.reduce((a, b) => Math.max(a, b));
  const [unit, title] = longest > 7200 ? [3600, "Hours"] : longest > 300 ? [60, "Minutes"] : [1, "Seconds"];
  return {title, place: seconds => seconds / unit, name: place => +place.toFixed(3), margin: 0};
}

for (const element of document.querySelectorAll(".chart")) {
  const chart = JSON.parse(element.dataset.chart);
  const axis = axisOf(chart);
  const ys = chart.series.flatMap(series => series.points.map(point => point.y));
  const lowest = ys.reduce((a, b) => Math.min(a, b));
  const highest = ys.reduce((a, b) => Math.max(a, b));
  const logarithmic = chart.unit !== "Gb/s" && lowest > 0 && highest > 20 * lowest;
  const size = () => ({width: element.clientWidth, height: 300});
  const plot = new uPlot({
    ...size(),
    scales: {
      x: {time: false, range: (_, low, high) => low === high ? [low - 1, high + 1] : [low - axis.margin, high + axis.margin]},
      y: logarithmic ? {distr: 3} : {range: [0, highest * 1.08 || 1]},
    },
    axes: [
      {label: axis.title, space: 60, values: (_, places) => places.map(axis.name), ...(axis.steps && {incrs: axis.steps})},
      {label: chart.unit},
    ],
    series: [
      {label: axis.title, value: (_, place) => place == null ? "" : axis.name(place)},
      ...chart.series.map((series, index) => ({
        label: series.label,
        spanGaps: true,
        value: (_, y) => y == null ? "" : +y.toPrecision(4) + " " + chart.unit,
        stroke: series.style === "ceiling" ? "#1c2330" : COLOURS[index],
        width: series.style === "ceiling" ? 1 : 2,
        ...(series.style === "ceiling" && {dash: [6, 4], points: {show: false}}),
        ...(series.style === "points" && {paths: () => null, points: {show: true, size: 9, width: 2, fill: "#0000"}}),
      })),
    ],
  }, uPlot.join(chart.series.map(series =>
    [series.points.map(point => axis.place(point.x)), series.points.map(point => point.y)])), element);
  new ResizeObserver(() => plot.setSize(size())).observe(element);
}
