// Saves a file that came over the page's own connection, or a figure with its title and caption.
const saved = (window.savedFiles ??= new Set());
const DOTS_AN_INCH = 300;
const MARGIN = 12;
const FONT = "Arial, Helvetica, sans-serif";

function offer(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Chinese breaks anywhere, and other text at spaces.
function wrapped(text, font, width) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const lines = [""];
  for (const piece of text.match(/[\u3400-\u9fff][，。；：、）”]*|[^\s\u3400-\u9fff]{1,40}\s*|\s+/g) ?? []) {
    if (pen.measureText(lines.at(-1) + piece.trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.filter(Boolean);
}

async function composed({ figure, title, caption }) {
  const { width, height } = figure.layout;
  const address = await window.Plotly.toImage(figure, { format: "svg", width, height });
  const parse = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const chart = parse(decodeURIComponent(address.slice(address.indexOf(",") + 1)));
  const page = parse('<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="white"/></svg>');
  let top = MARGIN;
  const write = (text, weight, size) => {
    // A little short of the width, since another machine's font may be wider.
    for (const line of wrapped(text, `${weight} ${size}px ${FONT}`, width - 4 * MARGIN)) {
      const node = document.createElementNS(page.namespaceURI, "text");
      const style = { x: MARGIN, y: (top += size * 1.35), "font-family": FONT, "font-size": size, "font-weight": weight, fill: "#111" };
      for (const [name, value] of Object.entries(style)) node.setAttribute(name, value);
      page.append(Object.assign(node, { textContent: line }));
    }
  };
  write(title, "bold", 14);
  chart.setAttribute("y", (top += 6));
  page.append(chart);
  top += height;
  for (const paragraph of caption) write(paragraph, "normal", 11);
  const size = { width, height: Math.ceil(top + MARGIN) };
  for (const [name, value] of Object.entries(size)) page.setAttribute(name, value);
  page.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  return { svg: new XMLSerializer().serializeToString(page), ...size };
}

// A canvas writes no resolution, so the chunk that states it goes in after the header's 33 bytes.
function withResolution(png) {
  const chunk = new DataView(new ArrayBuffer(21));
  const perMetre = Math.round(DOTS_AN_INCH / 0.0254);
  [9, 0x70485973, perMetre, perMetre].forEach((value, index) => chunk.setUint32(4 * index, value));
  chunk.setUint8(16, 1);
  let crc = ~0;
  for (const byte of new Uint8Array(chunk.buffer, 4, 13)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  chunk.setUint32(17, ~crc >>> 0);
  return new Blob([png.slice(0, 33), chunk, png.slice(33)], { type: "image/png" });
}

async function saveFigure(data) {
  const { svg, width, height } = await composed(data);
  if (data.name.endsWith(".svg")) return offer(data.name, new Blob([svg], { type: "image/svg+xml" }));
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(...[width, height].map((x) => Math.round((x * DOTS_AN_INCH) / 96)));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  offer(data.name, withResolution(await canvas.convertToBlob()));
}

export default function ({ data }) {
  if (saved.has(data.id)) return;
  saved.add(data.id);
  if (data.figure) return void saveFigure(data);
  const text = atob(data.base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  offer(data.name, new Blob([bytes], { type: "application/octet-stream" }));
}
