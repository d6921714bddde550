// The figures are complete without this. It adds saving them, and picking out a series from the key.
const DOTS_PER_MILLIMETRE = 600 / 25.4;

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
}

async function asPng(svg, drawing) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(drawing) });
  await image.decode();
  const [width, height] = ["width", "height"].map((side) => parseFloat(svg.getAttribute(side)) * DOTS_PER_MILLIMETRE);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

// `run --watch` shows the report in a frame, and says when there is a new one.
onmessage = (event) => event.source === parent && event.data === "reload" && location.reload();

for (const figure of document.querySelectorAll("figure[data-name]")) {
  const svg = figure.querySelector("svg");
  for (const kind of ["svg", "png"]) {
    const button = Object.assign(document.createElement("button"), { textContent: kind.toUpperCase() });
    button.title = `Save this figure as ${button.textContent}`;
    button.onclick = async () => {
      const drawing = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
      save(kind === "svg" ? drawing : await asPng(svg, drawing), `${figure.dataset.name}.${kind}`);
    };
    figure.querySelector("figcaption").append(button);
  }
  const series = [...svg.querySelectorAll("[data-series]")];
  const pick = (name) => series.forEach((one) => one.classList.toggle("dim", !!name && one.dataset.series !== name));
  for (const entry of svg.querySelectorAll(".key [data-series]")) {
    entry.onpointerenter = () => pick(entry.dataset.series);
    entry.onpointerleave = () => pick(null);
  }
}
