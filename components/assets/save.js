// Saves a file that came over the page's own connection, or a picture of one of its charts.
const saved = (window.savedFiles ??= new Set());

export default function ({ data }) {
  if (saved.has(data.id)) return;
  saved.add(data.id);
  if (data.chart) {
    const chart = document.querySelector(`.st-key-${data.chart} .js-plotly-plot`);
    const paper = getComputedStyle(document.querySelector(".stApp")).backgroundColor;
    const figure = { data: chart.data, layout: { ...chart.layout, paper_bgcolor: paper } };
    const size = { width: chart.clientWidth, height: chart.clientHeight, scale: data.format === "png" ? 2 : 1 };
    window.Plotly.downloadImage(figure, { format: data.format, filename: data.chart, ...size });
    return;
  }
  const text = atob(data.base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
